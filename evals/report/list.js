// Draws the list of problems from the address.

const PAGE_SIZE = 25;
const PREVIEW_CHARACTERS = 400;
// Where a task's names are longer than this together, its ticks carry the strategies' numbers instead.
const NAME_CHARACTERS = 40;

const controls = [...document.querySelectorAll(".filters [id]")];
let rows = [];

const namesFit = (task) => task.labels.join("").length <= NAME_CHARACTERS;

// The question from where its template ends, or from just before what the search found.
function previewOf(problem, search) {
  const { question, file, task } = problem;
  const found = foundIn(problem, search);
  const { before } = task.template;
  const start = !found ? before : found.index > before + 60 ? found.index - 30 : Math.min(before, found.index);
  const part = (from, to = from + PREVIEW_CHARACTERS) => question.slice(from, to).toWellFormed();
  const parts = found
    ? [part(start, found.index), element("b", "", found[0]), part(found.index + found[0].length)]
    : [part(start)];
  return element("span", "preview", file ? `${file}: ` : "", start ? "…" : "", ...parts);
}

function markView(problem, label, rank) {
  const attempt = attemptBy(problem, label);
  const text = `${attempt ? tickOf(attempt) : "–"} ${namesFit(problem.task) ? label : rank}`;
  const title = `${label}: ${attempt ? outcomeOf(attempt) : "not finished"}`;
  const view = element("span", `mark ${attempt ? outcomeOf(attempt) : "missing"}`, text);
  return Object.assign(view, { title, role: "img", ariaLabel: title });
}

// Its `show` opens it at the transcript that the address names, or closes it.
function problemRow(problem, page, filters, search) {
  const summary = element(
    "summary",
    "",
    element("span", "note", problem.shownId),
    previewOf(problem, search),
    element("span", "marks", ...problem.task.labels.map((label, place) => markView(problem, label, place + 1))),
  );
  const view = element("details", "", summary);
  const described = describedAttempts(problem, filters);
  const first = described.find((attempt) => attempt.label === (filters.wrong ?? filters.right)) ?? described[0];
  let body, shown;

  function choose(attempt) {
    const others = currentState().open.filter((name) => !isNamed(problem, name));
    go({ filters, page, open: attempt ? [...others, nameOf(problem, attempt)] : others });
  }

  function show(name) {
    const attempt = name && (attemptBy(problem, name.strategy) ?? first);
    if (attempt && !body) view.append((body = problemBody(problem, choose)).view);
    if (attempt && attempt !== shown) body.show((shown = attempt));
    view.open = Boolean(attempt);
  }

  summary.addEventListener("click", (event) => {
    event.preventDefault();
    choose(view.open ? null : first);
  });
  return { problem, view, show };
}

function taskHeading(task) {
  const names = task.labels.map((label, place) =>
    element("span", `strategy c${(place + 1) % 8}`, element("b", "", place + 1), element("span", "", label)),
  );
  return [
    ...(tasks.length > 1 ? [element("h3", "", task.title)] : []),
    ...(namesFit(task) ? [] : [element("p", "legend", ...names)]),
  ];
}

// The rows stay while the filters and the page do, so that opening one moves neither the focus nor the window.
function drawRows(listed, page, filters, search) {
  const key = hashOf({ filters, page });
  if (byId("list").dataset.key === key) return;
  byId("list").dataset.key = key;
  rows = listed.map((problem) => problemRow(problem, page, filters, search));
  byId("list").replaceChildren(
    ...rows.flatMap(({ problem, view }, place) => [
      ...(problem.task === listed[place - 1]?.task ? [] : taskHeading(problem.task)),
      view,
    ]),
  );
}

function drawControls(filters) {
  for (const control of controls) {
    const value = filters[control.id] ?? "";
    if (control.value !== value) control.value = value;
    control.parentElement.hidden = !value && control.dataset.isIdle === "true";
  }
  byId("clear").hidden = Object.keys(filters).length === 0;
}

function drawPagers(filters, page, pages) {
  byId("lower-pager").hidden = pages === 1;
  for (const button of document.querySelectorAll(".previous, .next")) {
    const wanted = page + (button.className === "next" ? 1 : -1);
    const exists = wanted >= 1 && wanted <= pages;
    // A button that was really disabled would drop the keyboard's focus.
    button.ariaDisabled = !exists;
    button.onclick = () => {
      if (!exists) return;
      go({ filters, page: wanted });
      // From either pair of buttons, the reader goes on at the top of the new page.
      byId(button.className).focus({ preventScroll: true });
      byId("pager").scrollIntoView({ block: "nearest" });
    };
  }
}

function describeList(start, matches, search) {
  const [first, last] = [start + 1, start + rows.length].map((place) => place.toLocaleString("en"));
  if (matches.length) return `${first} to ${last} of ${counted(matches.length, "problem")}`;
  const skipped = search.phrase && tasks.some(({ template }) => template.before || template.after);
  return `No problem matches.${skipped ? " The wording that all of a task's questions share is not searched." : ""}`;
}

function draw() {
  const { filters, open, page: wanted } = currentState();
  const search = searchFor(filters.search);
  const matches = matchingProblems(filters, search);
  const pages = Math.max(Math.ceil(matches.length / PAGE_SIZE), 1);
  // An open problem decides the page, since a link may be older than the report that it opens.
  const latest = open.length ? matches.findIndex((problem) => isNamed(problem, open.at(-1))) : -1;
  const page = latest >= 0 ? Math.floor(latest / PAGE_SIZE) + 1 : Math.min(Math.max(wanted, 1), pages);
  const start = (page - 1) * PAGE_SIZE;
  drawControls(filters);
  drawPagers(filters, page, pages);
  drawRows(matches.slice(start, start + PAGE_SIZE), page, filters, search);
  for (const row of rows) row.show(open.find((name) => isNamed(row.problem, name)));
  const lost = open.length && latest < 0 ? "The linked problem is not in this list. " : "";
  byId("shown").textContent = lost + describeList(start, matches, search);
}

// A filter that would keep every problem stays out of sight, unless a link sets it.
function offer(name, values, fewest = 2) {
  const distinct = [...new Set(values)];
  byId(name).append(...distinct.map((value) => new Option(value, value)));
  byId(name).dataset.isIdle = distinct.length < fewest;
}

const labels = tasks.flatMap((task) => task.labels);
const attempts = problems.flatMap((problem) => problem.attempts);
offer("task", tasks.flatMap((task) => [task.pool ?? [], task.title].flat()));
for (const name of ["right", "wrong", "by"]) offer(name, labels);
for (const trait of TRAITS) {
  const values = new Set(attempts.flatMap((attempt) => valuesOf(attempt, trait)));
  offer(trait, [...values].sort(inNumberOrder), trait.endsWith("_field") ? 1 : 2);
}
if (new Set(labels).size < 2) document.querySelector("option[value=split]").remove();
byId("pages").classList.toggle("paged", problems.length > PAGE_SIZE);

for (const control of controls) {
  control.addEventListener("input", () =>
    go({ filters: { ...currentState().filters, [control.id]: control.value } }, { typing: control.id === "search" }),
  );
}
byId("search").addEventListener("change", () => history.replaceState({}, ""));
addEventListener("click", followLink);
addEventListener("popstate", followAddress);
followAddress();
