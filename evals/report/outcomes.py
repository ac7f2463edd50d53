"""A folder's samples, without their texts: all that the report's figures are made from."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path

from ...state.errors import InputError
from ...state.result import Usage, add_usage, no_usage, total_tokens
from ..log import SAMPLES, SETBACKS, Entry, Key, key_of, read_log
from ..statistics import wilson_interval

ProblemKey = tuple[str, str]
"""A task and an id."""


@dataclass(frozen=True, slots=True)
class Outcome:
    correct: bool
    credit: float | None
    status: str
    usage: Usage
    grader_usage: Usage | None
    correct_by_round: tuple[bool, ...]
    methods: frozenset[str]
    """Those of a debate's agents."""
    experts: tuple[str, ...]


@dataclass(frozen=True)
class Accuracy:
    right: int
    count: int

    @classmethod
    def of(cls, marks: list[bool]) -> "Accuracy":
        return cls(sum(marks), len(marks))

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
    outcomes: dict[ProblemKey, Outcome] = field(default_factory=dict)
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
        return reduce(add_usage, (outcome.usage for outcome in self.outcomes.values()), no_usage())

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

    @property
    def ranking(self) -> list[Entrant]:
        """The most accurate first; among equals, the cheapest."""
        return sorted(
            self.entrants.values(),
            key=lambda each: (not each.outcomes, -each.accuracy.share, each.tokens, each.label),
        )

    @property
    def ranks(self) -> dict[str, int]:
        return {entrant.label: rank for rank, entrant in enumerate(self.ranking, 1)}

    def entrant(self, label: str) -> Entrant:
        return self.entrants.setdefault(label, Entrant(label))


@dataclass
class Results:
    sections: list[Section]
    errors: Counter[str]
    """Why the samples that are still missing failed."""
    samples: int
    usage: Usage
    grader_usage: Usage
    lost_usage: Usage
    """Of attempts that failed or were cut short."""


def read_results(folder: Path) -> Results:
    outcomes = {key_of(sample): _outcome(sample, folder) for _, sample in read_log(folder / SAMPLES)}
    errors: dict[Key, str] = {}
    lost = no_usage()
    for _, setback in read_log(folder / SETBACKS):
        lost = add_usage(lost, setback["usage"])
        if "error" in setback and key_of(setback) not in outcomes:
            errors[key_of(setback)] = setback["error"]
    if not outcomes and not errors:
        raise InputError(
            f"There are no samples in {folder / SAMPLES}. Give a folder that ripieno eval wrote."
        )

    sections: dict[tuple[bool, str], Section] = {}
    for key in (*outcomes, *errors):
        task, id, label, checked = key
        entrant = sections.setdefault((checked, task), Section(task, checked)).entrant(label)
        if key in outcomes:
            entrant.outcomes[task, id] = outcomes[key]
        else:
            entrant.failures += 1
    ordered: list[Section] = []
    for checked in (False, True):
        tasks = [section for section in sections.values() if section.checked == checked]
        ordered += [*_all_tasks(tasks), *tasks]
    return Results(
        sections=ordered,
        errors=Counter(errors.values()),
        samples=len(outcomes),
        usage=reduce(add_usage, (each.usage for each in outcomes.values()), no_usage()),
        grader_usage=reduce(
            add_usage, (each.grader_usage or no_usage() for each in outcomes.values()), no_usage()
        ),
        lost_usage=lost,
    )


def _all_tasks(sections: list[Section]) -> list[Section]:
    """Pools the strategies that ran on every task. One that skipped a hard task would look too good."""
    if len(sections) < 2:
        return []
    pooled = Section(None, sections[0].checked)
    for label in sections[0].entrants:
        if all(label in section.entrants for section in sections):
            for section in sections:
                pooled.entrant(label).outcomes |= section.entrants[label].outcomes
                pooled.entrant(label).failures += section.entrants[label].failures
    return [pooled] if pooled.entrants else []


def _outcome(sample: Entry, folder: Path) -> Outcome:
    if not {"correct", "status", "steps"} <= sample.keys():
        raise InputError(
            f"{folder / SAMPLES} has samples with no score. Give a folder that ripieno eval wrote."
        )
    steps = sample["steps"]
    return Outcome(
        correct=bool(sample["correct"]),
        credit=sample.get("credit"),
        status=sample["status"],
        usage=sample["usage"],
        grader_usage=sample.get("grader_usage"),
        correct_by_round=tuple(sample.get("correct_by_round", ())),
        methods=frozenset(step["method"] for step in steps if step["kind"] == "agent" and "method" in step),
        experts=tuple(step["speaker"] for step in steps if step["kind"] == "expert"),
    )
