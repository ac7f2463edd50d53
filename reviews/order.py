"""Which row is likeliest to be wrong: the least confident at first, and then by what verdicts teach.

A step's work is bounded, however long the table is. It takes in a few rows that it has not seen, and ranks
them with the last step's best and with a slice of the rest.
"""

import heapq
import zlib
from collections import deque
from collections.abc import Callable, Mapping
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .learning import Learner

# What stands in for a missing confidence. Any other status means a doubt.
BY_STATUS = {"verified": 0.97, "agreed": 0.9, "answered": 0.8, "unanswered": 0.0}
DOUBTED = 0.4
# The most rows that one step takes in. The first of them also show what is usual in this table.
STUDIED = 2000
# A step ranks the best rows again, and for each new verdict some of the others and some unseen ones.
SHORTLISTED, REVISITED, TAKEN_IN = 800, 200, 6


class Value(NamedTuple):
    """A label, a text or one field, as the model gave it."""

    path: str
    value: str
    rivals: tuple[str, ...] = ()
    confidence: float | None = None


class Profile(NamedTuple):
    """What the order knows of a row: the text that was asked about, and the model's values."""

    text: str
    values: tuple[Value, ...]


class Order:
    """`describe` is called late, and for a bounded number of rows at a time."""

    def __init__(self, describe: Callable[[str], Profile]) -> None:
        self._describe = describe
        self._confidence: dict[str, float] = {}
        self._verdicts: dict[str, Mapping[str, str]] = {}
        self._learner: Learner | None = None
        self._queue = _Queue()
        self._ranked: list[str] = []
        # What has changed since the last ranking.
        self._added: list[str] = []
        self._due: list[str] = []
        self._changes = 0

    def add(self, id: str, confidence: float | None, status: str) -> None:
        """Adding a row again replaces its answer."""
        self._confidence[id] = BY_STATUS.get(status, DOUBTED) if confidence is None else confidence
        self._added.append(id)
        if self._learner:
            self._learner.drop(id)

    def learn(self, id: str, corrections: Mapping[str, str]) -> None:
        """`corrections` has the right value for each path that was wrong."""
        if id in self._confidence and self._verdicts.get(id) != corrections:
            self._verdicts[id] = dict(corrections)
            self._changes += 1

    def forget(self, id: str) -> None:
        if self._verdicts.pop(id, None) is not None:
            self._due.append(id)
            self._changes += 1

    def next(self, count: int = 1) -> list[str]:
        """Rows with no verdict, the likeliest error first."""
        count = min(count, len(self._confidence) - len(self._verdicts))
        if not self._verdicts or count <= 0:
            return heapq.nsmallest(count, self._confidence, key=self._confidence.__getitem__)
        if self._changes or self._added or self._due or count > len(self._ranked):
            learner = self._take_in()
            self._ranked = learner.rank(self._rows_to_rank(count), self._verdicts)
            self._due, self._changes = [], 0
        return self._ranked[:count]

    def prepare(self) -> None:
        """Does now the seconds of work that the first verdict would bring."""
        if self._confidence and not self._learner:
            self._take_in()

    def _take_in(self) -> "Learner":
        """Makes some unseen rows due to be ranked, and gives a learner that knows the table."""
        self._queue.add({id: self._confidence[id] for id in self._added})
        allowed = min(STUDIED - len(self._due), TAKEN_IN * self._changes + len(self._added))
        self._due += self._queue.take_in(allowed)
        self._added = []
        # A running batch's first few rows say little of what is usual, so it is studied anew as it grows.
        if not self._learner or self._learner.studied < min(STUDIED, len(self._confidence)) / 1.5:
            # scikit-learn takes over a second to import.
            from .learning import Learner

            studied = list(dict.fromkeys(islice(chain(self._queue.seen, self._confidence), STUDIED)))
            self._learner = Learner(studied, self._describe, self._confidence)
        return self._learner

    def _rows_to_rank(self, count: int) -> list[str]:
        best = self._ranked[: max(SHORTLISTED, count)]
        others = self._queue.revisit(REVISITED * self._changes)
        rows = set(filter(self._is_unread, chain(self._due, best, others)))
        if len(rows) < count:
            rows.update(filter(self._is_unread, self._queue.seen))
        while len(rows) < count:
            rows.update(filter(self._is_unread, self._queue.take_in(count - len(rows))))
        return sorted(rows, key=self._queue.arrival.__getitem__)

    def _is_unread(self, id: str) -> bool:
        return id not in self._verdicts


class _Queue:
    """Rows wait by confidence and also in a fixed shuffle, since confident rows can be wrong too."""

    def __init__(self) -> None:
        self.seen: deque[str] = deque()
        # It breaks ties.
        self.arrival: dict[str, int] = {}
        self._is_seen: set[str] = set()
        self._waiting: set[str] = set()
        self._heaps: tuple[list[tuple[float, int, str]], ...] = ([], [])

    def add(self, confidences: Mapping[str, float]) -> None:
        doubtful, shuffled = self._heaps
        self._waiting.update(confidences)
        for id, confidence in confidences.items():
            arrival = self.arrival.setdefault(id, len(self.arrival))
            heapq.heappush(doubtful, (confidence, arrival, id))
            heapq.heappush(shuffled, (zlib.crc32(id.encode(errors="surrogatepass")), arrival, id))

    def take_in(self, count: int) -> list[str]:
        taken: list[str] = []
        while self._waiting and len(taken) < count:
            *_, id = heapq.heappop(self._heaps[len(taken) % 2])
            if id in self._waiting:
                self._waiting.remove(id)
                taken.append(id)
        self.seen.extend(id for id in taken if id not in self._is_seen)
        self._is_seen.update(taken)
        return taken

    def revisit(self, count: int) -> list[str]:
        rows = list(islice(self.seen, count))
        self.seen.rotate(-len(rows))
        return rows
