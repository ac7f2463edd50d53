"""What the user is told beside an answer: how far to trust it, and why. These are pure functions."""

import re
from collections.abc import Iterable

from ...state.result import Status
from ...state.steps import Doubt, Source
from ..values.spelling import adds_a_caveat
from .candidates import Vote
from .explanation import helping_programs
from .record import Evidence, since_last_plan
from .sources import distinct
from .wording import brief

MOST_REJECTIONS = 3
REPEATED_WORDING = 0.7
"""A remark repeats another if this share of its words is in that one, and all its figures are."""


def status(answer: str | None, evidence: Evidence) -> Status:
    if answer is None:
        return "unanswered"
    if (chosen := evidence.candidate(answer)) is None:
        return "unknown" if answer in evidence.cannot_tell else "answered"
    if doubts(answer, evidence):
        return "disputed"
    if chosen.passed:
        return "verified"
    return "agreed" if chosen.opinions > 1 else "answered"


def doubts(answer: str | None, evidence: Evidence) -> list[Doubt]:
    """All that is held against the answer or, where there is none, against those that were tried."""
    if answer is None:
        return _rejections(evidence)
    if (chosen := evidence.candidate(answer)) is None:
        return []
    found = evidence.form.held_against(chosen, evidence.candidates)
    if chosen.passed:
        # The user's check outranks other attempts, but not the files.
        found = [doubt for doubt in found if doubt["about"] and doubt["kind"] != "rival"]
    return list({doubt["text"]: doubt for doubt in found}.values())


def remarks(answer: str | None, evidence: Evidence) -> list[str]:
    """What a plain call would have told the user beside the answer."""
    said = [remark for step in evidence.steps if step["kind"] == "note" for remark in step.get("remarks", ())]
    for vote in votes_behind(answer, evidence):
        said += vote.step.get("remarks", ())
        if evidence.form.is_short and answer and vote.answer != answer and adds_a_caveat(vote.answer, answer):
            said.append(brief(vote.answer, 500))
    if evidence.form.voted_on:  # A writer has already worked these into the text.
        said += (remark for ran in helping_programs(evidence.steps) for remark in ran.get("remarks", ()))
    if answer in evidence.cannot_tell:
        said += (one for step in evidence.voting if "cannot_tell" in step for one in step.get("remarks", ()))
    else:
        said += (f"An attempt could not tell: {brief(reason, 500)}" for reason in evidence.cannot_tell[:1])
    return _without_repeats(said)


def sources(answer: str | None, evidence: Evidence) -> list[Source]:
    unknown = [step for step in evidence.voting if step.get("cannot_tell", False) == answer]
    steps = unknown or [vote.step for vote in votes_behind(answer, evidence)]
    return distinct([source for step in steps for source in step.get("sources", ())])


def votes_behind(answer: str | None, evidence: Evidence) -> tuple[Vote, ...]:
    """For a value that was merged from others' fields, those of the attempt that came closest."""
    if (chosen := evidence.candidate(answer)) is None:
        return ()
    return chosen.support or next(one.support for one in evidence.candidates if one.support)


def _rejections(evidence: Evidence) -> list[Doubt]:
    steps = since_last_plan(evidence.steps)
    reasons = {
        step["answer"]: step["text"] for step in steps if step["kind"] == "check" and not step["passed"]
    }
    texts = [
        f"The check rejected {brief(one.answer, 1000)}: {brief(reasons[one.answer], 500)}"
        for one in evidence.candidates
        if one.answer in reasons
    ] or [
        f"An answer was not valid: {brief(step['invalid'], 500)}"
        for step in evidence.voting
        if "invalid" in step
    ]
    return [Doubt(kind="check", about="", text=text) for text in dict.fromkeys(texts)][:MOST_REJECTIONS]


def _without_repeats(said: Iterable[str]) -> list[str]:
    """Attempts that noticed the same thing put it in nearly the same words."""
    kept: dict[str, set[str]] = {}
    for remark in said:
        words = set(re.findall(r"\w+", remark.casefold()))
        new_words = (words - others for others in kept.values())
        if not any(
            len(new) <= (1 - REPEATED_WORDING) * len(words) and all(map(str.isalpha, new))
            for new in new_words
        ):
            kept[remark] = words
    return list(kept)
