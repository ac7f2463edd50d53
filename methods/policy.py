"""What `auto` does next. It is a pure function, so that recorded answers can be replayed through it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from ..answers.evidence.candidates import Candidate
from ..answers.values.parsing import is_yes_or_no

# Fitted on recorded answers of GPT-4 and GPT-3.5: see benchmarks/policy.py.
LEAD = 2
"""An answer is settled once it is this many votes ahead of every other."""
MOST_ATTEMPTS = 10
ATTEMPTS_BEFORE_A_STRONGER_MODEL = 4
FRUITLESS_ATTEMPTS = 4
"""After this many without one acceptable answer, more of the same seldom help."""


@dataclass(frozen=True)
class Progress:
    attempts: int
    """How many were made, including those that gave no answer."""
    calls_left: int
    escalated: bool = False
    has_judge_model: bool = False
    voted_on: bool = True
    """False for a text or code, where the first acceptable one is the answer."""

    @property
    def most_attempts(self) -> int:
        return ATTEMPTS_BEFORE_A_STRONGER_MODEL if self.has_judge_model else MOST_ATTEMPTS


@dataclass(frozen=True)
class Accept:
    candidate: Candidate
    reason: str
    settled: bool = True
    """False where it only leads, and nothing is left to settle the question with."""


@dataclass(frozen=True)
class Sample:
    count: int


@dataclass(frozen=True)
class Escalate:
    pass


@dataclass(frozen=True)
class GiveUp:
    pass


def decide(candidates: Sequence[Candidate], progress: Progress) -> Accept | Sample | Escalate | GiveUp:
    acceptable = [candidate for candidate in candidates if candidate.passed is not False]
    if acceptable and acceptable[0].field_lead is not None:
        return _decide_by_field(acceptable, acceptable[0].field_lead, progress)
    ranked = sorted(acceptable, key=lambda one: (one.ruled, one.weight, _wins_a_tie(one)), reverse=True)
    first, second, *_ = [*(candidate.weight for candidate in ranked), 0, 0]
    if ranked and (reason := _settles(ranked[0], first - second, progress)):
        return Accept(ranked[0], reason)

    if progress.calls_left and not progress.escalated:
        left = (progress.most_attempts if ranked else FRUITLESS_ATTEMPTS) - progress.attempts
        # Fewer attempts than this can't build the lead, even if all agree, so they are made at once.
        needed = ceil(LEAD - (first - second)) if progress.voted_on else 1
        return Sample(min(needed, progress.calls_left)) if needed <= left else Escalate()

    if ranked:
        return Accept(
            ranked[0], f"Nothing settled it. This answer leads {first:g} to {second:g}.", settled=False
        )
    return GiveUp()


def _decide_by_field(
    ranked: Sequence[Candidate], lead: float, progress: Progress
) -> Accept | Sample | Escalate:
    """Only a stronger model is asked to rule: a ruling replaces every field, the settled ones too."""
    best = next((one for one in ranked if one.ruled), ranked[0])
    if best.ruled or (best.passed and len(ranked) == 1):
        return Accept(best, "It passed the check." if best.passed else "The conductor gave it.")
    if lead >= LEAD:
        return Accept(best, "The votes settled each field.")
    if progress.calls_left and not progress.escalated:
        if (needed := ceil(LEAD - lead)) <= progress.most_attempts - progress.attempts:
            return Sample(min(needed, progress.calls_left))
        if progress.has_judge_model:
            return Escalate()
    return Accept(best, "Some fields stay open, and have their leading values.", settled=False)


def _wins_a_tie(candidate: Candidate) -> bool:
    """In the recordings a program wins most ties over a value, and the reasoning most over a yes or no."""
    return candidate.computed != is_yes_or_no(candidate.answer)


def _settles(leader: Candidate, lead: float, progress: Progress) -> str | None:
    if leader.passed:
        return "It passed the check."
    if leader.ruled:
        return "The conductor gave it."
    if not progress.voted_on:
        # A text that rests on a false quote is written once more.
        may_stand = leader.weight >= 1 or progress.attempts > 1 or not progress.calls_left
        return "It is a whole reply." if may_stand else None
    return f"It leads {leader.weight:g} to {leader.weight - lead:g}." if lead >= LEAD else None
