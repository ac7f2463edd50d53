// The part of the address after # is the page's only state. Whatever the reader does changes the address, and the page
// is then drawn from it. Back, a reload and a shared link therefore all work in the same way.
//
// A state has the list's `filters` and `page`, the `open` transcripts with the latest last, and the section that the
// reader went to, `at`.

const nameOf = (problem, attempt) => ({ problem: problem.id, of: problem.task.title, strategy: attempt.label });
const isNamed = (problem, name) => name.problem === problem.id && name.of === problem.task.title;

function stateOf(hash) {
  const given = new URLSearchParams(hash.includes("=") ? hash.slice(1) : { at: hash.slice(1) });
  const [titles, labels] = [given.getAll("of"), given.getAll("strategy")];
  return {
    filters: Object.fromEntries([...given].filter(([name, value]) => isOffered(name, value))),
    page: Math.trunc(given.get("page")) || 1,
    open: given.getAll("problem").map((problem, place) => ({ problem, of: titles[place], strategy: labels[place] })),
    at: given.get("at") ?? "problems",
  };
}

function hashOf({ filters = {}, page = 1, open = [], at = "problems" }) {
  const entries = [
    ...Object.entries({ ...filters, page: page > 1 && page }),
    ...open.flatMap(Object.entries),
    ["at", at !== "problems" && at],
  ];
  return `#${new URLSearchParams(entries.filter(([, value]) => value)).toString() || "problems"}`;
}

// An old link may name a strategy or a label that the report no longer has.
function isOffered(name, value) {
  const control = controls.find((one) => one.id === name);
  return control && value && (!control.options || [...control.options].some((option) => option.value === value));
}

const currentState = () => stateOf(location.hash);

// Each change is a step that Back undoes. Only the letters of one search share a step.
function go(state, { typing = false } = {}) {
  const hash = hashOf(state);
  const continues = hash === location.hash || (typing && history.state?.typing);
  history[continues ? "replaceState" : "pushState"]({ typing }, "", hash);
  draw();
}

// Shows the reader what a link led to.
function arrive() {
  const { at, open } = currentState();
  const row = at === "problems" && open.length ? rows.find(({ problem }) => isNamed(problem, open.at(-1))) : null;
  const place = row?.view ?? byId(at);
  if (!place) return;
  (row?.view.firstChild ?? Object.assign(place, { tabIndex: -1 })).focus({ preventScroll: true });
  place.scrollIntoView();
}

// At a step that the reader has seen before, the browser itself returns to where they were.
function followAddress() {
  draw();
  if (history.state) return;
  arrive();
  history.replaceState({}, "");
}

// A link to a section keeps the list as it is. Any other describes the whole state.
function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const state = stateOf(link.hash);
  go(link.closest("nav") ? { ...currentState(), at: state.at } : state);
  arrive();
}
