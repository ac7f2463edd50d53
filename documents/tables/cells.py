"""A column's cells, held so that each distinct value is looked at once."""

from typing import NamedTuple

import numpy as np

from .arrow import Texts, chunks_of, equal, matches, pc, take, texts
from .screening import alike_but_for_digits
from .wording import listed, tallied

SAMPLE = 4_000
ALWAYS_COUNTED = 50_000
"""Rows. In a longer column, values that hardly repeat are not counted: that would double the cost."""


class ValueCounts(NamedTuple):
    values: Texts
    counts: np.ndarray | None
    """How often each distinct value occurs. None where `values` is simply every cell."""

    @property
    def total(self) -> int:
        return len(self.values) if self.counts is None else int(self.counts.sum())

    def only(self, mask: np.ndarray) -> "ValueCounts":
        if mask.all():
            return self
        return ValueCounts(self.values.filter(mask), None if self.counts is None else self.counts[mask])

    def split(self, pattern: str) -> tuple["ValueCounts", "ValueCounts"]:
        """The values that fit the pattern, and the others."""
        mask = matches(self.values, pattern)
        return self.only(mask), self.only(~mask)

    def split_by_shape(self, pattern: str) -> tuple["ValueCounts", "ValueCounts"]:
        """A quicker `split`, for a pattern that most values fit and that treats all digits alike."""
        fitting = (examples := _sample(self.values, 9)).filter(matches(examples, pattern))
        if not len(fitting):
            return self.split(pattern)
        mask = alike_but_for_digits(self.values, fitting[len(fitting) // 2].as_py())
        mask[~mask] = matches(self.values.filter(~mask), pattern)
        return self.only(mask), self.only(~mask)

    def distinct(self) -> "ValueCounts":
        if self.counts is not None:
            return self
        found = pc.value_counts(self.values)
        return ValueCounts(found.field("values"), found.field("counts").to_numpy())

    def commonest(self, limit: int) -> list[tuple[str, int]]:
        values, counts = self.distinct()
        assert counts is not None
        order = np.argsort(-counts, kind="stable")[:limit]
        return list(zip(values.take(order).to_pylist(), counts[order].tolist(), strict=True))

    def shown(self, limit: int) -> str:
        """The commonest values with their counts."""
        distinct = self.distinct()
        return listed((tallied(*pair) for pair in distinct.commonest(limit)), len(distinct.values))

    def sample(self, size: int) -> list[str]:
        return _sample(self.values, size).to_pylist()


class Cells(NamedTuple):
    values: Texts
    codes: np.ndarray | None
    """For each row, its place in `values`. None where `values` is simply every cell."""

    @classmethod
    def of(cls, cells: Texts) -> "Cells":
        if len(cells) > ALWAYS_COUNTED and _hardly_repeat(cells):
            return cls(cells, None)
        if not (chunks := chunks_of(pc.dictionary_encode(cells))):
            return cls(texts([]), np.array([], int))
        # The chunks share one dictionary.
        return cls(chunks[-1].dictionary, np.concatenate([chunk.indices.to_numpy() for chunk in chunks]))

    def rows_of(self, value: str) -> np.ndarray:
        return self.rows_where(equal(self.values, value))

    def rows_where(self, mask: np.ndarray) -> np.ndarray:
        """The rows whose value is marked in `mask`."""
        return np.flatnonzero(mask if self.codes is None or not mask.any() else mask[self.codes])

    def at(self, rows: np.ndarray) -> Texts:
        """`rows` ascend."""
        return take(self.values, rows) if self.codes is None else self.values.take(self.codes[rows])

    def value_counts(self, without: np.ndarray) -> ValueCounts:
        if self.codes is None:
            kept = np.ones(len(self.values), bool)
            kept[without] = False
            return ValueCounts(self.values, None).only(kept)
        size = len(self.values)
        counts = np.bincount(self.codes, minlength=size) - np.bincount(self.codes[without], minlength=size)
        return ValueCounts(self.values, counts).only(counts > 0)


def _hardly_repeat(cells: Texts) -> bool:
    sample = _sample(cells, SAMPLE)
    filled = sample.filter(~equal(sample, ""))
    return 2 * len(filled) > SAMPLE and len(pc.unique(filled)) > 0.98 * len(filled)


def _sample(values: Texts, size: int) -> Texts:
    """Seeded, and at random, since a regular step can fall in with a table's own period."""
    if len(values) <= size:
        return values
    return take(values, np.sort(np.random.default_rng(0).choice(len(values), size, replace=False)))
