"""Tells a table whose name doesn't say so. A table's rows go unread, so in doubt it isn't."""

import io
import re

from .header import filled
from .layout import NO_SEPARATOR, WHITESPACE, Layout, find_layout
from .notations import is_value

MAX_WORDS_IN_CELL = 4
"""On average, in the wordiest column."""
MAX_PROSE_CHARACTERS = 600

_CODE = re.compile(r"[{}\[\]=<>]|\w\(|\);?$|^\(.*\),$")


def is_plainly_table(text: str) -> bool:
    layout = find_layout(text)
    if layout is None or len(layout.sample) < 10:
        return False
    rows = [row for row in layout.sample if len(row) == layout.width]
    columns = [cells for column in zip(*rows, strict=True) if (cells := filled(column))]
    if len(rows) < 0.9 * len(layout.sample) or _is_code(layout):
        return False
    if any(sum(len(cell.split()) for cell in cells) > MAX_WORDS_IN_CELL * len(cells) for cells in columns):
        return False
    has_values = any(sum(map(is_value, cells)) >= 0.9 * len(cells) for cells in columns)
    is_grid = layout.header is not None and len(columns) > 2 and not layout.is_spaced
    return (has_values or is_grid) and _stays_a_table(text, layout)


def _is_code(layout: Layout) -> bool:
    lines = [layout.separator.join(row) for row in layout.sample]
    openings = [title for title in layout.titles if not title.startswith(("#", "sep="))]
    openings.append(layout.separator.join(layout.header or []))
    opens_a_list = any(line.rstrip().endswith(("{", "[", "(")) for line in openings)
    return opens_a_list or 5 * sum(bool(_CODE.search(line)) for line in lines) > len(lines)


def _stays_a_table(text: str, layout: Layout) -> bool:
    """A report may begin with a table, and go on in sentences."""
    separator, marks = layout.separator, layout.width - 1
    lines = io.StringIO(text[layout.offset :], newline="")
    if separator in (NO_SEPARATOR, WHITESPACE):
        strays = [line for line in lines if line.strip(" \t\r\n0123456789.,+-eE") and not is_value(line)]
    else:
        strays = [
            line
            for line in lines
            if line.count(separator) < marks or line.count(" ") > 2 * MAX_WORDS_IN_CELL * layout.width
        ]
    prose = sum(len(line) for line in strays + layout.titles if len(line.split()) > 2 * MAX_WORDS_IN_CELL)
    return prose <= MAX_PROSE_CHARACTERS and sum(len(line.strip()) for line in strays) <= 0.05 * len(text)
