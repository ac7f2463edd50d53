// The list of problems. The part of the address after # holds its filters, its page and the open transcript.

const PAGE_SIZE = 25;
const PREVIEW_CHARACTERS = 400;
// Where a task's names are longer than this together, its ticks carry the strategies' numbers instead.
const NAME_CHARACTERS = 40;
const FILTERS = ["search", "task", "outcome", "right", "wrong"];
const NOTHING_OPEN = { problem: "", of: "", strategy: "" };
const OUTCOMES = {
  "": () => true,
  split: (attempts) => attempts.some((one) => one.correct) && attempts.some((one) => !one.correct),
  wrong: (attempts) => attempts.every((one) => !one.correct),
  right: (attempts) => attempts.every((one) => one.correct),
};

const tasks = JSON.parse(byId("index").textContent);
const inNumberOrder = new Intl.Collator("en", { numeric: true }).compare;
const problems = tasks.flatMap((task) =>
  task.problems
    .sort((first, second) => inNumberOrder(first.id, second.id))
    .map((problem) => {
      const attempts = problem.attempts.map((attempt) => ({ ...attempt, label: task.labels[attempt.rank - 1] }));
      return { ...problem, task, attempts: attempts.sort((first, second) => first.rank - second.rank) };
    }),
);
let page = 1;

// The address

// A plain anchor, such as #settings, says nothing of the list.
const address = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
const isAddressed = (problem, wanted) => wanted.get("problem") === problem.id && wanted.get("of") === problem.task.title;

function record(changes, { replace = false } = {}) {
  const entries = Object.entries({ ...Object.fromEntries(address()), ...changes });
  const hash = `#${new URLSearchParams(entries.filter(([, value]) => value)).toString() || "problems"}`;
  if (hash !== location.hash) history[replace ? "replaceState" : "pushState"]("visited", "", hash);
}

function showAddress({ scroll }) {
  const wanted = address();
  for (const name of FILTERS) {
    byId(name).value = wanted.get(name) ?? "";
    if (byId(name).selectedIndex === -1) byId(name).value = "";
  }
  showList(Math.trunc(wanted.get("page")) || 1);
  if (scroll && wanted.size) {
    const opened = byId("list").querySelector("[open]");
    (opened ?? byId("problems")).scrollIntoView();
    (opened?.firstChild ?? byId("next")).focus({ preventScroll: true });
  }
  history.replaceState("visited", "");
}

// Filtering

const searchedWords = () => byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
const attemptBy = (problem, label) => problem.attempts.find((attempt) => attempt.label === label);
const wordingOf = (problem) => (problem.file ? `${problem.file}: ${problem.question}` : problem.question);
const searchTextOf = (problem) => (problem.searchText ??= `${wordingOf(problem)} ${problem.id}`.toLowerCase());

function matchingProblems() {
  const words = searchedWords();
  const [task, outcome, right, wrong] = ["task", "outcome", "right", "wrong"].map((name) => byId(name).value);
  return problems.filter(
    (problem) =>
      (!task || problem.task.title === task) &&
      OUTCOMES[outcome](problem.attempts) &&
      (!right || attemptBy(problem, right)?.correct === true) &&
      (!wrong || attemptBy(problem, wrong)?.correct === false) &&
      words.every((word) => searchTextOf(problem).includes(word)),
  );
}

// Drawing

const namesFit = (task) => task.labels.join("").length <= NAME_CHARACTERS;

// The question's beginning, or the part of it that the search found.
function previewOf(problem) {
  const [word] = searchedWords();
  const wording = wordingOf(problem);
  const found = word ? wording.toLowerCase().indexOf(word) : 0;
  const start = found > 60 ? found - 30 : 0;
  return (start ? "…" : "") + wording.slice(start, start + PREVIEW_CHARACTERS).toWellFormed();
}

function markView(problem, label, rank) {
  const attempt = attemptBy(problem, label);
  const text = `${attempt ? tickOf(attempt) : "–"} ${namesFit(problem.task) ? label : rank}`;
  const title = `${label}: ${attempt ? outcomeOf(attempt) : "not finished"}`;
  const view = element("span", `mark ${attempt ? outcomeOf(attempt) : "missing"}`, text);
  return Object.assign(view, { title, role: "img", ariaLabel: title });
}

function problemView(problem) {
  const summary = element(
    "summary",
    "",
    element("span", "note", problem.id),
    element("span", "preview", previewOf(problem)),
    element("span", "marks", ...problem.task.labels.map((label, place) => markView(problem, label, place + 1))),
  );
  const view = element("details", "", summary);
  const addressOf = (strategy) => ({ problem: problem.id, of: problem.task.title, strategy });

  function fill(label) {
    const attempt = attemptBy(problem, label) ?? problem.attempts[0];
    summary.nextSibling?.remove();
    view.append(problemBody(problem, attempt, (chosen) => record(addressOf(chosen), { replace: true })));
    return attempt;
  }

  // The browser opens or closes the row after this, so `view.open` is still the old state.
  summary.addEventListener("click", () => {
    if (!view.open) record(addressOf(fill(byId("wrong").value || byId("right").value).label));
    else if (isAddressed(problem, address())) record(NOTHING_OPEN, { replace: true });
  });
  view.open = isAddressed(problem, address());
  if (view.open) fill(address().get("strategy"));
  return view;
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

// An addressed problem decides the page, since a link may be older than the report that it opens.
function showList(wantedPage) {
  const matches = matchingProblems();
  const wanted = address();
  const addressed = matches.findIndex((problem) => isAddressed(problem, wanted));
  const pages = Math.max(Math.ceil(matches.length / PAGE_SIZE), 1);
  page = addressed >= 0 ? Math.floor(addressed / PAGE_SIZE) + 1 : Math.min(Math.max(wantedPage, 1), pages);
  const start = (page - 1) * PAGE_SIZE;
  const listed = matches.slice(start, start + PAGE_SIZE);
  byId("list").replaceChildren(
    ...listed.flatMap((problem, place) => [
      ...(problem.task === listed[place - 1]?.task ? [] : taskHeading(problem.task)),
      problemView(problem),
    ]),
  );
  const [first, last] = [start + 1, start + listed.length].map((place) => place.toLocaleString("en"));
  const range = listed.length ? `${first} to ${last} of ${counted(matches.length, "problem")}` : "No problem matches.";
  const lost = wanted.has("problem") && addressed < 0 ? "The linked problem is not in this list. " : "";
  byId("shown").textContent = lost + range;
  byId("lower-pager").hidden = pages === 1;
  // A button that was really disabled would drop the keyboard's focus.
  for (const button of document.querySelectorAll(".previous")) button.ariaDisabled = page === 1;
  for (const button of document.querySelectorAll(".next")) button.ariaDisabled = page === pages;
}

// What the reader does

function filterBy(name) {
  // Typing a search is one step in the history, not one for each letter.
  const replace = name === "search" && address().has("search");
  record({ [name]: byId(name).value, page: "", ...NOTHING_OPEN }, { replace });
  showList(1);
}

// From either pair of buttons, the reader goes on at the top of the new page.
function turnPage(button, step) {
  if (button.ariaDisabled === "true") return;
  record({ page: page + step > 1 ? page + step : "", ...NOTHING_OPEN });
  showList(page + step);
  byId(button.className).focus({ preventScroll: true });
  byId("pager").scrollIntoView({ block: "nearest" });
}

// Following the link would put its anchor in place of the list's address.
function goToSection(event) {
  if (!address().size) return;
  event.preventDefault();
  const section = Object.assign(document.querySelector(event.currentTarget.hash), { tabIndex: -1 });
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

function offer(name, values) {
  byId(name).append(...values.map((value) => new Option(value, value)));
  byId(name).parentElement.hidden = values.length < 2;
}

const labels = [...new Set(tasks.flatMap((task) => task.labels))];
offer("task", tasks.map((task) => task.title));
offer("right", labels);
offer("wrong", labels);
if (labels.length < 2) document.querySelector("option[value=split]").remove();
byId("pages").classList.toggle("paged", problems.length > PAGE_SIZE);

for (const name of FILTERS) byId(name).addEventListener("input", () => filterBy(name));
for (const button of document.querySelectorAll(".previous")) button.addEventListener("click", () => turnPage(button, -1));
for (const button of document.querySelectorAll(".next")) button.addEventListener("click", () => turnPage(button, 1));
for (const link of document.querySelectorAll("nav a")) link.addEventListener("click", goToSection);
// On Back and Forward, the browser itself returns to where the reader was.
addEventListener("popstate", (event) => showAddress({ scroll: event.state !== "visited" }));
showAddress({ scroll: true });
