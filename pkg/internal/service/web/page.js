
// element builds with nodes and strings, so that no answer is ever read as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  // Characters that hide or reorder text are spelled out.
  const spell = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;
  made.append(...children.map((child) => typeof child === "string" ? child.replace(/[\p{Cc}\p{Cf}]/gu, spell) : child));
  return made;
}

function link(text, act) {
  const button = element("button", "link", text);
  button.type = "button";
  button.addEventListener("click", act);
  return button;
}

// lineLink selects a line of a text area, which shows no numbers of its own.
function lineLink(text, area, line) {
  return link(text, () => {
    const lines = area.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, earlier) => sum + earlier.length + 1, 0);
    area.focus();
    area.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
    area.scrollTop = (line - 3) * parseFloat(getComputedStyle(area).lineHeight);
  });
}

const valueOf = (id) => byId(id).value;
const configuration = () => ({ config: valueOf("config"), name: valueOf("name"), allowTools: valueOf("allow").split("\n"), denyTools: valueOf("deny").split("\n") });
const tierWords = (tier) => tier === 0 ? "unclassified" : `tier ${tier}, ${["only reads", "runs the project's own code", "writes", "destructive"][tier - 1]}`;

// post returns an answer's text, or throws the problem that the service gave.
async function post(route, request) {
  const response = await fetch(route, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) });
  if (!response.ok) throw await response.json();
  return response.text();
}

function describeFailure(problem) {
  if (!problem.detail) return [element("span", "", "The service did not answer. Is permgate serve still running?")];
  if (!problem.line || problem.file === "request") return [element("span", "", problem.detail)];
  const area = byId(problem.file.startsWith("after") ? "after" : "config");
  return [element("span", "", problem.detail), lineLink(`Show line ${problem.line}`, area, problem.line)];
}

// handle sends a form's request and shows the answer. It never changes a field, so an error keeps what was typed.
function handle(id, route, request, show) {
  const form = byId(id), result = byId(`${id}-result`), failure = form.querySelector(".failure");
  let latest = 0;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const turn = ++latest;
    result.classList.add("stale");
    const outcome = await post(route, request()).then((answer) => ({ answer }), (problem) => ({ problem }));
    if (turn !== latest) return;
    result.classList.remove("stale");
    result.hidden = "problem" in outcome;
    failure.hidden = !result.hidden;
    if (result.hidden) failure.replaceChildren(...describeFailure(outcome.problem));
    else show(result, outcome.answer);
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  // An answer fades once its question has changed.
  for (const source of [form, byId("draw")]) source.addEventListener("input", () => result.classList.add("stale"));
}

function showDrawing(result, markup) {
  result.innerHTML = markup; // the service has escaped it, with the code of graph --format html
  for (const footer of result.querySelectorAll('footer:not([data-line="0"])')) {
    footer.replaceChildren(lineLink(footer.textContent, byId("config"), Number(footer.dataset.line)));
  }
}

const verdictWords = { allow: "runs without asking", ask: "prompts first", deny: "is refused" };

function describePart(part) {
  const cite = (label, rule) => element("p", "", `${label} ${rule.verdict} `, element("code", "", rule.rule),
    rule.line ? lineLink(`line ${rule.line}`, byId("config"), rule.line) : " (not in the file)");
  const isDeciding = (rule) => rule.rule === part.rule && rule.line === part.line;
  return element("article", part.verdict === "allow" && part.tier === 4 ? "warning" : "",
    element("h3", "", element("b", "", part.verdict), " ", element("code", "", part.text)),
    element("p", "note", tierWords(part.tier)),
    part.rule ? cite("Decided by", part.matches.find(isDeciding) ?? part) : "",
    element("p", "", part.reason ?? ""),
    ...part.matches.filter((rule) => !isDeciding(rule)).map((rule) => cite("Overridden:", rule)));
}

function showDecision(result, answer) {
  const decision = JSON.parse(answer);
  result.replaceChildren(
    element("p", "verdict", element("b", "", decision.verdict), `: it ${verdictWords[decision.verdict]}`),
    ...(decision.remarks ?? []).map((remark) => element("p", "note", remark)),
    ...decision.parts.map(describePart));
}

function describeChange(change) {
  const isWider = change.direction === "wider";
  const example = element("code", "", [change.tool, change.example].filter(Boolean).join(": "));
  return element("article", isWider ? (change.tier === 4 ? "error" : "warning") : "",
    element("h3", "", element("b", "", isWider ? "Newly allowed" : "Newly stopped"), " ",
      element("code", "", change.subject), change.removed ? ` is gone from ${change.removed}` : ""),
    change.detail ? element("p", "", change.detail) : element("p", "", example, ` was ${change.before}, and is now ${change.after}`),
    ...(change.keys ?? []).map((key) => element("p", "", element("code", "", `${key.key}: ${key.before ?? "not set"} → ${key.after ?? "not set"}`))),
    element("p", "note", change.tier === undefined ? "" : tierWords(change.tier)));
}

function showChanges(result, answer) {
  const { widened, changes } = JSON.parse(answer);
  const summary = widened ? "The second version allows more." : "The second version allows nothing new.";
  result.replaceChildren(element("p", "verdict", summary), ...changes.map(describeChange));
}

handle("draw", "drawing", () => ({ ...configuration(), roots: valueOf("roots").split("\n") }), showDrawing);
handle("explain", "api/v1/explain", () => ({ ...configuration(), command: valueOf("command"), tool: valueOf("tool") }), showDecision);
handle("compare", "api/v1/diff", () => ({ before: valueOf("config"), after: valueOf("after"), name: valueOf("name") }), showChanges);

for (const [title, example] of Object.entries(examples)) {
  byId("examples").append(link(title, () => {
    for (const field of document.querySelectorAll("input, textarea")) field.value = example[field.id] ?? "";
    document.querySelector("details").open = "allow" in example;
    for (const form of document.forms) form.requestSubmit();
  }));
}
