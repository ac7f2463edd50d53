"""Finds a CSV file's separator by its header, and tells the user what was guessed about any table's rows."""

import csv
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...documents.tables.foot import DoubtfulRow
from ...documents.tables.header import MAX_TITLE_ROWS, Names, Start, filled, find_start, folded
from ...documents.tables.wording import counted, listed, quoted
from ...state.errors import InputError
from .table import QUESTION_COLUMNS

QUESTION_NAMES = Names(frozenset(QUESTION_COLUMNS), frozenset(("id", "answer", "target", "image", "output")))
SEPARATORS = (",", ";", "\t", "|")
# In a table of one column, a comma is part of the text.
NO_SEPARATOR = "\0"
MOST_NAMED = 3


class Header(NamedTuple):
    line: int
    last_line: int
    names: list[str]
    separator: str
    spaced: bool
    """Whether a space follows the separator, as in a typed file."""


def expected_names(wanted: Sequence[str]) -> Names:
    return Names(frozenset(map(folded, wanted))) if wanted else QUESTION_NAMES


def find_header(path: Path, lines: list[str], wanted: Sequence[str], line: int | None) -> Header:
    """The header on that `line`, or else the likeliest. The separator is the one that gives it most names."""
    names = expected_names(wanted)
    readings: list[tuple[list[Header], Start]] = []
    for separator in (NO_SEPARATOR, *SEPARATORS):
        records = _records(lines, separator, line or 1)
        if any(filled(record.names) for record in records[: 1 if line else MAX_TITLE_ROWS + 1]):
            start = Start(0, True) if line else find_start([record.names for record in records], names)
            readings.append((records, start))
    if not readings:
        raise no_header(path, line)

    def fit(reading: tuple[list[Header], Start]) -> tuple[int, bool, int, bool]:
        records, (row, _, rival) = reading
        header = records[row]
        # Under a header of one name, `Give the id, answer briefly` is a question and no better header.
        is_prose = header.spaced and header.line > alone.line and names.held_by(alone.names)
        held = 0 if is_prose else names.held_by(header.names)
        is_doubtful = rival is not None and not records[rival].spaced
        return held, not header.spaced, len(filled(header.names)), is_doubtful

    alone = readings[0][0][readings[0][1].row]
    records, start = max(readings, key=fit)
    require_one_header(path, "line", start, [record.line for record in records], wanted)
    return records[start.row]


def no_header(path: Path, given: int | None) -> InputError:
    if given is None:
        return InputError(f"{path} has no header in its first {MAX_TITLE_ROWS} lines. Give --header-row.")
    return InputError(f"{path} has nothing in row {given:,}. Correct --header-row.")


def require_one_header(
    path: Path, unit: str, start: Start, numbers: Sequence[int], wanted: Sequence[str]
) -> None:
    """A row that has the user's own names outweighs one above it that only looks like a header."""
    if start.rival is not None and (start.rival > start.row or not wanted):
        upper, lower = sorted((numbers[start.row], numbers[start.rival]))
        raise InputError(
            f"{path}: the header could be {unit} {upper} or {unit} {lower}. Say which with --header-row."
        )


def guesses(unit: str, header: int, titles: list[str], doubts: Mapping[int, DoubtfulRow]) -> list[str]:
    """`titles` are the filled rows above a header that was guessed."""
    remarks = []
    if titles:
        remarks.append(
            f"The header is taken to be {unit} {header}, under {counted(len(titles), unit)} of titles: "
            f"{listed(map(quoted, titles[:MOST_NAMED]), len(titles))}. If it is not, give --header-row."
        )
    if doubts:
        named = [f"{unit} {number} {quoted(doubt.text)}" for number, doubt in doubts.items()]
        remarks.append(
            f"Perhaps notes or totals, but asked like any row that has a question: "
            f"{listed(named[:MOST_NAMED], len(named))}."
        )
    return remarks


def _records(lines: list[str], separator: str, first: int) -> list[Header]:
    """`lines` begin with the line `first`. Each record is read as if it were the header."""
    reader, read = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    records = []
    with suppress(csv.Error):  # With the wrong separator, a quote can swallow more than a cell may hold.
        for names in reader:
            spaced = f"{separator} " in lines[read]
            records.append(Header(first + read, first + reader.line_num - 1, names, separator, spaced))
            read = reader.line_num
    return records
