"""What a sheet holds besides its values, and how large a workbook may be.

The reader of values knows nothing of how a cell looks, so each format has a module that surveys the rest.
"""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from ...state.errors import InputError
from ..markings import struck
from .number_formats import formatter

MAX_SHEETS = 200
MAX_CELLS = 5_000_000
"""Filled cells, in all the sheets together."""
MAX_CHARACTERS = 50_000_000
MAX_AREA = 20_000_000
"""The cells between each sheet's first and last filled one, in all the sheets together."""
MAX_SHEET_COLUMNS = 16_384

Place = tuple[int, int]
"""A row and a column, each from 0."""
RichText = list[tuple[str, bool | None]]
"""A cell's text in pieces, and whether each is struck. None where the cell's own style decides."""


class Area(NamedTuple):
    """A range of cells, which includes its bottom row and its right column."""

    top: int
    left: int
    bottom: int
    right: int


class Style(NamedTuple):
    number_format: str
    is_struck: bool

    @property
    def matters(self) -> bool:
        return self.is_struck or formatter(self.number_format) is not None


@dataclass
class Survey:
    styled: dict[Style, "array[int]"] = field(default_factory=dict)
    """The cells of each style that matters, as a row and a column in turn. There may be millions."""
    shown: dict[Place, str] = field(default_factory=dict)
    """The cells whose shown text is known without a style."""
    partly_struck: set[Place] = field(default_factory=set)
    links: list[tuple[Area, str]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merges: list[Area] | None = None
    """None where the reader of values gives them."""
    uncalculated: dict[Place, str] = field(default_factory=dict)
    """The formulas that have no stored value."""
    has_drawing: bool = False
    comments: list[tuple[str, str]] = field(default_factory=list)
    """Each a cell's name and a text."""

    def cells_of(self, style: Style) -> "array[int]":
        return self.styled.setdefault(style, array("l"))

    def hide_columns(self, first: int, last: int) -> None:
        self.hidden_columns.update(range(max(first, 0), min(last + 1, MAX_SHEET_COLUMNS)))

    def add_runs(self, place: Place, runs: RichText, is_cell_struck: bool) -> None:
        decided = [(text, is_cell_struck if is_struck is None else is_struck) for text, is_struck in runs]
        pieces = [
            ("".join(text for text, _ in group), is_struck)
            for is_struck, group in groupby((run for run in decided if run[0]), key=lambda run: run[1])
        ]
        if is_cell_struck or any(is_struck for _, is_struck in pieces):
            self.shown[place] = "".join(struck(text) if is_struck else text for text, is_struck in pieces)
            if len(pieces) > 1:
                self.partly_struck.add(place)


def in_runs(text: str, changes: Iterable[tuple[int, bool]]) -> RichText:
    """`changes` say where the font changes, and whether the new one is struck."""
    starts = [(0, None), *changes, (len(text), None)]
    return [(text[start:end], is_struck) for (start, is_struck), (end, _) in pairwise(starts)]


def pairs(numbers: Iterable[int]) -> Iterable[Place]:
    each = iter(numbers)
    return zip(each, each, strict=True)


def cell_name(row: int, column: int) -> str:
    letters, column = "", column + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{letters}{row + 1}"


class Room:
    """What is left of a workbook's limits."""

    def __init__(self, name: str, sheets: int) -> None:
        self.name, self.cells, self.characters, self.area = name, MAX_CELLS, MAX_CHARACTERS, MAX_AREA
        if sheets > MAX_SHEETS:
            raise InputError(
                f"{name} has more than {MAX_SHEETS} sheets. Save those that you need in a new file."
            )

    def take(self, cells: int, characters: int) -> None:
        self.cells, self.characters = self.cells - cells, self.characters - characters
        if self.characters < 0:
            raise InputError(f"{self.name} holds more than {MAX_CHARACTERS:,} characters. Save a part of it.")
        if self.cells < 0:
            raise InputError(
                f"{self.name} has more than {MAX_CELLS:,} filled cells. Save the sheet that you need as CSV."
            )

    def require_area(self, title: str, area: Area) -> int:
        """How many cells it spans."""
        if (size := (area.bottom - area.top + 1) * (area.right - area.left + 1)) > self.area:
            raise InputError(
                f"{self.name}: the sheet {title!r} reaches from {cell_name(area.top, area.left)} to "
                f"{cell_name(area.bottom, area.right)}, and a workbook may span {MAX_AREA:,} cells. "
                "Delete the stray cells far from the table."
            )
        return size
