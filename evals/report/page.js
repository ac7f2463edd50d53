"use strict";
// Questions and replies only ever become text nodes.

const PAGE_SIZE = 25;
const OUTCOMES = {
  any: () => true,
  split: (marks) => marks.includes(true) && marks.includes(false),
  wrong: (marks) => !marks.includes(true),
  right: (marks) => !marks.includes(false),
};

const byId = (id) => document.getElementById(id);
const problems = JSON.parse(byId("index").textContent);
let matches = problems;
let start = 0;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const sampleAt = (place) => JSON.parse(byId("samples").children[place].textContent);
const markOf = (correct) => (correct ? "✓" : "✗");
const classOf = (correct) => (correct ? "right" : "wrong");
const block = (name, text) => element("div", "block", element("h4", "", name), element("pre", "", text));

function stepView(step) {
  const about = [`round ${step.round}`, step.kind, step.method, step.model];
  if ("passed" in step) about.push(step.passed ? "passed" : "rejected");
  const details = [...new Set(about)].filter((part) => part && part !== step.speaker).join(" · ");
  const view = element("li", "", element("strong", "", step.speaker), " ", element("span", "note", details));
  view.dataset.kind = step.kind;
  if (step.text) view.append(element("pre", "", step.text));
  if (step.code) view.append(element("pre", "code", step.code));
  if (step.output) view.append(block("Output", step.output));
  if (step.answer != null) view.append(block("Answer", step.answer));
  return view;
}

function transcriptView(sample) {
  const { calls, input_tokens, output_tokens } = sample.usage;
  const facts = [sample.status, `${calls} calls`, `${(input_tokens + output_tokens).toLocaleString("en")} tokens`];
  if (sample.stop && sample.stop !== "done") facts.push(`stopped by its limit of ${sample.stop}`);
  const sides = sample.status === "disputed" ? sample.candidates ?? [] : [];
  const wrong = Object.entries(sample.correct_by_field ?? {}).flatMap(([name, correct]) => (correct ? [] : [name]));
  const fields = Object.entries({ Wrong: wrong, Disputed: sample.disputed_fields ?? [] });
  return [
    block("Answer", sample.answer ?? "(none)"),
    ...fields.filter(([, names]) => names.length).map(([kind, names]) => block(kind, names.join(", "))),
    ...sides.map(({ answer, votes, methods }) => block(`${votes} by ${methods.join(", ")}`, answer)),
    element("p", "note", facts.join(" · ")),
    element("ol", "steps", ...sample.steps.map(stepView)),
  ];
}

function problemBody(attempts) {
  const { question, file, target } = sampleAt(attempts[0][2]);
  const transcript = element("div", "transcript");
  const tabs = attempts.map(([label, correct, place]) => {
    const tab = element("button", classOf(correct), `${markOf(correct)} ${label}`);
    tab.addEventListener("click", () => {
      for (const other of tabs) other.setAttribute("aria-pressed", other === tab);
      transcript.replaceChildren(...transcriptView(sampleAt(place)));
    });
    return tab;
  });
  tabs[0].click();
  const choices = element("div", "controls", ...tabs);
  const asked = [block("Question", question), ...(file ? [block("File", file)] : [])];
  return element("div", "body", ...asked, block("Target", target), choices, transcript);
}

function problemView(problem) {
  const attempts = problem.attempts.toSorted(([first], [second]) => first.localeCompare(second));
  const marks = attempts.map(([label, correct]) =>
    Object.assign(element("span", classOf(correct), markOf(correct)), { title: label }),
  );
  const summary = element(
    "summary",
    "",
    element("span", "note", `${problem.task} · ${problem.id}`),
    element("span", "preview", problem.preview),
    element("span", "marks", ...marks),
  );
  const view = element("details", "", summary);
  view.addEventListener("toggle", () => view.append(problemBody(attempts)), { once: true });
  return view;
}

function show(from) {
  start = from;
  const page = matches.slice(start, start + PAGE_SIZE);
  byId("list").replaceChildren(...page.map(problemView));
  byId("shown").textContent = page.length
    ? `${start + 1} to ${start + page.length} of ${matches.length.toLocaleString("en")} problems`
    : "No problem matches.";
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + PAGE_SIZE >= matches.length;
}

function filter() {
  const words = byId("search").value.trim().toLowerCase();
  const task = byId("task").value;
  const wanted = OUTCOMES[byId("outcome").value];
  matches = problems.filter(
    (problem) =>
      (!task || problem.task === task) &&
      wanted(problem.attempts.map(([, correct]) => correct)) &&
      `${problem.id} ${problem.preview}`.toLowerCase().includes(words),
  );
  show(0);
}

for (const task of new Set(problems.map((problem) => problem.task))) byId("task").add(new Option(task, task));
for (const id of ["search", "task", "outcome"]) byId(id).addEventListener("input", filter);
byId("previous").addEventListener("click", () => show(start - PAGE_SIZE));
byId("next").addEventListener("click", () => show(start + PAGE_SIZE));
filter();
