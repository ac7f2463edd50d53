"""Reads from a run's evidence the facts that an answer's confidence rests on, and each field's."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ...state.steps import Doubt
from ..structured.fields import enclosing, names_for
from .candidates import Vote
from .confidence import STATED, Opinion, confidence
from .record import Evidence

DEPENDENT = 0.5
"""The weight of a vote that is nobody's own opinion, and of saying that the answer can't be told."""
UNSURE = 0.6
"""The highest certainty of a field that its author named as unsure."""


class Rating(NamedTuple):
    whole: float | None
    by_field: dict[str, float]


def rate(answer: str | None, evidence: Evidence, doubts: Sequence[Doubt]) -> Rating:
    """An answer with fields is as sure as the weakest of them. It may block."""
    if answer is None or (chosen := evidence.candidate(answer)) is None:
        return Rating(None, {})
    # Of replies that are not voted on, another is only an earlier draft.
    others = (one for one in evidence.candidates if evidence.form.voted_on and one is not chosen)
    heard = [chosen, *(one for one in others if not (chosen.passed and one.passed is False))]
    votes = [{vote.seat: vote for vote in one.support}.values() for one in heard]
    unable = (Opinion(False, DEPENDENT),) * len(evidence.cannot_tell)
    held = Counter(doubt["about"] for doubt in doubts if doubt["kind"] != "rival")

    @cache
    def score(opinions: tuple[Opinion, ...], against: int) -> float | None:
        passed, is_borne_out = bool(chosen.passed), chosen.is_borne_out
        return confidence(opinions + unable, against, passed_check=passed, is_borne_out=is_borne_out)

    shared = [evidence.form.shared_fields(chosen, one) for one in heard]
    if not shared[0]:
        sides = zip(heard, votes, strict=True)
        opinions = tuple(_opinion(vote, one is chosen) for one, own in sides for vote in own)
        return Rating(score(opinions, held.total()), {})
    by_field = {}
    for name in dict.fromkeys(filter(None, [*(name for one in shared for name in one), *held])):
        sides = zip(shared, votes, strict=True)
        opinions = tuple(_on_field(vote, one.get(name, True), name) for one, own in sides for vote in own)
        if (figure := score(opinions, sum(held[path] for path in ("", *enclosing(name))))) is not None:
            by_field[name] = figure
    return Rating(min(by_field.values(), default=None), by_field)


def _opinion(vote: Vote, agrees: bool) -> Opinion:
    step = vote.step
    weight = step.get("weight", 1 if "opinion" in step else DEPENDENT)
    return Opinion(agrees, weight, step.get("certainty"), step.get("probabilities", {}).get("$"))


def _on_field(vote: Vote, agrees: bool, name: str) -> Opinion:
    certainty = vote.step.get("certainty")
    if unsure := vote.step.get("unsure"):
        # What lowered its certainty is then known to lie in these fields.
        stated = STATED.usual if certainty is None else certainty
        is_named = not names_for(name).isdisjoint(unsure)
        certainty = min(stated, UNSURE) if is_named else max(stated, STATED.usual)
    probability = vote.step.get("probabilities", {}).get(name)
    return _opinion(vote, agrees)._replace(certainty=certainty, probability=probability)
