"""What someone who writes a program is shown in place of a large table's rows."""

from collections import defaultdict

import numpy as np

from .cells import Cells
from .columns import Profile, profile
from .grid import read_grid
from .layout import BYTE_ORDER_MARK, NO_SEPARATOR, WHITESPACE, Layout, find_layout
from .rows import find_other_rows
from .wording import counted, listed, quoted, shown_row, within

COLUMN_CHARACTERS = 8_000
"""For the columns of one table."""
MAX_COLUMNS = 2_000
NAME_CHARACTERS = 120
ROWS_SHOWN = 3


def describe_table(text: str) -> str | None:
    """None if the text has no rows, or is too wide to be meant as a table."""
    layout = find_layout(text)
    if layout is None or layout.width > MAX_COLUMNS:
        return None
    return describe_rows(text, layout, COLUMN_CHARACTERS)


def describe_rows(text: str, layout: Layout, characters: int) -> str:
    grid = read_grid(text, layout)
    height, columns = len(grid.columns[0]), []
    while grid.columns:  # One at a time, so that each column's text is freed once it is counted.
        columns.append(Cells.of(grid.columns.pop(0)))
    other = find_other_rows(columns, layout.header)
    rows = height + grid.long_rows - len(other.rows)
    header = layout.header or []
    names = [
        quoted(header[place], NAME_CHARACTERS) if place < len(header) else f"column {place + 1}"
        for place in range(layout.width)
    ]
    lines = [f"{counted(rows, 'row')} of data, {counted(layout.width, 'column')}. {_format(text, layout)}"]
    lines += _header_notes(layout) + grid.faults + other.notes
    if grid.has_blank_lines:
        lines.append("There are blank lines among or after the rows.")
    left_out = ["those rows"] * bool(len(other.rows)) + ["rows with more cells"] * bool(grid.long_rows)
    lines.append(
        f"Columns, from every row{' but ' + ' and '.join(left_out) if left_out else ''} (counts in brackets):"
    )
    lines += column_lines(names, [profile(cells.value_counts(other.rows)) for cells in columns], characters)
    is_data = np.ones(height, bool)
    is_data[other.rows] = False
    if len(places := np.flatnonzero(is_data)):
        shown = np.unique([*places[: ROWS_SHOWN - 1], places[len(places) // 2], places[-1]])
        lines.append("Some rows:")
        lines += map(shown_row, zip(*(cells.at(shown).to_pylist() for cells in columns), strict=True))
    return "\n".join(lines)


def column_lines(names: list[str], profiles: list[Profile], characters: int) -> list[str]:
    """In full if that fits. Otherwise the names come first, and then what is odd."""
    columns = list(zip(names, profiles, strict=True))
    full = [f"- {name}: {column.summary}.{_odd(column)}" for name, column in columns]
    if within(full, characters) == full:
        return full
    by_kind: dict[str, list[str]] = defaultdict(list)
    for name, column in columns:
        by_kind[column.kind].append(name)
    # A program can't be written without the names, so they may take more than their share.
    room, needed = 2 * characters, sum(len(name) + 2 for name in names)
    lines = []
    for kind, group in by_kind.items():
        share = len(group) if needed <= room else max(3, len(group) * room // needed)
        lines.append(f"- {kind}: {listed(group[:share], len(group))}")
    # Columns whose only oddity is empty cells come last.
    odd = sorted(
        (pair for pair in columns if pair[1].notes), key=lambda pair: pair[1].notes[-1].endswith(" empty")
    )
    details = [f"- {name}:{_odd(column)}" for name, column in odd]
    shown = within(details, max(characters // 2, characters - needed))
    if len(shown) < len(details):
        return [
            *lines,
            *shown,
            f"{counted(len(details) - len(shown), 'more column')} with odd or empty cells.",
        ]
    texts = [f"- {name}: {column.summary}." for name, column in columns if column.kind == "text"]
    return lines + shown + within(texts, characters - sum(map(len, lines + shown)))


def _odd(column: Profile) -> str:
    return f" Odd: {'; '.join(column.notes)}." if column.notes else ""


def _format(text: str, layout: Layout) -> str:
    named = {NO_SEPARATOR: "No separator", WHITESPACE: "Separated by runs of spaces"}
    facts = [named.get(layout.separator, f"Separator {layout.separator!r}")]
    if layout.is_spaced:
        facts.append("followed by a space")
    if text.startswith(BYTE_ORDER_MARK):
        facts.append("UTF-8 with a BOM (utf-8-sig)")
    if layout.header is None:
        facts.append(f"seemingly no header: line {layout.first_line} is {shown_row(layout.sample[0])}")
    else:
        facts.append(f"header on line {layout.first_line}")
    return f"{', '.join(facts)}."


def _header_notes(layout: Layout) -> list[str]:
    notes, header = [], layout.header or []
    if layout.titles:
        titles = listed((quoted(title, 120) for title in layout.titles[:5]), len(layout.titles))
        notes.append(f"Skip {counted(layout.first_line - 1, 'line')} above the table: {titles}")
    if header and len(header) != layout.width:
        notes.append(
            f"The header has {len(header):,} cells, but rows have {layout.width:,}: {shown_row(header)}"
        )
    if twice := [name for name in dict.fromkeys(header) if name.strip() and header.count(name) > 1]:
        notes.append(f"Several columns are named {listed(map(quoted, twice[:5]), len(twice))}.")
    return notes
