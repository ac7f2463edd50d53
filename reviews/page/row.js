// Shows one row: why it came up, what is held against its answer, and the editor for that answer.

import { byId, fill, make, say } from "./dom.js";
import { fieldEditor, namesIn } from "./fields.js";
import { labelEditor } from "./labels.js";
import { follow, showSource } from "./source.js";

export const WHY = { doubtful: "Likeliest error", random: "Drawn at random", chosen: "" };

// Gives the row's editor, and a promise that settles once its file is shown too.
export function showRow(row, how, choices, { onPick, onFault }) {
  byId("end").hidden = true;
  byId("row").hidden = false;
  byId("row").classList.toggle("has-file", row.has_file);
  byId("row-title").textContent = `Row ${row.number.toLocaleString("en")}`;
  say(byId("why"), row.reviewed ? "Reviewed" : WHY[how]);
  byId("why").className = `badge ${row.reviewed ? "" : how}`;
  say(byId("trust"), [row.status, row.confidence !== null && `confidence ${row.confidence.toFixed(2)}`].filter(Boolean).join(" · "));
  say(byId("refusal"), "");

  const onChange = () => say(byId("save-words"), editor.saveWords());
  const editor = choices
    ? labelEditor(choices, row, { onChange, onPick })
    : fieldEditor(row, { onChange, onFollow: follow, onFault });
  // A doubt about a field stands beside that field.
  const fields = new Set(row.has_schema ? namesIn(row.outline).slice(1) : []);
  const item = (className, text) => make("li", { className, dir: "auto" }, text);
  fill(byId("reasons"), [
    ...row.doubts.filter((doubt) => !fields.has(doubt.about)).map((doubt) => item("doubt", doubt.text)),
    ...row.remarks.map((remark) => item("remark", remark)),
  ]);
  byId("editor").replaceChildren(editor.element);
  byId("answer-scroll").scrollTo(0, 0);
  onChange();

  const shown = showSource(row, (names) => editor.goTo?.(names));
  byId("row").focus();
  editor.start();
  return { editor, shown };
}

export function showEnd({ rows, answered }, putOff, name) {
  const more = rows > answered ? " If the batch is still running, its new answers will come up here." : "";
  say(byId("end-title"), putOff ? "Only the rows that you put off are left" : "Every answer has been read");
  say(byId("end-words"), `Your verdicts are saved, and go into ${name}. To finish, end the command with Ctrl-C.${more}`);
  byId("resume").hidden = !putOff;
  if (!byId("end").hidden) return;
  byId("row").hidden = true;
  byId("end").hidden = false;
  byId("end").focus();
}
