// The loop of a review: show a row, save the reader's verdict, and show the next.

import { brief, byId, say } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { Pacing } from "./pacing.js";
import { showEnd, showRow, WHY } from "./row.js";
import { ask } from "./server.js";
import { sitting } from "./sitting.js";
import { updateStanding } from "./standing.js";

const POLL_MILLISECONDS = 4000;

const pacing = new Pacing((isReady) => (byId("save").ariaDisabled = String(!isReady)));
let batch;
// The row on the screen, `how` it came up, and its editor.
let current = null;
let isBusy = false;
let news = "";

// One thing at a time. If it fails, the row stays as it is, with all that was typed.
async function attempt(work) {
  if (isBusy) return;
  byId("row").ariaBusy = isBusy = true;
  try {
    await work();
  } catch (error) {
    showFault(error);
  } finally {
    byId("row").ariaBusy = isBusy = false;
    updateStanding();
  }
}

function showFault(error) {
  say(byId(current && !error.isStopped ? "refusal" : "trouble"), error.message);
  if (error.isStopped && current) say(byId("refusal"), "That was not saved, because the command has stopped.");
  current?.editor.showFault(error.message);
}

function tell(words) {
  say(byId("last"), (news = words));
}

function show(row, how) {
  const { editor, shown } = showRow(row, how, batch.choices, { onPick: save, onFault: showFault });
  current = { row, how, editor, shown };
  pacing.restart(shown);
  // A screen reader gets in one piece what the eye takes in at a glance.
  const input = row.cells.map(([, pieces]) => brief(pieces.map(([text]) => text).join(""), 500));
  const answer = row.has_schema ? [] : [`Answer: ${brief(row.answer ?? "none", 500)}.`];
  const parts = [news, `Row ${row.number}.`, WHY[how], ...input, ...answer, ...row.doubts.slice(0, 3).map((doubt) => doubt.text)];
  byId("spoken").textContent = parts.filter(Boolean).join(" ");
  news = "";
}

async function showNext() {
  const put_off = { doubtful: sitting.putOff("doubtful"), random: sitting.putOff("random") };
  const { row, how, progress } = await ask("next", { how: sitting.wanted(), put_off });
  if (row) return show(row, how);
  current = null;
  showEnd(progress, Object.values(put_off).flat().length > 0 && progress.reviewed < progress.answered, batch.name);
}

// `choose` is for a verdict that one key or click both picks and saves.
function save(choose) {
  if (!current || isBusy) return;
  const { row, how, editor } = current;
  // Whoever has typed has seen the row.
  if ((choose || !editor.isChanged()) && !pacing.allows()) return;
  choose?.();
  const verdict = editor.verdict();
  if (!verdict) return;
  attempt(async () => {
    let saved;
    try {
      saved = await ask("verdict", { id: row.id, revision: row.revision, answer: row.answer, ...verdict });
    } catch (error) {
      if (error.row) return showConflict(error.row);
      throw error;
    }
    const done = Object.keys(verdict).length ? "corrected" : "accepted";
    if (saved.revision !== row.revision) sitting.addStep({ id: row.id, number: row.number, how, done, revision: saved.revision });
    const change = done === "corrected" ? `changed ${brief(row.answer ?? "no answer")} to` : done;
    current = null;
    tell(`Row ${row.number}: ${row.has_schema ? done : `${change} ${brief(saved.answer)}`}.`);
    await showNext();
  });
}

// The other verdict is shown first, and the reader may then replace it. Their own correction is kept for that.
function showConflict(now) {
  const what = now.reviewed ? "was reviewed elsewhere" : "changed";
  if (!current.editor.isChanged()) {
    show(now, current.how);
    say(byId("refusal"), `Nothing was saved: this row ${what} after it was shown. Here it is as it now stands.`);
    return;
  }
  current.row = { ...current.row, revision: now.revision };
  say(
    byId("refusal"),
    `Nothing was saved: this row ${what} after it was shown, and is now ${brief(now.answer ?? "unanswered", 600)}. ` +
      "Save again to replace that with yours, or choose Later to leave it.",
  );
  pacing.restart();
}

function putOff() {
  if (!current || isBusy) return;
  attempt(async () => {
    const { row, how } = current;
    sitting.addStep({ id: row.id, number: row.number, how, done: "put off" });
    tell(`Row ${row.number}: put off.${how === "random" ? " A random row widens the figure until it is read." : ""}`);
    await showNext();
  });
}

function undo() {
  // What has not been saved goes first.
  if (isBusy || current?.editor.undo()) return;
  const step = sitting.lastStep;
  if (!step) return say(byId("last"), "This tab has nothing to undo.");
  attempt(async () => {
    let row;
    try {
      row = await (step.done === "put off" ? ask("row", { id: step.id }) : ask("undo", { id: step.id, revision: step.revision }));
      tell(`Row ${step.number}: undone.`);
    } catch (error) {
      if (!(row = error.row)) throw error;
      tell(`Row ${step.number} has been changed elsewhere since your verdict, so nothing was undone.`);
    }
    sitting.dropStep();
    show(row, step.how);
  });
}

function goToRow(event) {
  event.preventDefault();
  byId("help").close();
  attempt(async () => show(await ask("row_numbered", { number: byId("go-row").valueAsNumber }), "chosen"));
}

// A running batch adds rows, and another tab adds verdicts.
function poll() {
  if (document.hidden || isBusy) return;
  if (batch && !current) attempt(showNext);
  else updateStanding();
}

// After a detour with the pointer, or through a dialog, Enter is for the row again.
const backToRow = () => current && byId("row").focus();
const help = () => byId("help").showModal();
listenToKeys(() => current?.editor, { save: () => save(), putOff, undo, help });
// The second click of a double click is meant for the row that has just gone.
byId("save").onclick = (event) => event.detail < 2 && save();
byId("put-off").onclick = putOff;
byId("undo").onclick = (event) => {
  undo();
  if (event.detail) backToRow();
};
byId("open-help").onclick = help;
byId("go").onsubmit = goToRow;
byId("resume").onclick = () => {
  sitting.takeUpAgain();
  attempt(showNext);
};
byId("mode").value = sitting.mode;
byId("mode").onchange = (event) => {
  sitting.mode = event.target.value;
  backToRow();
  if (!current?.editor.isChanged() && sitting.wanted() !== current?.how) attempt(showNext);
};
byId("tools").onclick = (event) => event.detail && event.target.matches("button") && backToRow();
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onclose = () => {
    backToRow();
    pacing.restart(current?.shown);
  };
}
addEventListener("beforeunload", (event) => !batch?.choices && current?.editor.isChanged() && event.preventDefault());
setInterval(poll, POLL_MILLISECONDS);

attempt(async () => {
  batch = await ask("batch");
  byId("name").textContent = batch.name;
  document.title = `Review of ${batch.name}`;
  await showNext();
  current?.shown.then(() => ask("prepare")).catch(showFault);
});
