"""Reads every row of a delimited file as text, and says which lines are at fault."""

import csv
import io
import re
from typing import Any, NamedTuple

import numpy as np

from .arrow import Texts, pa, pc, texts
from .layout import WHITESPACE, Layout
from .screening import occurrences
from .wording import counted, listed, quoted

BLOCK_CHARACTERS = 1 << 20
FAULTS_SHOWN = 3


class Grid(NamedTuple):
    columns: list[Texts]
    long_rows: int
    """How many rows are left out of `columns`, as their cells may have slipped."""
    faults: list[str]
    has_blank_lines: bool
    """They are not counted as rows, but a program's csv.reader gives each as an empty list."""


class _Encoded(io.RawIOBase):
    """A text as a file of UTF-8 that is encoded as it is read, and counts its line feeds."""

    def __init__(self, text: str, start: int) -> None:
        self._text, self._place = text, start
        self.line_feeds = 0

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1, /) -> bytes:
        start, self._place = self._place, self._place + size // 4  # A character has up to four bytes.
        block = self._text[start : self._place].encode(errors="replace")
        self.line_feeds += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        return block


def read_grid(text: str, layout: Layout) -> Grid:
    body, start, separator, faults, has_quotes = text, layout.offset, layout.separator, [], '"' in text
    if separator == WHITESPACE:
        body, start = re.sub(r"(?m)^ | (?=\r?$)", "", re.sub(r"[ \t]+", " ", text[start:])), 0
    elif layout.is_spaced and has_quotes:
        body, start = text[start:].replace(f'{separator} "', f'{separator}"'), 0
    columns, ragged, line_feeds = _parse(body, start, layout, has_quotes)
    if has_quotes and _may_swallow_rows(columns, ragged, layout) and (line := _bad_quote(text, layout)):
        faults.append(f"A quote on line {line:,} is not closed properly. Below, quotes are taken as text.")
        has_quotes = False
        columns, ragged, line_feeds = _parse(body, start, layout, has_quotes)

    quoting = csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE
    ragged = [line for line in ragged if line.strip()]
    line_feeds -= sum(line.count("\n") for line in ragged)
    line_feeds -= sum(occurrences(cells, "\n") for cells in columns) if has_quotes else 0
    has_blank_lines = line_feeds + (not text.endswith("\n")) > len(columns[0]) + len(ragged)
    rows = [next(csv.reader([line], delimiter=separator, quoting=quoting)) for line in ragged]
    short = [row for row in rows if not any(row[layout.width :])]
    if short:
        columns = [
            pa.chunked_array(
                [*cells.chunks, texts([row[place] if place < len(row) else "" for row in short])]
            )
            for place, cells in enumerate(columns)
        ]
    for word, sign in (("fewer", -1), ("more", 1)):
        lines = [line for line, row in zip(ragged, rows, strict=True) if sign * (len(row) - layout.width) > 0]
        if lines:
            faults.append(f"Ragged: {counted(len(lines), 'row')} with {word} cells: {_located(lines, text)}")
    if layout.is_spaced:
        columns = [pc.ascii_ltrim(cells, " ") for cells in columns]
    return Grid(columns, len(rows) - len(short), faults, has_blank_lines)


def _parse(text: str, start: int, layout: Layout, has_quotes: bool) -> tuple[list[Texts], list[str], int]:
    """The columns, the text of each row that has another width, and how many line feeds were read."""
    names, ragged = [str(place) for place in range(layout.width)], []

    def set_aside(row: Any) -> str:
        ragged.append(row.text)
        return "skip"

    def parse(block_characters: int) -> tuple[list[Texts], list[str], int]:
        ragged.clear()
        table = pa.csv.read_csv(
            file := _Encoded(text, start),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=4 * block_characters),
            pa.csv.ParseOptions(
                delimiter=layout.separator,
                quote_char='"' if has_quotes else False,
                newlines_in_values=has_quotes,
                invalid_row_handler=set_aside,
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        return table.columns, ragged, file.line_feeds

    try:
        return parse(BLOCK_CHARACTERS)
    except pa.ArrowInvalid:  # A row must fit into a block.
        return parse(len(text) + 1)


def _may_swallow_rows(columns: list[Texts], ragged: list[str], layout: Layout) -> bool:
    """Whether a cell holds something like a row. Only then is the slower, strict reading worth its time."""
    if any("\n" in line or "\r" in line for line in ragged):
        return True
    mark = f"\\x{ord(layout.separator):02x}"
    inner_row = rf"[\r\n](?:[^\r\n{mark}]*{mark}){{{min(layout.width - 1, 20)}}}"
    for cells in columns:
        has_breaks = occurrences(cells, "\n") or occurrences(cells, "\r")
        if has_breaks and pc.any(pc.match_substring_regex(cells, inner_row)).as_py():
            return True
    return False


def _bad_quote(text: str, layout: Layout) -> int | None:
    lines = io.StringIO(text[layout.offset :], newline="")
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=layout.is_spaced, strict=True)
    read = 0
    try:
        for _ in reader:
            read = reader.line_num
    except csv.Error:
        return _line_at(text, layout.offset) + read
    return None


def _located(lines: list[str], text: str) -> str:
    places, position = [], 0
    for line in lines[:FAULTS_SHOWN]:
        if (found := _find_line(text, line, position)) < 0:
            places.append(quoted(line, 80))
        else:
            places.append(f"line {_line_at(text, found):,} {quoted(line, 80)}")
            position = found + 1
    return listed(places, len(lines))


def _find_line(text: str, line: str, position: int) -> int:
    while (position := text.find(line, position)) > 0:
        end = position + len(line)
        if text[position - 1] in "\r\n" and text[end : end + 1] in "\r\n":
            break
        position += 1
    return position


def _line_at(text: str, position: int) -> int:
    return 1 + (text.count("\n", 0, position) or text.count("\r", 0, position))
