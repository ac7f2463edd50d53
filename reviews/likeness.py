"""How alike rows' texts are, and whether a row's value is odd among the rows that are most like it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

SLOTS = 2**18
# Runs of five bytes need no word boundaries, so they serve any language.
RUN = 5
BYTES_READ, RUNS_KEPT = 4000, 256
# Oddness is in standard deviations of the agreement, which is from 0 to 1.
LEAST_SPREAD, ODDEST = 0.1, 3.0

# A field's name, and a value that it has.
Label = tuple[str, str]


class Vector(NamedTuple):
    slots: np.ndarray
    weights: np.ndarray


class Likeness(NamedTuple):
    """A row's text, and for each of its labels how much less often than usual the rows like it share that."""

    text: Vector
    oddness: list[float]


def _runs(text: str) -> np.ndarray:
    """The slots of a text's runs. A long text keeps the lowest, so that like texts keep the same runs."""
    padded = f" {text[:BYTES_READ].casefold()} ".encode(errors="replace")[:BYTES_READ]
    octets = np.frombuffer(padded, dtype=np.uint8).astype(np.uint64)
    count = max(len(octets) - RUN + 1, 0)
    hashes = np.zeros(count, dtype=np.uint64)
    for start in range(RUN):
        hashes = (hashes + octets[start : start + count]) * np.uint64(0x9E3779B97F4A7C15)
    return np.unique((hashes >> np.uint64(40)) % np.uint64(SLOTS))[:RUNS_KEPT].astype(np.int32)


class Neighbours:
    """Some of a table's rows, with the model's own values. They need no verdict to show what is usual."""

    def __init__(self, texts: Mapping[str, str], labels: Mapping[str, Sequence[Label]]) -> None:
        self._rows = {id: row for row, id in enumerate(texts)}
        slots = [_runs(text) for text in texts.values()]
        counts = np.bincount(np.concatenate(slots), minlength=SLOTS)
        self._rarity = (np.log((1 + len(slots)) / (1 + counts)) + 1).astype(np.float32)
        vectors = [self._weighed(one) for one in slots]

        # For each slot, from its start on, the rows that have it and its weights in them.
        by_slot = np.argsort(np.concatenate(slots), kind="stable")
        self._starts = np.concatenate([[0], counts.cumsum()])
        self._slot_rows = np.repeat(np.arange(len(slots)), list(map(len, slots)))[by_slot]
        self._slot_weights = np.concatenate([one.weights for one in vectors])[by_slot]

        holders: dict[Label | str, list[int]] = {}
        for id, row in self._rows.items():
            for key in {*labels[id], *(field for field, _ in labels[id])}:
                holders.setdefault(key, []).append(row)
        self._holders = {key: np.array(rows) for key, rows in holders.items()}

        # A common value has more agreeing neighbours, so each is held against its own mean.
        agreements = {id: self._agreements(id, vectors[row], labels[id]) for id, row in self._rows.items()}
        by_label: dict[Label, list[float]] = {}
        for id, shares in agreements.items():
            for label, share in zip(labels[id], shares, strict=True):
                by_label.setdefault(label, []).append(share)
        shared = {label: np.array(shares) for label, shares in by_label.items() if len(shares) > 1}
        self._usual = {label: float(shares.mean()) for label, shares in shared.items()}
        gaps = [shares - shares.mean() for shares in shared.values()]
        self._spread = max(float(np.concatenate(gaps).std()) if gaps else 0.0, LEAST_SPREAD)
        self.own = {
            id: Likeness(vectors[row], self._oddness(labels[id], agreements[id]))
            for id, row in self._rows.items()
        }

    def likeness(self, id: str, text: str, labels: Sequence[Label]) -> Likeness:
        vector = self._weighed(_runs(text))
        return Likeness(vector, self._oddness(labels, self._agreements(id, vector, labels)))

    def count(self, label: Label) -> int:
        return len(self._holders.get(label, ()))

    def _oddness(self, labels: Sequence[Label], agreements: Sequence[float]) -> list[float]:
        gaps = (self._usual.get(label, one) - one for label, one in zip(labels, agreements, strict=True))
        return [min(max(gap / self._spread, -ODDEST), ODDEST) for gap in gaps]

    def _weighed(self, slots: np.ndarray) -> Vector:
        weights = self._rarity[slots]
        return Vector(slots, weights / np.linalg.norm(weights))

    def _agreements(self, id: str, vector: Vector, labels: Sequence[Label]) -> list[float]:
        if all(self.count(label) < 2 for label in labels):
            return [0.0] * len(labels)
        # The small addition gives a row that is like no other each value's share of the table.
        nearness = self._cosines(vector) ** 2 + 1e-3 / len(self._rows)
        if id in self._rows:
            nearness[self._rows[id]] = 0
        return [
            float(nearness[self._holders[label]].sum() / nearness[self._holders[label[0]]].sum())
            if self.count(label) > 1
            else 0.0
            for label in labels
        ]

    def _cosines(self, vector: Vector) -> np.ndarray:
        """With each row. SciPy's sparse product takes several times as long for one vector."""
        starts = self._starts[vector.slots]
        lengths = self._starts[vector.slots + 1] - starts
        entries = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
        products = self._slot_weights[entries] * np.repeat(vector.weights, lengths)
        return np.bincount(self._slot_rows[entries], products, minlength=len(self._rows))
