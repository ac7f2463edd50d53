// Shows how far the review has come, and how accurate the table is.

import { byId, count, fill, make, say } from "./dom.js";
import { ask } from "./server.js";

let known, requests = 0;

// Of requests that overlap, only the latest is shown.
export async function updateStanding() {
  const request = ++requests;
  try {
    const { progress, fault } = await ask("progress");
    if (request !== requests) return;
    say(byId("trouble"), fault);
    showProgress(progress);
    if (JSON.stringify(progress) === known) return;
    const { table } = await ask("accuracy");
    if (request !== requests) return;
    known = JSON.stringify(progress);
    say(byId("words"), table.words);
    say(byId("advice"), table.advice);
  } catch (error) {
    say(byId("trouble"), error.message);
  }
}

function showProgress({ answered, reviewed, corrected }) {
  const [read, all, mended] = [reviewed, answered, corrected].map((number) => number.toLocaleString("en"));
  say(byId("progress"), `${read} of ${all} read · ${mended} corrected`);
  Object.assign(byId("bar"), { max: answered || 1, value: reviewed });
}

async function openAccuracy() {
  try {
    const { table, fields } = await ask("accuracy", { by_field: true });
    const basis = table.audited ? ` The range is a 95% confidence interval, from ${count(table.audited, "row")} drawn at random.` : "";
    const lines = [table.words + (table.low < table.high ? basis : ""), ...Object.values(fields).map((field) => field.words)];
    say(byId("quotable"), lines[0]);
    say(byId("accuracy-advice"), table.advice);
    fill(byId("by-field"), lines.slice(1).map((line) => make("li", { dir: "auto" }, line)));
    const copy = byId("copy");
    copy.textContent = "Copy the figures";
    copy.onclick = () => navigator.clipboard.writeText(lines.join("\n")).then(() => (copy.textContent = "Copied"));
    byId("accuracy").showModal();
  } catch (error) {
    say(byId("trouble"), error.message);
  }
}

byId("open-accuracy").onclick = openAccuracy;
