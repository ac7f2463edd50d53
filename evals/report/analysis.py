"""Breaks a strategy's results down: by status, by round, by method and by expert."""

from collections import Counter
from dataclasses import dataclass

from ...answers.evidence.meanings import MEANINGS
from .outcomes import Accuracy, Entrant, ProblemKey, Section
from .wording import percent


@dataclass(frozen=True)
class StatusResult:
    status: str
    meaning: str
    accuracies: dict[str, Accuracy]
    """Of each strategy's answers that have this status."""

    @property
    def is_measured(self) -> bool:
        """With no answer a problem is wrong by rule, so there is nothing to estimate."""
        return self.status != "unanswered"

    def risk(self, label: str) -> str:
        """The share of such answers that may be wrong, by the interval."""
        if not self.is_measured:
            return "all"
        low, high = self.accuracies[label].interval
        return f"up to {percent(1 - low)}" if high == 1 else f"{percent(1 - high)} to {percent(1 - low)}"


def by_status(section: Section) -> list[StatusResult]:
    results = []
    for status, meaning in MEANINGS.items():
        accuracies = {
            entrant.label: Accuracy.of(marks)
            for entrant in section.ranking
            if (marks := [each.correct for each in entrant.outcomes.values() if each.status == status])
        }
        if accuracies:
            results.append(StatusResult(status, meaning, accuracies))
    return results


def by_round(entrant: Entrant) -> list[Accuracy]:
    """The accuracy had the debate ended after each round. One that a limit ended keeps its last verdict."""
    histories = [each.correct_by_round or (each.correct,) for each in entrant.outcomes.values()]
    rounds = max((len(each.correct_by_round) for each in entrant.outcomes.values()), default=0)
    return [
        Accuracy.of([marks[min(index, len(marks) - 1)] for marks in histories]) for index in range(rounds)
    ]


def debates(section: Section) -> list[Entrant]:
    return [
        entrant
        for entrant in section.ranking
        if any(outcome.correct_by_round for outcome in entrant.outcomes.values())
    ]


def by_method_count(section: Section) -> dict[int, dict[str, Accuracy]]:
    """The accuracy of each debate, under the number of different methods in it."""
    counts: dict[int, dict[str, Accuracy]] = {}
    for entrant in debates(section):
        count = max(len(outcome.methods) for outcome in entrant.outcomes.values())
        counts.setdefault(count, {})[entrant.label] = entrant.accuracy
    return dict(sorted(counts.items()))


@dataclass(frozen=True)
class MentalSet:
    """The problems that a debate of one method gets wrong in every round, and another method solves."""

    label: str
    always_wrong: int
    problems: int
    solved_by: dict[str, int]


def mental_sets(section: Section) -> list[MentalSet]:
    every = sorted(debates(section), key=lambda entrant: entrant.label)
    methods = {each.label: frozenset().union(*(o.methods for o in each.outcomes.values())) for each in every}
    single = [entrant for entrant in every if len(methods[entrant.label]) == 1]
    if len({methods[entrant.label] for entrant in single}) < 2:
        return []
    shared = set.intersection(*(set(entrant.outcomes) for entrant in single))
    solved = {entrant.label: _ever_right(entrant) & shared for entrant in every}
    sets = []
    for entrant in single:
        wrong = shared - solved[entrant.label]
        others = [other for other in single if methods[other.label] != methods[entrant.label]]
        stuck = wrong & set().union(*(solved[other.label] for other in others))
        solved_by = {label: len(stuck & problems) for label, problems in solved.items()}
        sets.append(MentalSet(entrant.label, len(wrong), len(stuck), solved_by))
    return sets


def _ever_right(entrant: Entrant) -> set[ProblemKey]:
    return {key for key, outcome in entrant.outcomes.items() if any(outcome.correct_by_round)}


def experts(section: Section) -> dict[str, Counter[str]]:
    """How often each expert was consulted, for each strategy that consulted any."""
    return {
        entrant.label: consulted
        for entrant in section.ranking
        if (consulted := Counter(name for outcome in entrant.outcomes.values() for name in outcome.experts))
    }
