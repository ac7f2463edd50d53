"""What the conductor is told of the attempts that came before it."""

from collections.abc import Sequence

from ..answers.evidence.candidates import Candidate
from ..answers.evidence.explanation import explain
from ..state.steps import Step
from .context import SHORTENED, paragraphs, shorten
from .feedback import check_report

_LENGTH = 3000
_HEADING = (
    "Independent attempts at the question below did not settle it. Any of them may be wrong, and your "
    "experts have seen none of this."
)


def brief(candidates: Sequence[Candidate], steps: Sequence[Step], short: bool) -> str:
    length = SHORTENED if short else _LENGTH
    checks = {step["answer"]: check_report(step) for step in steps if step["kind"] == "check"}
    parts = []
    for candidate in (one for one in candidates if one.support):
        who = f"{candidate.votes} by {' and '.join(candidate.methods)}"
        work = "" if short else f"<work>\n{shorten(explain(candidate, steps), length)}\n</work>"
        parts += [
            f"An answer ({who}):\n{shorten(candidate.answer, length)}",
            checks.get(candidate.answer),
            work,
        ]
    errors = (step["text"].strip() for step in steps if step["kind"] == "program" and step["text"])
    parts += dict.fromkeys(f"A program failed: {shorten(error.splitlines()[-1])}" for error in errors)
    return paragraphs(_HEADING, *parts) if parts else ""
