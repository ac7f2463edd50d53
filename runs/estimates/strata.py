"""Sorts any number of rows into a few groups of like kind and size, and picks rows that stand for each."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import log2
from pathlib import PurePath

from ..jobs import SampleJob

STEPS = 16
"""A group spans a doubling of size, and keeps one row from each of so many steps within it."""
FILES_TRIED = 3
"""Of a group's files. Their size says less of their tokens than a text's does."""
_SMALLEST = 256
"""Bytes. Below this, the prompt around a question outweighs it."""


@dataclass
class _Group:
    rows: int = 0
    size: int = 0
    kept: dict[int, tuple[int, SampleJob]] = field(default_factory=dict)


class Strata:
    def __init__(self) -> None:
        self.rows = 0
        self._groups: defaultdict[object, _Group] = defaultdict(_Group)

    def add(self, job: SampleJob) -> None:
        size = _SMALLEST + _size_of(job)
        doublings, step = divmod(int(STEPS * log2(size)), STEPS)
        suffix = job.file and PurePath(job.file.name).suffix.lower()
        group = self._groups[suffix, len(job.images), job.draft is None, doublings]
        group.rows, group.size, self.rows = group.rows + 1, group.size + size, self.rows + 1
        group.kept.setdefault(step, (size, job))

    def __iter__(self) -> Iterator[tuple[int, list[SampleJob]]]:
        """Each group's count of rows, and those that are nearest its mean size."""
        for group in self._groups.values():
            mean = group.size / group.rows
            nearest = [job for _, job in sorted(group.kept.values(), key=lambda one: abs(one[0] - mean))]
            yield group.rows, nearest[: FILES_TRIED if nearest[0].file else 1]


def _size_of(job: SampleJob) -> int:
    texts = (job.question, job.draft or "", *(text for _, text in job.earlier))
    size = sum(len(text.encode(errors="replace")) for text in texts)
    return size + os.path.getsize(job.file.path) if job.file else size  # noqa: PTH202
