"""Puts the round's answers to the user's check."""

import asyncio
from collections.abc import Iterable

from ..runtime.run import Run, Update
from ..state.errors import InputError
from ..state.result import Step
from ..tools.checks import rejection


async def check(run: Run) -> Update:
    request = run.state["request"]
    if not request["checked"]:
        return {}
    if not (test := request["check"] or run.settings.check):
        raise InputError("This run began with a check in its settings. Resume it with the same check.")
    given = (step.get("answer") for step in run.this_round("conductor", "agent", "program"))
    answers = [answer for answer in dict.fromkeys(given) if answer is not None]
    if answers:
        run.speaking("Check")
    reasons = await asyncio.gather(
        *(rejection(test, answer, request["question"], run.settings, request["files"]) for answer in answers)
    )
    return {
        "steps": [
            run.step("check", "Check", reason or "", answer=answer, passed=reason is None)
            for answer, reason in zip(answers, reasons, strict=True)
        ]
    }


def accepted(run: Run, steps: Iterable[Step]) -> list[Step]:
    """The steps whose answer may be returned: under a check, only one that is known to have passed."""
    answered = [step for step in steps if step.get("answer") is not None]
    if not run.state["request"]["checked"]:
        return answered
    verdicts = {
        step.get("answer"): step.get("passed") for step in run.state["steps"] if step["kind"] == "check"
    }
    return [step for step in answered if verdicts.get(step.get("answer"))]
