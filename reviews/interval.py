"""How much of a table is right, as a 95% interval that holds whenever the reader stops.

Each row has a random place, and the audit reads rows in the order of their places. So each row that it
reaches is a fair draw from the rows that had not been read by then. A row that is added later takes its
place among the others, and the audit goes back for it.

For each number of wrong rows that the unread rows might hold, we bet on every draw at the odds which that
number implies. At the true odds the bets are fair, and by Ville's inequality the chance that they ever
multiply the stake by 1/risk is at most that risk. Numbers against which they did are ruled out.
"""

import hashlib
from bisect import bisect_left, insort
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np


class Reading(NamedTuple):
    """A person's verdict on a row."""

    wrong: bool
    # How far the audit had come by then. A row whose place lay deeper was picked, and not drawn.
    depth: float


class Bets(NamedTuple):
    """Bets that fewer rows are wrong than is supposed, or that more are."""

    risk: float
    # Each bet multiplies the supposed odds of a wrong row by a factor, and has a share of the stake.
    shares: dict[float, float]


# Any shares are valid. These give narrow intervals after 50 to 1,000 draws from tables that are 85 to 99%
# right. The mildest bets keep a longer audit narrowing.
ON_FEWER = Bets(0.035, {0.1: 0.3, 0.35: 0.4, 0.6: 0.25, 0.8: 0.04, 0.92: 0.01})
ON_MORE = Bets(0.015, {5.0: 0.2, 2.5: 0.45, 1.6: 0.3, 1.25: 0.04, 1.08: 0.01})


@dataclass(frozen=True)
class Draws:
    """The rows that the audit has reached, in order."""

    wrong: np.ndarray
    unanswered: np.ndarray
    # How many rows each was drawn from.
    pool: np.ndarray
    # How many wrong rows had not yet been picked when each was drawn, of all that have been found by now.
    found: np.ndarray

    def chances(self, wrong: np.ndarray, wrong_unread: int) -> np.ndarray:
        """The chance that each draw had of being wrong, if so many of the unread rows are."""
        drawn_before = np.cumsum(wrong) - wrong
        return np.clip((self.found + wrong_unread - drawn_before) / self.pool, 0, 1)

    def rule_out(self, wrong_unread: int, bets: Bets, wrong: np.ndarray) -> bool:
        factors, shares = np.array(list(bets.shares.items())).T[:, :, None]
        gains = wrong * np.log(factors) - np.log1p(self.chances(wrong, wrong_unread) * (factors - 1))
        # Capped, because a long run of wins would overflow.
        wealth = (shares * np.exp(np.minimum(gains.cumsum(axis=1), 100))).sum(axis=0)
        return bool((wealth >= 1 / bets.risk).any())

    def bounds(self, unread: int) -> tuple[int, int]:
        """The fewest and the most wrong rows that the unread rows can hold."""
        counts = range(unread + 1)
        # A draw that is still unanswered goes against each bet, so skipping a hard row gains nothing.
        at_worst = self.wrong | self.unanswered
        fewest = bisect_left(counts, True, key=lambda count: not self.rule_out(count, ON_MORE, self.wrong))
        most = bisect_left(counts, True, key=lambda count: self.rule_out(count, ON_FEWER, at_worst)) - 1
        # After very odd luck, early and late draws can rule out everything between them.
        fewest, most = sorted((min(fewest, unread), max(most, 0)))
        return fewest, most

    def estimate(self) -> float:
        """The number of wrong unread rows at which the draws went as expected."""
        answered = ~self.unanswered
        if not answered.any():
            return 0
        surplus = (self.wrong - self.chances(self.wrong, 0))[answered].sum()
        return float(surplus / (1 / self.pool[answered]).sum())


@dataclass(frozen=True)
class Accuracy:
    """Bounds on the share of rows that are right as they now stand. A row that was read counts as right."""

    low: float
    high: float
    # The random rows that the bounds rest on.
    audited: int
    rows: int
    unread: int
    still_wrong: int
    # The rows with no verdict that come before a random row which has one. They lower `low`.
    passed_over: int
    # The bounds after so many more random rows, if those are wrong as often as the draws so far.
    after: Callable[[int], tuple[float, float]] = field(repr=False, compare=False)


class Audit:
    """A table's rows in a random order that the seed fixes."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._places: dict[str, float] = {}
        self._by_place: list[str] = []
        # Rows are given their places only when those are needed, so that a large table opens at once.
        self._unplaced: set[str] = set()

    def add(self, ids: Iterable[str]) -> None:
        self._unplaced.update(id for id in ids if id not in self._places)

    def place(self, id: str) -> float:
        """A number above 0 and up to 1, which depends on no other row."""
        digest = hashlib.blake2b(f"{self._seed} {id}".encode(errors="surrogatepass"), digest_size=8).digest()
        return (int.from_bytes(digest) + 1) / 2**64

    def draw(self, count: int, reviewed: Container[str]) -> list[str]:
        """The next random rows. One that was drawn before and has no verdict comes again."""
        return list(islice((id for id in self._in_order() if id not in reviewed), count))

    def accuracy(self, readings: Mapping[str, Reading], depth: float, still_wrong: int = 0) -> Accuracy:
        """`depth` is the greatest place that was drawn. `still_wrong` of the readings were not put right."""
        rows = len(self._in_order())
        readings = {id: reading for id, reading in readings.items() if id in self._places}
        unread = rows - len(readings)
        draws = self._draws(readings, depth)
        fewest, most = draws.bounds(unread) if unread else (0, 0)
        right = rows - still_wrong
        low, high = ((right - most) / rows, (right - fewest) / rows) if rows else (0.0, 1.0)

        def after(more: int) -> tuple[float, float]:
            coming = self.draw(more, readings)
            if not coming:
                return low, high
            deeper = max(depth, self._places[coming[-1]])
            rate = min(max(draws.estimate(), fewest), most) / unread
            imagined = {
                id: Reading(round((count + 1) * rate) > round(count * rate), deeper)
                for count, id in enumerate(coming)
            }
            then = self.accuracy(readings | imagined, deeper, still_wrong)
            return then.low, then.high

        audited = int((~draws.unanswered).sum())
        return Accuracy(low, high, audited, rows, unread, still_wrong, self._passed_over(readings), after)

    def _passed_over(self, readings: Mapping[str, Reading]) -> int:
        drawn = (self._places[id] for id, reading in readings.items() if self._places[id] <= reading.depth)
        end = bisect_left(self._by_place, max(drawn, default=0), key=self._places.__getitem__)
        return sum(id not in readings for id in self._by_place[:end])

    def _in_order(self) -> list[str]:
        self._places.update((id, self.place(id)) for id in self._unplaced)
        if len(self._unplaced) < 1000:
            for id in self._unplaced:
                insort(self._by_place, id, key=self._places.__getitem__)
        else:
            self._by_place = sorted(self._places, key=self._places.__getitem__)
        self._unplaced.clear()
        return self._by_place

    def _draws(self, readings: Mapping[str, Reading], depth: float) -> Draws:
        picked = {id: reading for id, reading in readings.items() if reading.depth < self._places[id]}
        drawn: list[str] = []
        gaps = 0
        for id in self._by_place:
            # So many unanswered draws leave nothing to learn from the later ones. Stopping only saves time.
            if self._places[id] > depth or gaps > 10 + len(drawn) / 4:
                break
            if id not in picked:
                drawn.append(id)
                gaps += id not in readings

        places = [self._places[id] for id in drawn]
        picked_before = np.searchsorted(sorted(one.depth for one in picked.values()), places)
        wrong_before = np.searchsorted(sorted(one.depth for one in picked.values() if one.wrong), places)
        return Draws(
            wrong=np.array([id in readings and readings[id].wrong for id in drawn], dtype=bool),
            unanswered=np.array([id not in readings for id in drawn], dtype=bool),
            pool=len(self._places) - np.arange(len(drawn)) - picked_before,
            found=sum(reading.wrong for reading in readings.values()) - wrong_before,
        )
