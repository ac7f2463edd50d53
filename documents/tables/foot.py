"""Finds the rows under a header that may be notes or totals, for attachments and batches alike."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from .header import ROWS_TO_JUDGE, filled
from .notations import is_value

LAST_ROWS = 3
"""A total among these may be as full as any other row."""
MAX_NOTES = 50
"""More lone cells than this are a part of the table."""

TOTAL = r"(?i:(?:grand |sub-? ?)?totals?|totale|totaal|sum|summe|gesamt|合计|合計|итого|Итого)"
TOTAL_LABEL = rf" *(?:{TOTAL}(?:[ :(].{{0,30}})?|.{{1,30}} {TOTAL}:? *)"
_LABEL = re.compile(TOTAL_LABEL)


class DoubtfulRow(NamedTuple):
    kind: Literal["note", "total"]
    text: str
    is_certain: bool = False
    """Whether it can't be data, since it is words alone under a column of numbers or dates."""


def find_doubts(rows: Iterable[tuple[int, Sequence[str]]], header: Sequence[str]) -> dict[int, DoubtfulRow]:
    """By the row's number. Give every row, with the empty ones. It holds few of them at a time.

    Notes are the lone cells that end a table of several columns, under an empty row.
    """
    named = [place for place, name in enumerate(header) if name.strip()]
    doubts: dict[int, DoubtfulRow] = {}
    first: list[Sequence[str]] = []
    last: deque[tuple[int, Sequence[str]]] = deque(maxlen=LAST_ROWS)
    lone: list[tuple[int, Sequence[str]]] | None = None
    for number, row in rows:
        if not "".join(row).strip():
            lone = lone or ([] if first and max(len(named), len(filled(first[0]))) > 1 else None)
        elif lone is not None and len(filled(row)) == 1 and len(lone) < MAX_NOTES:
            lone.append((number, row))
        else:
            lone = None
            last.append((number, row))
            if len(first) < ROWS_TO_JUDGE:
                first.append(row)
            if "" in row and any(map(_is_label, row)) and is_total([row[at] for at in named], False):
                doubts[number] = DoubtfulRow("total", " ".join(filled(row)))
    for number, row in last:
        if is_total(row, True):
            doubts[number] = DoubtfulRow("total", " ".join(filled(row)))
    for number, row in lone or ():
        column, text = next((column, cell.strip()) for column, cell in enumerate(row) if cell.strip())
        above = filled([other[column] for other in first])
        doubts[number] = DoubtfulRow(
            "note", text, bool(above) and all(map(is_value, above)) and not is_value(text)
        )
    return dict(sorted(doubts.items()))


def _is_label(cell: str) -> bool:
    # Asked of every cell, so the pattern is spared those that can't fit it.
    return 1 < len(cell) < 45 and not cell.isdigit() and bool(_LABEL.fullmatch(cell))


def is_total(row: Sequence[str], ends_table: bool) -> bool:
    """A firm may be named Total, and a film Total Recall, but their rows are filled like any other."""
    words = [cell for cell in filled(row) if not is_value(cell)]
    has_gap = len(filled(row)) < len(row)
    if len(words) == len(filled(row)) or not (has_gap or ends_table):
        return False
    if len(words) == 1:
        return bool(_LABEL.fullmatch(words[0]))
    return (len(words) == 2 or ends_table) and any(re.fullmatch(f"{TOTAL}:?", word) for word in words)
