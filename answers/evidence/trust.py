"""What the user is told beside an answer: how far to trust it, and why. These are pure functions."""

import re
from collections.abc import Mapping

from ...state.attachment import Attachment
from ...state.result import Status
from ...state.steps import Doubt, Review, Source
from ..values.spelling import adds_a_caveat
from .candidates import Vote
from .explanation import helping_programs
from .record import Evidence, since_last_plan
from .sources import distinct
from .wording import brief, stems_in

MOST_REJECTIONS = 3
REPEATED_WORDING = 0.5
"""A remark whose figures were all told repeats another attempt's if this share of its words is there."""
FIGURES_OF_A_FINDING = 3
"""With so many figures that were all told, it repeats whatever its words."""

_FIGURE = re.compile(r"\d(?:[\d.,]*\d)?")


def status(answer: str | None, evidence: Evidence) -> Status:
    if answer is None:
        return "unanswered"
    if (chosen := evidence.candidate(answer)) is None:
        return "unknown" if answer in evidence.cannot_tell else "answered"
    if doubts(answer, evidence):
        return "disputed"
    if chosen.passed:
        return "verified"
    return "agreed" if chosen.opinions > 1 or chosen.is_borne_out else "answered"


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
    steps, votes = evidence.steps, votes_behind(answer, evidence)
    authors = [*(step for step in steps if step["kind"] == "note"), *(vote.step for vote in votes)]
    authors += (step for step in steps if step["kind"] == "witness")
    authors += _reviews(answer, evidence)
    if evidence.form.voted_on:  # A writer has already worked a program's remarks into the text.
        authors += helping_programs(steps)
    if answer in evidence.cannot_tell:
        authors += (step for step in evidence.voting if "cannot_tell" in step)
    said = [step.get("remarks", []) for step in authors]
    if answer and evidence.form.is_short:
        fuller = (
            vote.answer for vote in votes if vote.answer != answer and adds_a_caveat(vote.answer, answer)
        )
        said += ([brief(one, 500)] for one in fuller if not _repeats(one, answer))
    if answer not in evidence.cannot_tell:
        said += ([f"An attempt could not tell: {brief(one, 500)}"] for one in evidence.cannot_tell[:1])
    kept: list[str] = []
    for own in said:
        told = " ".join(kept)
        kept += [one for one in own if one not in (*kept, answer) and not _repeats(one, told)]
    return kept


def sources(answer: str | None, evidence: Evidence, files: Mapping[str, Attachment]) -> list[Source]:
    unknown = [step for step in evidence.voting if step.get("cannot_tell", False) == answer]
    # Unlike the author's own quotes, an examiner's say which passage each supports.
    examined = [review for review in _reviews(answer, evidence) if review.get("sources")]
    steps = unknown or examined or [vote.step for vote in votes_behind(answer, evidence)]
    quoted = distinct([source for step in steps for source in step.get("sources", ())])
    if (chosen := evidence.candidate(answer)) is None:
        return quoted
    own = [name for step in steps for name in step.get("worked_out", ())]
    return evidence.form.sources(chosen, quoted, own, files)


def votes_behind(answer: str | None, evidence: Evidence) -> tuple[Vote, ...]:
    """For a value that was merged from others' fields, those of the attempt that came closest."""
    if (chosen := evidence.candidate(answer)) is None:
        return ()
    return chosen.support or next(one.support for one in evidence.candidates if one.support)


def _reviews(answer: str | None, evidence: Evidence) -> list[Review]:
    return chosen.standing_reviews if (chosen := evidence.candidate(answer)) else []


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


def _repeats(remark: str, told: str) -> bool:
    """Attempts that noticed the same thing give the same figures. In doubt, the user reads it twice."""
    figures, words = set(_FIGURE.findall(remark)), set(stems_in(remark))
    if not figures or not figures <= set(_FIGURE.findall(told)):
        return False
    shared = len(words & set(stems_in(told)))
    return shared >= REPEATED_WORDING * len(words) or len(figures) >= FIGURES_OF_A_FINDING
