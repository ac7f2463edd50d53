"""Which row is likeliest to be wrong."""

import heapq
from collections.abc import Callable, Mapping
from typing import NamedTuple


class Value(NamedTuple):
    """A label, a text or one field, as the model gave it."""

    path: str
    value: str
    rivals: tuple[str, ...] = ()
    confidence: float | None = None


class Case(NamedTuple):
    text: str
    values: tuple[Value, ...]


BY_STATUS = {"verified": 0.95, "agreed": 0.9, "answered": 0.7}


class Order:
    def __init__(self, describe: Callable[[str], Case]) -> None:
        self._describe = describe
        self._confidence: dict[str, float] = {}
        self._verdicts: dict[str, Mapping[str, str]] = {}

    def add(self, id: str, confidence: float | None, status: str) -> None:
        self._confidence[id] = BY_STATUS.get(status, 0.3) if confidence is None else confidence

    def remove(self, id: str) -> None:
        self._confidence.pop(id, None)
        self.forget(id)

    def learn(self, id: str, corrections: Mapping[str, str]) -> None:
        self._verdicts[id] = corrections

    def forget(self, id: str) -> None:
        self._verdicts.pop(id, None)

    def next(self, count: int = 1) -> list[str]:
        unread = (id for id in self._confidence if id not in self._verdicts)
        return heapq.nsmallest(count, unread, key=self._confidence.__getitem__)
