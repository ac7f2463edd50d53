"""What a column of text holds: its common values, and the rare and odd ones."""

import re
from collections import Counter

import numpy as np

from .arrow import as_mask, pc
from .cells import ValueCounts
from .foot import TOTAL
from .notations import LONGEST_PLACEHOLDER, PLACEHOLDER, SPACES
from .screening import edged_with
from .spellings import Counted, spelling_groups
from .wording import CELL_CHARACTERS, listed, quoted, tallied, within

FEW = 30
FEW_CHARACTERS = 700
COMMON = 5
RARE = 12
MAX_SPELLINGS = 50_000
"""If a column has more distinct values than this, only the commonest are compared."""

_RUNS = re.compile(r"[0-9]+|[A-Z]+|[a-z]+|.", re.DOTALL)


def describe_text(column: ValueCounts) -> tuple[str, list[str]]:
    """The values, and what is odd."""
    if column.counts is None:
        examples = ", ".join(map(quoted, column.sample(3)))
        return f"text that seldom repeats, such as {examples}", _misfits(column)
    values, size = column.commonest(MAX_SPELLINGS), len(column.values)
    groups = spelling_groups(values)
    notes = [_shown_groups(groups)] if groups else []
    if totals := [tallied(*pair) for pair in values[:FEW] if re.fullmatch(TOTAL, pair[0].strip())]:
        notes.append(f"{totals[0]} may total other rows")
    every = [tallied(*pair) for pair in values[:FEW]]
    if len(within(every, FEW_CHARACTERS)) == size:
        return f"text, {size:,} value{'s' * (size > 1)}: {', '.join(every)}", notes
    if values[0][1] == 1:
        summary = f"text, all distinct, such as {', '.join(map(quoted, column.sample(3)))}"
    else:
        summary = f"text, {size:,} values, commonest {', '.join(every[:COMMON])}"
    if (longest := pc.max(pc.utf8_length(column.values)).as_py()) > CELL_CHARACTERS:
        summary += f", up to {longest:,} characters"
    return summary, notes + _rare(column) + _misfits(column)


def _shown_groups(groups: list[list[Counted]]) -> str:
    # The greater the gap in counts, the likelier a misspelling, and not a value of its own.
    groups = sorted(groups, key=lambda group: min(count for _, count in group) / group[0][1])
    shown = [
        f"{listed((tallied(*pair) for pair in others[:8]), len(others))} beside {tallied(*first)}"
        for first, *others in groups[:RARE]
    ]
    return f"maybe other spellings: {listed(within(shown, 900), len(groups), ' | ')}"


def _rare(column: ValueCounts) -> list[str]:
    assert column.counts is not None
    # The count of the value in a middling row: the median of the values themselves is 1 in any long tail.
    ordered = np.sort(column.counts)
    usual = ordered[np.searchsorted(np.cumsum(ordered), column.total / 2)]
    rare = column.only(column.counts * 4 <= usual)
    if rare.counts is None or not len(rare.values):
        return []
    # Among many rare values, those with a mark or letter case that the common ones lack come first.
    common = {_outline(value) for value, _ in column.commonest(FEW)}
    pairs = rare.commonest(len(rare.values))[: -MAX_SPELLINGS - 1 : -1]
    pairs.sort(key=lambda pair: (_outline(pair[0]) in common, pair[1]))
    shown = pairs[: RARE if len(pairs) <= 5 * RARE else COMMON]
    return [f"rarest: {listed((tallied(*pair) for pair in shown), len(rare.values))}"]


def _outline(value: str) -> tuple[bool, bool, frozenset[str]]:
    return value.isupper(), value.islower(), frozenset(re.findall(r"[^\w ]", value[:100]))


def _misfits(column: ValueCounts) -> list[str]:
    """In a column of codes such as `A-1042`, those that are built otherwise."""
    sample = column.sample(200)
    shape, count = Counter(_shape(value) for value in sample).most_common(1)[0]
    if count < 0.9 * len(sample) or "[0-9]+" not in shape:
        return _untidy(column)
    _, others = column.split_by_shape(shape)
    return [f"shaped unlike the rest: {others.shown(COMMON)}"] if others.total else []


def _shape(value: str) -> str:
    runs = _RUNS.findall(value) if len(value) <= CELL_CHARACTERS else []
    kinds = (("0", "9"), ("A", "Z"), ("a", "z"))
    return "".join(
        next((f"[{low}-{high}]+" for low, high in kinds if low <= run[0] <= high), f"\\x{{{ord(run[0]):x}}}")
        for run in runs
    )


def _untidy(column: ValueCounts) -> list[str]:
    # Spaces and hyphens come before the full stop, and the spaces outside ASCII have only bytes above 127.
    has_odd_edge = edged_with(column.values, lambda data: (data < ord(".")) | (data > 127))
    is_short = pc.binary_length(column.values).to_numpy() <= LONGEST_PLACEHOLDER
    gaps, rest = column.only(has_odd_edge | is_short).split(PLACEHOLDER.pattern)
    padded = rest.only(as_mask(pc.not_equal(rest.values, pc.utf8_trim(rest.values, SPACES))))
    found = (("placeholders", gaps), ("with spaces around", padded))
    return [f"{name}: {part.shown(3)}" for name, part in found if part.total]
