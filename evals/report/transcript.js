"use strict";
// Shows one problem with its transcripts. Questions and replies only ever become text nodes.

const byId = (id) => document.getElementById(id);
const { tasks, meanings } = JSON.parse(byId("index").textContent);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const transcriptOf = (attempt) => JSON.parse(byId("transcripts").children[attempt.place].textContent);
const tickOf = (attempt) => (attempt.correct ? "✓" : "✗");
const outcomeOf = (attempt) => (attempt.correct ? "right" : "wrong");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const block = (name, text) => element("div", "block", element("h4", "", name), element("pre", "", text));

function stepView(step, finalAnswer) {
  const about = [`round ${step.round}`, step.kind, step.method, step.model, step.outcome];
  if ("passed" in step) about.push(step.passed ? "passed" : "rejected");
  const details = [...new Set(about)].filter((part) => part && part !== step.speaker).join(" · ");
  const view = element("li", "", element("strong", "", step.speaker), " ", element("span", "note", details));
  view.dataset.kind = step.kind;
  if (step.text) view.append(element("pre", "", step.text));
  if (step.code) view.append(element("pre", "code", step.code));
  if (step.after) view.append(element("pre", "", step.after));
  if (step.output) view.append(block("Output", step.output));
  for (const found of step.found ?? []) view.append(block("Found", found));
  if (step.answer != null && !(step.answer === step.text?.trim() && step.answer.includes("\n"))) {
    const isLongRepeat = step.answer === finalAnswer?.trim() && step.answer.includes("\n");
    view.append(block("Answer", isLongRepeat ? element("span", "note", "the final answer, as above") : step.answer));
  }
  return view;
}

// The answer with each doubted passage marked, and its doubts beside it under the same number.
function markedAnswer(answer, marks) {
  const letters = Array.from(answer); // A mark counts code points, and a string's own indices don't.
  const pieces = marks.flatMap(({ start, end, doubts }, place) => {
    const notes = doubts.map((doubt) => element("span", "", doubt));
    const [mark, beside] = [element("mark", "", letters.slice(start, end).join("")), element("span", "doubts", ...notes)];
    mark.dataset.number = beside.dataset.number = place + 1;
    return [letters.slice(marks[place - 1]?.end ?? 0, start).join(""), mark, Object.assign(beside, { role: "note" })];
  });
  return element("span", "marked", ...pieces, letters.slice(marks.at(-1).end).join(""));
}

function sourcesView(sources) {
  const list = element("span", "sources", ...sources.map((source) => element("span", "", source)));
  return block(counted(sources.length, "source"), list);
}

function transcriptView(attempt) {
  const transcript = transcriptOf(attempt);
  const { answer, confidence, stop, usage, steps, marks, sources, sides = [], doubts = [] } = transcript;
  const facts = [counted(usage.calls, "call"), counted(usage.input_tokens + usage.output_tokens, "token")];
  if (stop && stop !== "done") facts.push(`stopped by its limit of ${stop}`);
  const wrong = Object.entries(transcript.correct_by_field ?? {}).flatMap(([name, correct]) => (correct ? [] : [name]));
  const fields = Object.entries({ Wrong: wrong, Disputed: transcript.disputed_fields ?? [] });
  return [
    block("Answer", marks ? markedAnswer(answer, marks) : (answer ?? "(none)")),
    block("Status", `${attempt.status}: ${meanings[attempt.status]}`),
    ...(confidence == null ? [] : [block("Confidence", `${confidence.toFixed(2)}, which ranks answers and is no probability`)]),
    ...fields.filter(([, names]) => names.length).map(([kind, names]) => block(kind, names.join(", "))),
    ...sides.map((side) => block(counted(side.votes, "vote"), side.text)),
    ...doubts.map((doubt) => block("Doubt", doubt)),
    ...(transcript.remarks ?? []).map((remark) => block("Remark", remark)),
    ...(sources ? [sourcesView(sources)] : []),
    element("p", "note", facts.join(" · ")),
    element("ol", "steps", ...steps.map((step) => stepView(step, answer))),
  ];
}

// Tells `onChoice` which attempt the reader wants, and shows the one that its `show` is given.
function problemBody(problem, onChoice) {
  const transcript = element("div", "transcript");
  const link = element("a", "permalink", "Link to this transcript");
  const tabs = problem.attempts.map((attempt) => {
    const tab = element("button", outcomeOf(attempt), `${tickOf(attempt)} ${attempt.label}`);
    tab.setAttribute("aria-label", `${attempt.label}: ${outcomeOf(attempt)}`);
    tab.addEventListener("click", () => onChoice(attempt));
    return tab;
  });
  function show(attempt) {
    tabs.forEach((tab, place) => tab.setAttribute("aria-pressed", problem.attempts[place] === attempt));
    link.href = hashOf({ open: [nameOf(problem, attempt)] });
    transcript.replaceChildren(...transcriptView(attempt));
  }
  const asked = [block("Question", problem.question), ...(problem.file ? [block("File", problem.file)] : [])];
  const target = block("Target", transcriptOf(problem.attempts[0]).target);
  return { view: element("div", "body", ...asked, target, element("div", "controls", ...tabs, link), transcript), show };
}
