"""Puts the round's answers to the user's check."""

import asyncio

from ..answers.evidence.record import voting_steps
from ..runtime.run import Run, Update
from ..state.errors import InputError
from ..state.steps import CheckResult
from ..tools.checks import rejection


async def check(run: Run) -> Update:
    request = run.state["request"]
    if not request["checked"]:
        return {}
    if not (test := request["check"] or run.settings.check):
        raise InputError("This run began with a check in its settings. Resume it with the same check.")
    given = [step.get("answer") for step in voting_steps(run.this_round())]
    evidence = await run.evidence(None if run.is_auto else run.this_round())
    given += [merged.answer for merged in evidence.candidates if not merged.support]
    done = {step["answer"] for step in run.this_round() if step["kind"] == "check"}
    answers = [answer for answer in dict.fromkeys(given) if answer is not None and answer not in done]
    if not answers:
        return {}
    run.speaking("Check")
    async with run.within_time():
        files = await run.program_files()
        reasons = await asyncio.gather(
            *(rejection(test, one, request["question"], run.settings, files) for one in answers)
        )
    return {
        "steps": [
            CheckResult(
                kind="check", **run.heading("Check", reason or ""), answer=answer, passed=reason is None
            )
            for answer, reason in zip(answers, reasons, strict=True)
        ]
    }
