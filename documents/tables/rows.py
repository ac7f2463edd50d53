"""Finds the rows that are no data: empty ones, repeated headers and totals."""

from typing import NamedTuple

import numpy as np

from .arrow import equal, matches
from .cells import Cells
from .foot import LAST_ROWS, TOTAL_LABEL, is_total
from .screening import holding
from .wording import counted, listed, shown_row


class OtherRows(NamedTuple):
    rows: np.ndarray
    notes: list[str]


def find_other_rows(columns: list[Cells], header: list[str] | None) -> OtherRows:
    empty = _rows_equal_to([""] * len(columns), columns)
    repeated = _rows_equal_to(header, columns) if header else empty[:0]
    totals = _totals(columns, np.concatenate([empty, repeated]))
    notes = []
    if len(empty) and len(columns) > 1:
        notes.append(f"{counted(len(empty), 'row')} of empty cells.")
    if len(repeated):
        notes.append(f"The header is repeated in {counted(len(repeated), 'row')}.")
    if totals:
        shown = listed(map(shown_row, list(totals.values())[-3:]), len(totals))
        notes.append(f"Totals that would double a sum, it seems, in {counted(len(totals), 'row')}: {shown}")
    # In a table of one column, an empty row is an empty cell.
    found = [empty if len(columns) > 1 else empty[:0], repeated, np.array(list(totals), int)]
    return OtherRows(np.unique(np.concatenate(found)), notes)


def _rows_equal_to(row: list[str], columns: list[Cells]) -> np.ndarray:
    # Counted columns come first: they have few values, and usually settle it.
    (wanted, cells), *others = sorted(zip(row, columns, strict=False), key=lambda pair: len(pair[1].values))
    found = cells.rows_of(wanted)
    for wanted, cells in others:
        found = found[equal(cells.at(found), wanted)]
    return found


def _totals(columns: list[Cells], without: np.ndarray) -> dict[int, tuple[str, ...]]:
    first = columns[0]
    height = len(first.values if first.codes is None else first.codes)
    has_gap = np.zeros(height, bool)
    for cells in columns:
        has_gap[cells.rows_of("")] = True
    gaps = np.flatnonzero(has_gap)
    labelled = np.concatenate([_labelled(cells, gaps) for cells in columns])
    rows = np.setdiff1d(np.concatenate([labelled, np.arange(max(0, height - LAST_ROWS), height)]), without)
    found = zip(*(cells.at(rows).to_pylist() for cells in columns), strict=True)
    # A label that many full rows share is a category, even in the last row.
    is_category = any(
        len(cells.rows_where(matches(cells.values, TOTAL_LABEL))) > 3 + len(labelled)
        for cells in columns
        if cells.codes is not None
    )
    end = height if is_category else height - LAST_ROWS
    return {
        row: cells for row, cells in zip(rows.tolist(), found, strict=True) if is_total(cells, row >= end)
    }


def _labelled(cells: Cells, rows: np.ndarray) -> np.ndarray:
    """Those of the rows that have a label such as `Total` in this column."""
    if cells.codes is None:
        if len(rows) > len(cells.values) // 10:
            rows = rows[holding(cells.values, lambda data: data >= ord("A"))[rows]]  # A label has letters.
        return rows[matches(cells.at(rows), TOTAL_LABEL)]
    return rows[matches(cells.values, TOTAL_LABEL)[cells.codes[rows]]]
