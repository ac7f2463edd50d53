"""Describes one column from all of its cells."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from .arrow import equal
from .categories import describe_text
from .cells import ValueCounts
from .dates import describe_dates
from .notations import (
    ISO_DATE,
    LOOSE_NOTATIONS,
    NOTATIONS,
    NUMERIC_DATES,
    PLAIN,
    Meaning,
    Notation,
    notation_of,
)
from .numbers import describe_numbers, read_at_once
from .wording import listed, quoted, tallied

FEW_VALUES = 12
ODD_VALUES = 8
NOTATIONS_SHOWN = 6


class Profile(NamedTuple):
    kind: str
    summary: str
    """Begins with the kind."""
    notes: list[str]
    """What is odd."""


def profile(column: ValueCounts) -> Profile:
    cells = column.only(~equal(column.values, ""))
    empty = column.total - cells.total
    if not cells.total:
        return Profile("empty", "empty", [])
    meaning, usual = _usual_notation(cells)
    summary, notes = _describe_values(cells, meaning, usual) if meaning and usual else describe_text(cells)
    kind = re.split(",| such | that ", summary)[0]
    return Profile(kind, summary, [f"{empty:,} empty", *notes] if empty else notes)


def _usual_notation(cells: ValueCounts) -> tuple[Meaning | None, Notation | None]:
    """What most cells mean, and their commonest notation. Both are None for a column of text."""
    is_small = cells.counts is not None and len(cells.values) <= 200
    pairs = cells.commonest(200) if is_small else _sample_by_rows(cells)
    notations: Counter[Notation | None] = Counter()
    meanings: Counter[Meaning | None] = Counter()
    for value, count in pairs:
        notation = notation_of(value)
        if notation is None or notation.meaning != "gap":
            notations[notation] += count
            meanings[notation.meaning if notation else None] += count
    if not meanings or (meaning := meanings.most_common(1)[0][0]) is None:
        return None, None
    return meaning, next(
        notation for notation, _ in notations.most_common() if notation and notation.meaning == meaning
    )


def _sample_by_rows(cells: ValueCounts) -> list[tuple[str, int]]:
    if cells.counts is None:
        return [(value, 1) for value in cells.sample(200)]
    # The distinct values count as well, so that a column which is mostly `n/a` still shows its numbers.
    places = np.searchsorted(np.cumsum(cells.counts), np.linspace(1, cells.total, 200))
    return [(value, 1) for value in cells.values.take(places).to_pylist() + cells.sample(20)]


def _describe_values(cells: ValueCounts, meaning: Meaning, usual: Notation) -> tuple[str, list[str]]:
    if usual == PLAIN and (read := read_at_once(cells)):
        plain, numbers, rest = read
        parts, strays = _by_notation(rest, meaning, usual)
        parts = {PLAIN: plain, **parts}
    else:
        numbers, (parts, strays) = None, _by_notation(cells, meaning, usual)
    if meaning == "number":
        summary, notes = describe_numbers(parts, numbers)
    elif meaning == "date":
        summary, notes = describe_dates(parts)
    else:
        summary, notes = "times", []
    main, *others = sorted(parts, key=lambda notation: -parts[notation].total)
    if main not in (PLAIN, ISO_DATE) or (others and meaning == "date"):
        summary += f", {'most' if others else 'all'} {main.name}, such as {quoted(parts[main].sample(1)[0])}"
    if cells.counts is not None and len(cells.values) <= FEW_VALUES:
        summary += f", values {cells.shown(FEW_VALUES)}"
    elif cells.counts is not None and cells.counts.max() > max(
        0.1 * cells.total, 5 * np.median(cells.counts)
    ):
        summary += f", commonest {tallied(*cells.commonest(1)[0])}"
    spelled = [
        f"{parts[notation].total:,} {notation.name}, such as {_examples(parts[notation])}"
        for notation in others
    ]
    odd = [listed(spelled[:NOTATIONS_SHOWN], len(spelled), "; ")] if spelled else []
    if strays.total:
        odd.insert(0, f"{strays.total:,} not {meaning}s: {strays.shown(ODD_VALUES)}")
    return summary, odd + notes


def _by_notation(
    cells: ValueCounts, meaning: Meaning, usual: Notation
) -> tuple[dict[Notation, ValueCounts], ValueCounts]:
    """The cells of this meaning by their notation, and the other cells."""
    parts: dict[Notation, ValueCounts] = {}
    notations = [notation for notation in NOTATIONS if notation.meaning == meaning]
    # The usual notation goes first and leaves few cells for the rest, unless it fits an earlier one's.
    if usual not in LOOSE_NOTATIONS:
        notations.sort(key=lambda notation: notation != usual)
    for notation in notations:
        if len(cells.values):
            split = cells.split_by_shape if notation in NUMERIC_DATES else cells.split
            part, cells = split(notation.pattern)
            if part.total:
                parts[notation] = part
    return parts, cells


def _examples(part: ValueCounts) -> str:
    return ", ".join(map(quoted, dict.fromkeys(part.sample(2))))
