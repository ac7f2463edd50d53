"""The report's comparisons."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from typing import get_args

from ...state.result import Status
from .outcomes import Accuracy, Entrant, ProblemKey, Section
from .statistics import SIGNIFICANCE, paired_p_value

STATUSES: tuple[str, ...] = get_args(Status)
FEWEST_SHARED = 10
"""On fewer problems than this, no strategy is called the best."""


@dataclass(frozen=True)
class Difference:
    """One strategy against another, on the problems that both finished."""

    first: str
    second: str
    shared: int
    wins: int
    losses: int

    @property
    def points(self) -> float:
        return 100 * (self.wins - self.losses) / self.shared

    @property
    def p_value(self) -> float:
        return paired_p_value(self.wins, self.losses)

    @property
    def within_noise(self) -> bool:
        return self.p_value >= SIGNIFICANCE


def difference(first: Entrant, second: Entrant) -> Difference | None:
    shared = first.outcomes.keys() & second.outcomes.keys()
    pairs = Counter((first.outcomes[key].correct, second.outcomes[key].correct) for key in shared)
    if not shared:
        return None
    return Difference(first.label, second.label, len(shared), pairs[True, False], pairs[False, True])


def differences(section: Section) -> dict[tuple[str, str], Difference]:
    gaps = (difference(*pair) for pair in combinations(section.ranking, 2))
    return {(gap.first, gap.second): gap for gap in gaps if gap}


def best_buy(section: Section) -> Entrant:
    """The cheapest contender, of those that the leader is not clearly ahead of."""
    leader, *others = section.contenders
    close = [other for other in others if (gap := difference(leader, other)) and gap.within_noise]
    in_dollars = priced(section)
    return min([leader, *close], key=lambda entrant: (entrant.cost if in_dollars else 0, entrant.tokens))


def priced(section: Section) -> bool:
    """Whether strategies can be compared by cost. If not, tokens stand in for it."""
    return all(entrant.cost is not None for entrant in section.ranking)


def by_status(entrant: Entrant) -> dict[str, Accuracy]:
    outcomes = entrant.outcomes.values()
    return {
        status: Accuracy.of([each.correct for each in outcomes if each.status == status])
        for status in STATUSES
    }


def statuses_among(entrants: list[Entrant]) -> list[str]:
    seen = {outcome.status for entrant in entrants for outcome in entrant.outcomes.values()}
    return [status for status in STATUSES if status in seen]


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


def experts(entrant: Entrant) -> Counter[str]:
    return Counter(name for outcome in entrant.outcomes.values() for name in outcome.experts)
