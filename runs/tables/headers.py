"""Finds the header of a CSV file, and with it the separator, under any title."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...state.errors import InputError

INSTRUCTION = "instruction"
QUESTION_COLUMNS = ("question", "input", "problem", "prompt", INSTRUCTION)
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


def folded(name: str) -> str:
    return name.strip().casefold()


def find_header(path: Path, lines: list[str]) -> Header:
    """Of the file's first `lines`, the record that names a question column; else the first record."""
    records = [record for separator in (NO_SEPARATOR, *SEPARATORS) for record in _records(lines, separator)]
    records.sort(key=lambda record: (record.line, -len(record.names)))
    if not records:
        raise InputError(f"{path} has no header in its first {MAX_TITLE_ROWS} lines.")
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
