// The problems, and which of them the filters and the search keep.

// A shorter beginning or ending that a task's questions share is taken for chance, not for a template.
const TEMPLATE_CHARACTERS = 30;
// These filters describe one attempt together. Each has the name of an attempt's key.
const TRAITS = ["status", "expected", "given", "wrong_field", "disputed_field"];
const OUTCOMES = {
  split: (attempts) => attempts.some((one) => one.correct) && attempts.some((one) => !one.correct),
  wrong: (attempts) => attempts.every((one) => !one.correct),
  right: (attempts) => attempts.every((one) => one.correct),
};

const inNumberOrder = new Intl.Collator("en", { numeric: true }).compare;
const problems = tasks.flatMap((task) => {
  task.template = templateOf(task.problems.map((problem) => problem.question));
  for (const problem of task.problems) {
    problem.task = task;
    problem.shownId = problem.own_id ?? problem.id;
    problem.attempts.sort((first, second) => first.rank - second.rank);
    for (const attempt of problem.attempts) attempt.label = task.labels[attempt.rank - 1];
  }
  return task.problems.sort((first, second) => inNumberOrder(first.id, second.id));
});

// How many characters all the questions begin with, and end with.
function templateOf(questions) {
  const [first = ""] = questions;
  if (questions.every((question) => question === first)) return { before: 0, after: 0 };
  let [before, after] = [first.length, first.length];
  for (const question of questions) {
    if (!question.startsWith(first.slice(0, before))) before = countWhile((n) => question[n] === first[n]);
    if (!question.endsWith(first.slice(first.length - after))) after = countWhile((n) => question.at(~n) === first.at(~n));
  }
  // A preview begins where the template ends, which should not be in the middle of a word.
  before = first.slice(0, before).replace(/(?<=\s)\S{1,20}$/, "").length;
  return { before: before < TEMPLATE_CHARACTERS ? 0 : before, after: after < TEMPLATE_CHARACTERS ? 0 : after };
}

function countWhile(holds) {
  let count = 0;
  while (holds(count)) count++;
  return count;
}

// A search is an id, if a problem has it, and otherwise a phrase. In quotation marks it is always a phrase.
function searchFor(text = "") {
  const typed = text.trim().toLowerCase();
  if (problems.some((problem) => problem.shownId.toLowerCase() === typed)) return { id: typed };
  const phrase = text.trim().replace(/^["“]|["”]$/g, "").trim();
  if (!phrase) return {};
  const pattern = phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
  return { phrase, pattern: new RegExp(pattern, "gi") };
}

// Where the phrase is in the question. A match that lies wholly in the template would be every problem's.
function foundIn({ question, task }, { phrase, pattern }) {
  if (!phrase) return null;
  pattern.lastIndex = Math.max(task.template.before - phrase.length + 1, 0);
  const found = pattern.exec(question);
  return found && found.index < question.length - task.template.after ? found : null;
}

function isFound(problem, search) {
  if (search.id) return problem.shownId.toLowerCase() === search.id;
  if (!search.phrase) return true;
  const names = [problem.shownId, problem.file ?? ""];
  return foundIn(problem, search) || names.some((name) => name.search(search.pattern) >= 0);
}

const attemptBy = (problem, label) => problem.attempts.find((attempt) => attempt.label === label);
const valuesOf = (attempt, trait) => [attempt[trait] ?? []].flat();

function describedAttempts(problem, filters) {
  const hasTrait = (attempt, trait) => !filters[trait] || valuesOf(attempt, trait).includes(filters[trait]);
  return problem.attempts.filter(
    (attempt) => (!filters.by || attempt.label === filters.by) && TRAITS.every((trait) => hasTrait(attempt, trait)),
  );
}

function matchingProblems(filters, search) {
  const { task, outcome, right, wrong } = filters;
  return problems.filter(
    (problem) =>
      (!task || task === problem.task.title || task === problem.task.pool) &&
      (!outcome || OUTCOMES[outcome](problem.attempts)) &&
      (!right || attemptBy(problem, right)?.correct === true) &&
      (!wrong || attemptBy(problem, wrong)?.correct === false) &&
      describedAttempts(problem, filters).length > 0 &&
      isFound(problem, search),
  );
}
