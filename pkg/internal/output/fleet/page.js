const filter = document.getElementById("filter");
const order = new Intl.Collator("en", { numeric: true });

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const section of document.querySelectorAll("section")) {
    const rows = [...section.querySelector("tbody").rows];
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    section.querySelector("small").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  }
}

function sortBy(header) {
  const direction = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = direction > 0 ? "ascending" : "descending";
  const body = header.closest("table").tBodies[0];
  const value = (row) => row.cells[header.cellIndex].textContent;
  for (const row of [...body.rows].sort((a, b) => direction * order.compare(value(a), value(b)))) body.append(row);
}

filter.addEventListener("input", applyFilter);
for (const header of document.querySelectorAll("th")) header.addEventListener("click", () => sortBy(header));
applyFilter();
