"""A delimited file's separator, titles and header, found from its first lines."""

import csv
import io
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from .header import ROWS_TO_JUDGE, filled, find_start
from .notations import is_value, meaning_of

BYTE_ORDER_MARK = "\ufeff"
# A tie goes to the earlier one, since a comma may be a decimal mark.
SEPARATORS = ("\t", ";", "|", ",")
NO_SEPARATOR = "\x1f"
WHITESPACE = " "
HEAD_CHARACTERS = 1_000_000

csv.field_size_limit(max(csv.field_size_limit(), 32_000_000))


class Layout(NamedTuple):
    separator: str
    is_spaced: bool
    """Whether a space follows each separator, as in a typed file."""
    titles: list[str]
    first_line: int
    """The line of the header, or of the first row if there is none. Lines count from 1."""
    header: list[str] | None
    width: int
    """How many cells most rows have."""
    offset: int
    """Where the rows begin in the text."""
    sample: list[list[str]]
    """The first rows."""


class _Record(NamedTuple):
    line: int
    cells: list[str]


def find_layout(text: str) -> Layout | None:
    """None if the file's beginning holds no cell."""
    skipped = int(text.startswith(BYTE_ORDER_MARK))
    lines = list(islice(io.StringIO(text[skipped:HEAD_CHARACTERS], newline=""), ROWS_TO_JUDGE))
    separator = _separator(lines)
    if not (records := _records(lines, separator)) or not any(filled(record.cells) for record in records):
        return None
    start = find_start([record.cells for record in records])
    first, below = records[start.row], records[start.row + start.is_header :]
    if not (sample := [record.cells for record in below if filled(record.cells)]):
        return None
    widths = Counter(map(len, sample))
    # A few short rows are no reason to leave out a column that the header names.
    fits_header = start.is_header and 10 * widths[len(first.cells)] >= len(sample)
    is_spaced = separator in SEPARATORS and all(
        0 < line.count(separator) == line.count(f"{separator} ") for line in lines[first.line :][:2]
    )
    spaced_records = _records(lines[first.line :], separator, skip_spaces=is_spaced)
    return Layout(
        separator=separator,
        is_spaced=is_spaced,
        titles=[
            line.rstrip(f"\r\n{separator}") for line in lines[: first.line] if line.strip(f"\r\n{separator}")
        ],
        first_line=first.line + 1,
        header=spaced_records[0].cells if start.is_header else None,
        width=len(first.cells) if fits_header else widths.most_common(1)[0][0],
        offset=skipped + sum(map(len, lines[: below[0].line])),
        sample=sample,
    )


def clean_layout(first_row: list[str], is_header: bool, first_row_end: int) -> Layout:
    """Of a CSV file that we wrote ourselves."""
    header, offset = (first_row, first_row_end) if is_header else (None, 0)
    return Layout(",", False, [], 1, header, len(first_row), offset, [first_row])


def _separator(lines: list[str]) -> str:
    written = [line.strip() for line in lines if line.strip()]
    if _is_one_column_of_numbers(written):
        return NO_SEPARATOR

    def regular_rows(separator: str) -> int:
        widths = Counter(len(record.cells) for record in _records(lines, separator) if len(record.cells) > 1)
        return max(widths.values(), default=0)

    best = max(SEPARATORS, key=regular_rows)
    records = [record.cells for record in _records(lines, best) if filled(record.cells)]
    if 2 * sum(len(cells) > 1 for cells in records) > len(records):
        # Under a header of one cell, the commas of sentences are text.
        is_prose = best == "," and len(records[0]) == 1 and regular_rows(best) < 0.7 * len(records)
        return NO_SEPARATOR if is_prose else best
    spread = [
        words for line in written if len(words := line.split()) > 1 and all(map(_is_bare_number, words))
    ]
    return WHITESPACE if len(spread) > 0.8 * len(written) else NO_SEPARATOR


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Under one name, `12,5` is a number and not two cells."""
    if len(lines) < 2 or any(separator in lines[0] for separator in SEPARATORS):
        return False
    return sum(map(is_value, lines[1:])) > 0.9 * len(lines) and not any(" " in line for line in lines[1:])


def _is_bare_number(word: str) -> bool:
    return meaning_of(word) == "number" and word[-1].isdigit()


def _records(lines: list[str], separator: str, skip_spaces: bool = True) -> list[_Record]:
    if separator == WHITESPACE:
        return [_Record(number, line.split()) for number, line in enumerate(lines)]
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=skip_spaces, quoting=quoting)
        records, line = [], 0
        with suppress(csv.Error):
            for cells in reader:
                records.append(_Record(line, cells))
                line = reader.line_num
        # An unclosed quote swallows the rows below it, and too few would be left to judge by.
        if len(records) > min(3, len(lines) - 1):
            return records
    return []
