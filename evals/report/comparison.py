"""Which leads of one strategy over another are beyond noise."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from .outcomes import Entrant, Section
from .statistics import SIGNIFICANCE, holm_adjusted, largest_gap, paired_p_value

FEWEST_SHARED = 10
"""On fewer problems than this, two strategies are not compared."""


@dataclass(frozen=True)
class Difference:
    """One strategy against another, on the problems that both finished."""

    shared: int
    wins: int
    losses: int
    p_value: float
    """Adjusted for the number of pairs in the section."""
    largest_points: float
    """The true gap could be as large as this."""

    @property
    def points(self) -> float:
        return 100 * (self.wins - self.losses) / self.shared

    @property
    def within_noise(self) -> bool:
        return self.p_value >= SIGNIFICANCE


Differences = dict[tuple[str, str], Difference]
"""By the labels of two strategies, the higher ranked first."""


def differences(section: Section) -> Differences:
    """Every pair counts as a comparison, since the results themselves chose which one is the leader."""
    pairs = {
        (first.label, second.label): marks
        for first, second in combinations(section.ranking, 2)
        if (marks := _paired_marks(first, second)).total() >= FEWEST_SHARED
    }
    counts = [(marks[True, False], marks[False, True], marks.total()) for marks in pairs.values()]
    p_values = holm_adjusted([paired_p_value(wins, losses) for wins, losses, _ in counts])
    return {
        labels: Difference(shared, wins, losses, p_value, 100 * largest_gap(wins, losses, shared, len(pairs)))
        for labels, (wins, losses, shared), p_value in zip(pairs, counts, p_values, strict=True)
    }


def _paired_marks(first: Entrant, second: Entrant) -> Counter[tuple[bool, bool]]:
    shared = first.outcomes.keys() & second.outcomes.keys()
    return Counter((first.outcomes[key].correct, second.outcomes[key].correct) for key in shared)
