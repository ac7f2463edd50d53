"""A folder's samples, without their texts: all that the report's figures are made from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import NamedTuple

from ...state.result import Usage, add_usage, no_usage, total_tokens
from .statistics import wilson_interval

ProblemKey = tuple[str, str]
"""A task and an id."""


class FieldMark(NamedTuple):
    name: str
    correct: bool
    disputed: bool


@dataclass(frozen=True, slots=True)
class SampleOutcome:
    version: int
    correct: bool
    credit: float | None
    status: str
    usage: Usage
    grader_usage: Usage
    correct_by_round: tuple[bool, ...]
    methods: frozenset[str]
    """Those of a debate's agents."""
    experts: tuple[str, ...]
    models: frozenset[str]
    fields: tuple[FieldMark, ...]
    choice: tuple[str, str | None] | None
    """With choices, the right one and the given one."""


@dataclass(frozen=True)
class Accuracy:
    right: int
    count: int

    @classmethod
    def of(cls, marks: list[bool]) -> "Accuracy":
        return cls(sum(marks), len(marks))

    @property
    def wrong(self) -> int:
        return self.count - self.right

    @property
    def share(self) -> float:
        return self.right / self.count if self.count else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.right, self.count)


@dataclass
class Entrant:
    """One strategy's results in one section of the report."""

    label: str
    outcomes: dict[ProblemKey, SampleOutcome] = field(default_factory=dict)
    failures: int = 0

    @cached_property
    def accuracy(self) -> Accuracy:
        return Accuracy.of([outcome.correct for outcome in self.outcomes.values()])

    @property
    def credit(self) -> float | None:
        """The mean mark, where a grader gave partial ones."""
        outcomes = self.outcomes.values()
        if all(outcome.credit is None for outcome in outcomes):
            return None
        return self._mean(sum(each.correct if each.credit is None else each.credit for each in outcomes))

    @cached_property
    def usage(self) -> Usage:
        return total_usage(outcome.usage for outcome in self.outcomes.values())

    @property
    def calls(self) -> float:
        return self._mean(self.usage["calls"])

    @property
    def tokens(self) -> float:
        return self._mean(total_tokens(self.usage))

    @property
    def cost(self) -> float | None:
        return None if (cost := self.usage["cost"]) is None else self._mean(cost)

    def _mean(self, total: float) -> float:
        return total / max(len(self.outcomes), 1)


@dataclass
class Section:
    """One task, or all of them. Runs with checks never share a section with runs without."""

    task: str | None
    checked: bool
    entrants: dict[str, Entrant] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return (self.task or "All tasks") + (", with checks" if self.checked else "")

    @cached_property
    def contenders(self) -> list[Entrant]:
        """Those that can be compared, each with only the problems that they all finished. The best is first.

        One is left out if the shared problems would then be under half of what the furthest has finished.
        """
        furthest_first = sorted(self.entrants.values(), key=lambda each: (-len(each.outcomes), each.label))
        shared, kept = set(furthest_first[0].outcomes), []
        for entrant in furthest_first:
            common = shared & entrant.outcomes.keys()
            if common and 2 * len(common) >= len(furthest_first[0].outcomes):
                shared = common
                kept.append(entrant)
        on_shared = (Entrant(each.label, {key: each.outcomes[key] for key in shared}) for each in kept)
        return sorted(on_shared, key=_merit)

    @cached_property
    def ranking(self) -> list[Entrant]:
        """The contenders, with all their problems, and then the rest."""
        ahead = {each.label: self.entrants[each.label] for each in self.contenders}
        rest = (each for each in self.entrants.values() if each.label not in ahead)
        return [*ahead.values(), *sorted(rest, key=_merit)]

    @cached_property
    def ranks(self) -> dict[str, int]:
        return {entrant.label: rank for rank, entrant in enumerate(self.ranking, 1)}

    def entrant(self, label: str) -> Entrant:
        return self.entrants.setdefault(label, Entrant(label))


def total_usage(usages: Iterable[Usage]) -> Usage:
    return reduce(add_usage, usages, no_usage())


def _merit(entrant: Entrant) -> tuple[bool, float, float, str]:
    """The most accurate first; among equals, the one with the fewest tokens."""
    return not entrant.outcomes, -entrant.accuracy.share, entrant.tokens, entrant.label
