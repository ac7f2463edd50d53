"""An answer that was given, with the votes for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...state.steps import Attempt, ConductorTurn, Doubt, ProgramRun, Review, Reviewer, Reviewing
from ..structured.fields import FieldVote

CONDUCTOR = "conductor"
MERGED = "merged"

VotingStep = Attempt | ProgramRun | ConductorTurn


@dataclass(frozen=True)
class Vote:
    answer: str
    step: VotingStep

    @property
    def method(self) -> str:
        return self.step.get("method", CONDUCTOR)

    @property
    def seat(self) -> int | None:
        return self.step.get("seat")

    @property
    def computed(self) -> bool | None:
        """Whether a program worked it out or only stated it. None if no program gave it."""
        return self.step.get("computed")


@dataclass(frozen=True)
class Candidate:
    answer: str
    support: tuple[Vote, ...]
    """Empty for a value that was merged from others' fields."""
    passed: bool | None = None
    """None where there is no check."""
    by_field: FieldVote | None = None
    """Where answers to a schema differ, the vote among them."""
    reviews: tuple[Review, ...] = ()

    @property
    def votes(self) -> int:
        """An agent that holds to its answer through a debate has one vote."""
        return len({vote.seat for vote in self.support})

    @property
    def weight(self) -> float:
        return sum({vote.seat: vote.step.get("weight", 1) for vote in self.support}.values())

    @property
    def opinions(self) -> int:
        return len({vote.step.get("opinion") for vote in self.support} - {None})

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(vote.method for vote in self.support)) or [MERGED]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (vote.step.get("model") for vote in self.support))))

    def review(self, by: Reviewer) -> Reviewing:
        """Empty if there was none."""
        return next((one for one in self.reviews if one["by"] == by), Reviewing())

    @property
    def standing_reviews(self) -> list[Review]:
        """An arbiter's word takes the place of the failures that were put to them."""
        return [one for one in self.reviews if not ("failing" in one and self.review("arbiter"))]

    @property
    def is_borne_out(self) -> bool:
        """Whether it was examined or tested, and held each time. That it parses is no support."""
        return {one.get("supports") for one in self.standing_reviews if one["by"] != "lint"} == {True}

    @property
    def computed(self) -> bool:
        return any(vote.computed for vote in self.support)

    @property
    def ruled(self) -> bool:
        return any("ruling" in vote.step for vote in self.support)


def shared_doubts(votes: Sequence[Vote]) -> list[Doubt]:
    """The doubts about what every one of these votes is doubted on. A slip that only one made is left out."""
    doubts = [vote.step.get("doubts", []) for vote in votes]
    subjects = [{doubt["about"] for doubt in own} for own in doubts]
    return [doubt for own in doubts for doubt in own if all(doubt["about"] in other for other in subjects)]
