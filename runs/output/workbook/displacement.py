"""Tells cells that were moved to other rows, as by sorting one column alone, from cells that were typed.

A moved cell holds what another changed cell held. Corrections among a few labels do the same, so in a column
that people type in, it also takes the pattern of a move.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from .cells import digest

BEYOND_CHANCE = 10
"""So many moved cells, in a column that looks shuffled, are no run of corrections."""
LONGEST_SHIFT = 20
"""In rows. A longer one is only noticed if it makes the column look shuffled."""


class Column(NamedTuple):
    texts: list[str]
    written: list[str]
    """The digest that each cell had when it was written."""

    def changed(self) -> list[int]:
        return [at for at, text in enumerate(self.texts) if digest(text) != self.written[at]]


def has_moved(column: Column, changed: Sequence[int]) -> bool:
    """For a column that nobody is meant to type in."""
    return _moved(column, [at for at in changed if column.texts[at]], changed) > 0


def is_reordered(column: Column, changed: Sequence[int]) -> bool:
    """Whether the column as a whole was sorted, shuffled or shifted."""
    moved = _moved(column, changed, changed)
    is_plain = moved >= BEYOND_CHANCE or (moved > 2 and _is_sorted(column.texts))
    return is_plain and 2 * moved > len(changed) and _is_like_a_shuffle(column, changed)


def looks_displaced(column: Column, changed: Sequence[int]) -> bool:
    """Whether a part of it may have been. Only the person can say that it wasn't."""
    texts, moved = column.texts, _moved(column, changed, changed)
    if not moved:
        return False
    if _is_shifted(column, changed):
        return True
    if 2 * moved <= len(changed):
        return False
    if moved == 2:  # Two corrections are often a swap.
        return _is_sorted(texts)
    return _is_like_a_shuffle(column, changed) or _is_sorted(texts[changed[0] : changed[-1] + 1])


def _moved(column: Column, arrived: Sequence[int], left: Sequence[int]) -> int:
    now = Counter(digest(column.texts[at]) for at in arrived)
    return (now & Counter(column.written[at] for at in left)).total()


def _is_shifted(column: Column, changed: Sequence[int]) -> bool:
    """Deleting or inserting cells leaves a gap, and moves all the cells below it alike."""
    texts, written = column
    has_gap = any(not texts[at] for at in changed)
    last = max((at for at in changed if texts[at]), default=0)

    def is_moved_by(rows: int) -> bool:
        """From the last cell that got another value, down to the end."""
        return last >= rows and all(
            digest(texts[at]) == written[at - rows] if at - rows < len(texts) else not texts[at]
            for at in range(last, len(texts))
        )

    return has_gap and any(is_moved_by(rows) or is_moved_by(-rows) for rows in range(1, LONGEST_SHIFT + 1))


def _is_like_a_shuffle(column: Column, changed: Sequence[int]) -> bool:
    """Whether at least half as many cells changed as a shuffle would change."""
    size = len(column.written)
    return 2 * len(changed) >= size - sum(count**2 for count in Counter(column.written).values()) / size


def _is_sorted(texts: Sequence[str]) -> bool:
    steps = list(pairwise(_sort_key(text) for text in texts if text))
    return all(one <= other for one, other in steps) or all(one >= other for one, other in steps)


def _sort_key(text: str) -> tuple[bool, float, str]:
    with suppress(ValueError):
        return False, float(text), ""
    return True, 0, text.casefold()
