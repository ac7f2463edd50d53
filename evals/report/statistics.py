"""How far an accuracy, and a lead of one strategy over another, can be trusted."""

from math import exp, lgamma, log, sqrt
from statistics import NormalDist

SIGNIFICANCE = 0.05
_Z = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)


def wilson_interval(right: int, count: int) -> tuple[float, float]:
    """The 95% interval of an accuracy. It stays sound near 0 and 1, and for few problems."""
    if count == 0:
        return 0.0, 1.0
    middle = right + _Z**2 / 2
    margin = _Z * sqrt(right * (count - right) / count + _Z**2 / 4)
    low, high = ((middle + sign * margin) / (count + _Z**2) for sign in (-1, 1))
    return 0.0 if right == 0 else low, 1.0 if right == count else high


def paired_p_value(wins: int, losses: int) -> float:
    """McNemar's exact test: the chance of a split so uneven, if two strategies were equally good."""
    count = wins + losses
    log_scale = lgamma(count + 1) - count * log(2)
    tail = sum(exp(log_scale - lgamma(k + 1) - lgamma(count - k + 1)) for k in range(min(wins, losses) + 1))
    return min(1.0, 2 * tail)


def holm_adjusted(p_values: list[float]) -> list[float]:
    """Holm's correction. The chance that noise puts any of these under a level is at most that level."""
    adjusted, highest = list(p_values), 0.0
    for passed, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - passed) * p_values[place]))
        adjusted[place] = highest
    return adjusted


def largest_gap(wins: int, losses: int, count: int, comparisons: int) -> float:
    """The largest true gap between two accuracies, either way, that these results leave plausible.

    It is the far end of Bonett and Price's interval for paired shares, widened so that the intervals of all
    the comparisons hold together at 95%.
    """
    z = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2 / comparisons)
    won, lost = (wins + 1) / (count + 2), (losses + 1) / (count + 2)
    return min(1.0, abs(won - lost) + z * sqrt((won + lost - (won - lost) ** 2) / (count + 2)))
