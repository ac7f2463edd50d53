"""Code is parsed, and then tested by someone who has not seen its body."""

import asyncio
from dataclasses import replace

from ..answers.evidence import trials
from ..answers.evidence.findings import schema_of
from ..answers.evidence.wording import brief, listed
from ..answers.replies.programs import read_program
from ..methods.testing import arbiter_prompt, can_be_tested, tester_prompt
from ..runtime.reviewing import fresh_opinion, review, under_review, wanted
from ..runtime.run import Run, Update
from ..runtime.sharing import schema_unless_spared
from ..state.errors import ServiceError
from ..state.steps import Doubt, WrittenTests
from ..tools.checks.lint import Lint
from ..tools.checks.lint import lint as find_faults
from ..tools.checks.trial import Untestable, as_module, require_importable, try_out


async def lint(run: Run) -> Update:
    request, language, linted = run.state["request"], _language(run), Lint([], [])
    if language == "python":
        material = [request["question"], request["system"], request["sequel"]]
        material += (one["text"] for one in (*request["conversation"], *request["files"].values()))
        try:
            linted = await asyncio.to_thread(find_faults, under_review(run), material)
        except ServiceError as error:
            return review(run, "lint", "Parser", trials.untested(str(error)))
    if doubts := [Doubt(kind="test", about="", text=fault) for fault in linted.faults]:
        return review(run, "lint", "Parser", {"doubts": doubts})
    if not wanted(run).tests:
        return review(run, "lint", "Parser", {})
    if obstacle := _obstacle(run, language, linted.borrowed):
        return review(run, "lint", "Parser", trials.untested(obstacle))
    return review(run, "lint", "Parser", {"can_run": True})


async def tester(run: Run) -> Update:
    code, language = under_review(run), _language(run)
    try:
        if language == "python":
            async with run.within_time():
                await require_importable(code, run.settings, await run.program_files())
    except Untestable as reason:
        return review(run, "tests", "Tests", trials.untested(str(reason)))
    context = replace(run.context(), verbatim=True)
    opinion = await fresh_opinion(run, "tester", lambda shown: tester_prompt(shown, code, language), context)
    if not (source := read_program(opinion.reply)):
        reason = f"The tester said: {brief(opinion.reply)}" if opinion.reply else "No tests arrived."
        return review(run, "tests", "Tester", trials.untested(reason), opinion)
    heading = run.heading("Tester", opinion.text)
    return {"steps": [WrittenTests(kind="tests", **heading, model=opinion.model, source=source)]}


async def trial(run: Run) -> Update:
    steps, is_python = run.state["steps"], _language(run) == "python"
    source = next(step["source"] for step in steps if step["kind"] == "tests")
    run.speaking("Tests")
    try:
        async with run.within_time():
            files = await run.program_files()
            tried = await try_out(source, under_review(run), run.settings, files, is_python=is_python)
    except Untestable as reason:
        return review(run, "tests", "Tests", trials.untested(str(reason)))
    found = trials.weigh_trial(tried.passed, tried.is_telling, tried.failing, steps)
    return review(run, "tests", "Tests", found)


async def arbiter(run: Run) -> Update:
    tried = next(step for step in reversed(run.state["steps"]) if step["kind"] == "review")
    cases, context = trials.cases_to_rule_on(tried), replace(run.context(), verbatim=True)
    schema = schema_unless_spared(run, context, schema_of(trials.Ruling))
    opinion = await fresh_opinion(run, "arbiter", lambda shown: arbiter_prompt(shown, cases), context, schema)
    return review(run, "arbiter", "Arbiter", trials.weigh_rulings(opinion.reply, tried), opinion)


def test_files(run: Run) -> dict[str, str]:
    """For the result's `outputs`. SQL or a pattern comes with the module that the tests import."""
    if not (tests := trials.tests_to_keep(run.state["steps"])):
        return {}
    module = (
        {} if _language(run) == "python" else {"solution.py": as_module(under_review(run), is_python=False)}
    )
    return {"test_solution.py": tests, **module}


def _language(run: Run) -> str:
    drafts = (step for step in run.state["steps"] if step["kind"] == "agent")
    return next(step.get("language", "") for step in drafts if step.get("answer") == under_review(run))


def _obstacle(run: Run, language: str, borrowed: list[str]) -> str | None:
    if run.settings.sandbox == "off":
        return "The sandbox is off."
    if borrowed:
        return f"It relies on {listed(borrowed)}, which it does not define."
    return None if can_be_tested(language) else f"The sandbox can't run {language}."
