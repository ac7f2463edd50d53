"""What the conductor is told of the attempts that came before it."""

from collections.abc import Sequence

from ..state.result import Step
from .context import paragraphs, shorten
from .feedback import check_report

_ANSWER_LENGTH = 6000


def briefing(steps: Sequence[Step], tight: bool) -> str:
    checks = {step.get("answer"): check_report(step) for step in steps if step["kind"] == "check"}
    attempts = []
    for step in steps:
        answer = step.get("answer")
        if answer is not None and step["kind"] in ("agent", "program"):
            who = "A program that was run gave" if step["kind"] == "program" else "Reasoning alone gave"
            shown = shorten(answer) if tight else shorten(answer, _ANSWER_LENGTH)
            attempts.append(f"{who}:\n{shown}\n{checks.get(answer, '')}".strip())
        elif step["kind"] == "program" and step["text"]:
            attempts.append(f"A program failed: {shorten(step['text'].strip().splitlines()[-1])}")
    if not attempts:
        return ""
    heading = "Earlier attempts at the question below did not settle it. Your experts have seen none of this."
    return paragraphs(heading, *dict.fromkeys(attempts))
