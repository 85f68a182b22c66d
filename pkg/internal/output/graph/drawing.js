"use strict";
const drawing = document.querySelector(".drawing");
const byId = (id) => document.getElementById(id);
let selected = null;

// select shows one node's findings, or all of them for null.
function select(node) {
  selected?.removeAttribute("aria-current");
  selected = node;
  node?.setAttribute("aria-current", "true");
  byId("kind").textContent = node?.querySelector("small")?.textContent ?? "";
  byId("title").textContent = node?.querySelector("span").textContent ?? "All findings";
  byId("detail").textContent = node?.dataset.detail ?? "";
  byId("place").textContent = node?.dataset.place ?? "";
  const wanted = new Set(node?.dataset.findings.split(" "));
  const findings = [...drawing.querySelectorAll("article")];
  findings.forEach((finding, index) => { finding.hidden = node !== null && !wanted.has(String(index)); });
  byId("none").hidden = findings.some((finding) => !finding.hidden);
  drawing.querySelector("aside").scrollTop = 0;
}

function visit(node) {
  node?.focus();
  if (node && !node.classList.contains("more")) select(node);
}

function unfold(more) {
  const hidden = [...more.closest("ul").children].filter((item) => item.hidden);
  for (const item of hidden) item.hidden = false;
  more.parentElement.remove();
  visit(hidden[0].firstElementChild);
}

drawing.addEventListener("click", (event) => {
  if (!event.target.closest(".tree")) return;
  const node = event.target.closest("button");
  if (node?.classList.contains("more")) unfold(node);
  else select(node);
});

// Where the drawing is part of a page, the keys are its own only while it has the focus.
(drawing.matches("main") ? document : drawing).addEventListener("keydown", (event) => {
  if (event.key === "Escape") return select(null);
  if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey || event.target.closest("aside")) return;
  event.preventDefault();
  const node = event.target.closest("button");
  if (!node) return visit(drawing.querySelector(".tree button"));
  const item = node.parentElement;
  if (event.key === "ArrowLeft") return visit(item.parentElement.closest("li")?.firstElementChild);
  if (event.key === "ArrowRight") return visit(item.querySelector(":scope > ul > li:not([hidden]) > button"));
  // Up and down stay in one column, across parents.
  const levels = [".tree > ul > li", ".tree > ul > li > ul > li", "li li li"];
  const column = [...drawing.querySelectorAll(levels.find((level) => item.matches(level)))].filter((other) => other.offsetParent);
  visit(column[column.indexOf(item) + (event.key === "ArrowDown" ? 1 : -1)]?.firstElementChild);
});
