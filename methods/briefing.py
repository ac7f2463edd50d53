"""What the conductor is told of the attempts that came before it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..state.result import Step
from .code import computes, is_composition
from .context import paragraphs, shorten
from .feedback import check_report
from .reasoning.table import METHODS

_ANSWER_LENGTH = 6000
_HEADING = "Earlier attempts at the question below did not settle it. Your experts have seen none of this."


class Briefing(NamedTuple):
    text: str = ""
    open_ended: bool = False
    """The attempts suggest that there is something to write, and nothing to compute."""


def prose_turns(steps: Sequence[Step]) -> list[Step]:
    turns = (step for step in steps if step["kind"] == "agent")
    return [turn for turn in turns if not METHODS[turn.get("method", "")].runs_program]


def is_open_ended(steps: Sequence[Step]) -> bool:
    """Whether the reasoning gave code or a text, or the last program ran and only stated its answer."""
    if any(is_composition(turn["text"], turn.get("answer")) for turn in prose_turns(steps)):
        return True
    runs = [step for step in steps if step["kind"] == "program"]
    return any(not ran["text"] and not computes(ran) for ran in runs[-1:])


def brief(steps: Sequence[Step], tight: bool) -> Briefing:
    open_ended = is_open_ended(steps)
    checks = {step.get("answer"): check_report(step) for step in steps if step["kind"] == "check"}

    def attempt(who: str, said: str) -> str:
        return f"{who}:\n{shorten(said) if tight else shorten(said, _ANSWER_LENGTH)}\n{checks.get(said, '')}"

    attempts = []
    for turn in (step for step in steps if step["kind"] == "agent" and "answer" in step):
        if answer := turn.get("answer"):
            attempts.append(attempt("Reasoning alone gave", answer))
        elif open_ended:
            attempts.append(attempt("A draft", turn["text"]))
    for ran in (step for step in steps if step["kind"] == "program"):
        answer = ran.get("answer")
        if not open_ended and ran["text"]:
            attempts.append(f"A program failed: {shorten(ran['text'].strip().splitlines()[-1])}")
        elif answer and not open_ended:
            attempts.append(attempt("A program that was run gave", answer))
        elif answer and not computes(ran):
            attempts.append(attempt("Another attempt gave", answer))
    text = paragraphs(_HEADING, *dict.fromkeys(one.strip() for one in attempts)) if attempts else ""
    return Briefing(text, open_ended)
