// What this tab remembers, also over a reload: the rows that it wants, those put off, and what it can undo.

const KEY = location.pathname;
const RECENT = 10;

const kept = { mode: "mixed", steps: [], ...JSON.parse(sessionStorage.getItem(KEY)) };
const keep = () => sessionStorage.setItem(KEY, JSON.stringify(kept));

export const sitting = {
  get mode() {
    return kept.mode;
  },
  set mode(mode) {
    kept.mode = mode;
    keep();
  },

  // A step is a row's `id` and `number`, `how` it came up, and what was `done`: accepted, corrected or put off.
  get lastStep() {
    return kept.steps.at(-1);
  },
  addStep(step) {
    kept.steps.push(step);
    keep();
  },
  dropStep() {
    kept.steps.pop();
    keep();
  },

  putOff: (how) => kept.steps.filter((step) => step.done === "put off" && step.how === how).map((step) => step.id),
  takeUpAgain() {
    kept.steps = kept.steps.filter((step) => step.done !== "put off");
    keep();
  },

  // One row in three is random while the likely errors turn out wrong, and two in three once they no longer do.
  wanted() {
    if (kept.mode !== "mixed") return kept.mode;
    const recent = kept.steps.filter((step) => step.how === "doubtful").slice(-RECENT);
    const isDry = recent.length === RECENT && recent.every((step) => step.done === "accepted");
    return kept.steps.length % 3 >= (isDry ? 1 : 2) ? "random" : "doubtful";
  },
};
