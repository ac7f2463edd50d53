"""A number from 0 to 1 to rank answers by, from plain facts about them. It is no probability.

Each kind of evidence adds to the log of the odds. benchmarks/confidence.py fits and measures the constants.
"""

from collections.abc import Sequence
from math import exp, log, log1p
from statistics import fmean
from typing import NamedTuple

ONE_VOTE = 1.6
"""The log-odds of an answer of which nothing else is known."""
AGREEMENT, DISSENT = 0.55, 1.7
"""For the log of the votes for it, and for that of one more than the votes against it."""
DOUBT = 3.0
"""For the log of one more than the doubts."""
CHECKED, BORNE_OUT = 2.0, 0.8
DIGITS = 3


class Scale(NamedTuple):
    """How a figure from 0 to 1 counts. Models crowd near 1, so what matters is the log of its odds."""

    usual: float
    """The figure that counts for as much as giving none."""
    margin: float
    """A figure that is nearer than this to 0 or 1 says no more."""
    weight: float

    def worth(self, figures: Sequence[float | None]) -> float:
        given = [self._log_odds(one) for one in figures if one is not None]
        return self.weight * (fmean(given) - self._log_odds(self.usual)) if given else 0.0

    def _log_odds(self, figure: float) -> float:
        return log(max(figure, self.margin) / max(1 - figure, self.margin))


STATED = Scale(usual=0.85, margin=0.005, weight=0.55)
TOKENS = Scale(usual=0.999, margin=1e-8, weight=0.15)


class Opinion(NamedTuple):
    """What one attempt makes of an answer, or of one field."""

    agrees: bool
    weight: float = 1.0
    certainty: float | None = None
    """Its own word on what it gave."""
    probability: float | None = None
    """Of the tokens of what it gave."""


def confidence(
    opinions: Sequence[Opinion], doubts: int = 0, *, passed_check: bool = False, is_borne_out: bool = False
) -> float | None:
    """None for one opinion with nothing said for or against it. A rival is an opinion, and no doubt."""
    backers = [one for one in opinions if one.agrees]
    certainties, probabilities = [one.certainty for one in backers], [one.probability for one in backers]
    has_figures = any(figure is not None for figure in (*certainties, *probabilities))
    if len(opinions) < 2 and not (has_figures or doubts or passed_check or is_borne_out):
        return None
    log_odds = (
        ONE_VOTE
        + AGREEMENT * log(max(sum(one.weight for one in backers), 0.5))
        - DISSENT * log1p(sum(one.weight for one in opinions if not one.agrees))
        + STATED.worth(certainties)
        + TOKENS.worth(probabilities)
        - DOUBT * log1p(doubts)
        + CHECKED * passed_check
        + BORNE_OUT * is_borne_out
    )
    return round(1 / (1 + exp(-log_odds)), DIGITS)
