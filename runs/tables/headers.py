"""Finds a table's header, and with it the separator, under any title.

It goes by the names that the header must have, and refuses a table where two rows could be it. An attached
table has no known names, so `tools/documents/tables/header.py` goes by the shape of its rows.
"""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...state.errors import InputError
from .table import QUESTION_COLUMNS, folded

OTHER_COLUMNS = ("id", "answer", "target", "image", "output")
SEPARATORS = (",", ";", "\t", "|")
# In a table of one column, a comma is part of the text.
NO_SEPARATOR = "\0"
MAX_TITLE_ROWS = 100


class Header(NamedTuple):
    """A record, read as if it were the header."""

    line: int
    last_line: int
    names: list[str]
    separator: str
    spaced: bool
    """Whether a space follows the separator, as in a typed file."""

    @property
    def filled(self) -> list[str]:
        return [folded(name) for name in self.names if name.strip()]

    @property
    def is_certain(self) -> bool:
        """A title or a row of data may hold one column's name, but hardly two."""
        return len({*QUESTION_COLUMNS, *OTHER_COLUMNS}.intersection(self.filled)) > 1

    @property
    def likeness(self) -> tuple[bool, bool]:
        return "question" in self.filled, len(self.filled) > 1


def possible_headers(lines: list[str]) -> list[Header]:
    """A CSV file's first records under each separator, the widest reading of a line first."""
    records = [record for separator in (NO_SEPARATOR, *SEPARATORS) for record in _records(lines, separator)]
    return sorted(records, key=lambda record: (record.line, -len(record.names)))


def find_header(path: Path, records: list[Header], wanted: Sequence[str] = ()) -> Header:
    """The record that has the `wanted` names, or else a question column. Failing that, a guess."""
    if not records:
        raise InputError(f"{path} has no header in its first {MAX_TITLE_ROWS} lines.")
    return _with_names(path, records, set(map(folded, wanted))) if wanted else _with_question(path, records)


def _with_names(path: Path, records: list[Header], wanted: set[str]) -> Header:
    first = max(records, key=lambda record: len(wanted.intersection(record.filled)))
    if not (found := wanted.intersection(first.filled)):
        return _guess(records)
    # A title may be a column's name. It is then narrower than the header, which is the next wide record.
    wider = (
        record
        for record in records
        if record.line > first.last_line
        and len(record.filled) > len(first.filled)
        and (record.separator == first.separator or len(first.names) == 1)
    )
    rival = next(wider, None)
    if rival is None or not found.issubset(rival.filled):
        return first
    if len(first.filled) == 1 and first.names[0].strip() and not rival.spaced:
        return rival
    raise InputError(
        f"{path}: the header could be line {first.line} or line {rival.line}. "
        "Remove any title above it, and give each column a name."
    )


def _guess(records: list[Header]) -> Header:
    """The first filled record that is as wide as most. It only lets an error list the columns."""
    shapes = Counter((record.separator, len(record.names)) for record in records if len(record.names) > 1)
    lines = len({record.line for record in records})
    usual = (
        record
        for record in records
        if 2 * shapes[record.separator, len(record.names)] >= lines and len(record.filled) > 1
    )
    found = next(usual, records[0])
    return records[0] if found.spaced else found


def _with_question(path: Path, records: list[Header]) -> Header:
    naming = [record for record in records if set(record.filled) & set(QUESTION_COLUMNS)]
    if not naming:
        return records[0]
    first = naming[0]
    if first.is_certain:
        return first
    below = [record for record in naming if _is_rival(record, first)]
    if below and below[0].is_certain and not below[0].spaced:
        return below[0]
    above = [record for record in records if record.line < first.line and record.separator == first.separator]
    if rivals := below or [record for record in above if len(record.filled) >= len(first.filled) > 1]:
        upper, lower = sorted((first.line, rivals[0].line))
        raise InputError(
            f"{path}: the header could be line {upper} or line {lower}. "
            "Remove any title above it, and name the column of questions 'question'."
        )
    return first


def _is_rival(record: Header, first: Header) -> bool:
    """Whether `first` may be only a title above this record."""
    same_table = record.separator == first.separator or len(first.names) == 1
    prose = any(name.endswith("?") for name in record.filled) or (
        record.spaced and first.names == ["question"]
    )
    return record.line > first.last_line and same_table and not prose and record.likeness > first.likeness


def _records(lines: list[str], separator: str) -> Iterator[Header]:
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    with suppress(csv.Error):  # With the wrong separator, a quote can swallow more than a cell may hold.
        for names in reader:
            if any(name.strip() for name in names):
                yield Header(line, reader.line_num, names, separator, f"{separator} " in lines[line - 1])
            line = reader.line_num + 1
