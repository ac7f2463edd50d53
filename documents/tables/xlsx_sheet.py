"""Looks through a sheet's XML for what the reader of values would hide, or could not survive.

That reader shows a formula that was never calculated as an empty cell, and allocates a sheet's whole
rectangle at once, which ends the process if two cells are far apart.
"""

import re
from functools import cache
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ParserCreate

from ..markings import with_anchor
from .survey import MAX_AREA, Area, Place, RichText, Room, Style, Survey

_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"#][^"]*)"\s*[,)]', re.IGNORECASE)


class Shared(NamedTuple):
    """What all sheets share, by the number with which a cell refers to it."""

    styles: dict[str, Style]
    lengths: dict[str, int]
    """Of the long texts, which the file holds once and the reader copies into every cell."""
    runs: dict[str, RichText]


def is_on(flag: str | None) -> bool:
    return flag in ("1", "true")


def runs_of(text: Element) -> RichText:
    runs: RichText = []
    for run in text.iterfind("{*}r"):
        is_struck = any(is_on(strike.get("val", "1")) for strike in run.iterfind("{*}rPr/{*}strike"))
        runs.append((run.findtext("{*}t", ""), None if run.find("{*}rPr") is None else is_struck))
    return runs


@cache
def _column(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError("not a column")
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters.upper()))) - 1


def _place(name: str) -> Place:
    letters = name.rstrip("0123456789")
    return int(name[len(letters) :]) - 1, _column(letters)


class Scanner:
    """Streams one sheet, and stops as soon as a limit is passed.

    Handlers for text and end tags would slow every cell, so they are set only where they are needed.
    """

    def __init__(self, title: str, room: Room, shared: Shared, addresses: dict[str, str]) -> None:
        self.title, self.room, self.shared, self.addresses = title, room, shared, addresses
        self.survey = Survey()
        self.styled = {number: self.survey.cells_of(style) for number, style in shared.styles.items()}
        self.zeros: dict[Place, str] = {}
        """The formulas whose stored value is 0."""
        self.has_results = False
        self.cells = self.characters = 0
        self.row = self.column = -1
        self.top = self.left = MAX_AREA
        self.bottom = self.right = -1
        self.cell: dict[str, str] = {}
        self.is_counted = False
        self.formula: list[str] | None = None
        self.value: list[str] | None = None
        self.parser = ParserCreate()
        self.parser.StartElementHandler = self.start

    def scan(self, xml: IO[bytes]) -> None:
        area = 0
        while block := xml.read(1 << 16):
            self.parser.Parse(block)
            self.room.take(self.cells, self.characters)
            self.cells = self.characters = 0
            if self.bottom >= 0:
                area = self.room.require_area(self.title, Area(self.top, self.left, self.bottom, self.right))
        self.parser.Parse(b"", True)
        self.room.area -= area

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.partition(":")[2]
        if tag == "c":
            if name := attributes.get("r"):
                self.row, self.column = _place(name)
            else:
                self.column += 1
            self.cell, self.is_counted = attributes, False
        elif tag in ("v", "is", "f") and not self.is_counted:
            self.count()
            if tag == "f":
                self.formula, self.value = [], None
                self.parser.CharacterDataHandler = self.formula.append
                self.parser.EndElementHandler = self.end_formula
            elif (self.shared.lengths or self.shared.runs) and self.cell.get("t") == "s":
                self.value = []
                self.parser.CharacterDataHandler = self.value.append
                self.parser.EndElementHandler = self.end_shared_text
        elif tag in ("v", "is") and self.formula is not None:
            self.value = []
            self.parser.CharacterDataHandler = self.value.append
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1
            if is_on(attributes.get("hidden")):
                self.survey.hidden_rows.add(self.row)
        elif tag != "t":
            self.start_rare(tag, attributes)

    def start_rare(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "r" and self.formula is None:
            self.read_runs()
        elif tag == "col" and is_on(attributes.get("hidden")):
            self.survey.hide_columns(int(attributes["min"]) - 1, int(attributes["max"]) - 1)
        elif tag == "hyperlink":
            link = next((value for key, value in attributes.items() if key.endswith(":id")), "")
            corners = re.findall(r"[A-Z]+[0-9]+", attributes.get("ref", "").replace("$", ""))
            if corners and (address := self.addresses.get(link)):
                address = with_anchor(address, attributes.get("location"))
                self.survey.links.append((Area(*_place(corners[0]), *_place(corners[-1])), address))
        elif tag == "drawing":
            self.survey.has_drawing = True
        elif tag == "extLst":
            self.is_counted = True  # Its rules have formulas of their own, which are no cells.

    def count(self) -> None:
        self.is_counted = True
        self.cells += 1
        if (styled := self.styled.get(self.cell.get("s", "0"))) is not None:
            styled.extend((self.row, self.column))
        if not (self.top <= self.row <= self.bottom and self.left <= self.column <= self.right):
            self.top, self.bottom = min(self.top, self.row), max(self.bottom, self.row)
            self.left, self.right = min(self.left, self.column), max(self.right, self.column)

    def end_formula(self, tag: str) -> None:
        if tag.rpartition(":")[2] != "c":
            return
        place, formula = (self.row, self.column), "".join(self.formula or []).strip()
        value = "".join(self.value or []).strip()
        if not value and not (self.cell.get("t") in ("str", "inlineStr") and self.value is not None):
            self.survey.uncalculated[place] = formula
        elif value == "0":
            self.zeros[place] = formula
        else:
            self.has_results = True
        if link := _LINK_FORMULA.match(formula):
            self.survey.links.append((Area(*place, *place), link[1]))
        self.listen_for_starts()

    def end_shared_text(self, tag: str) -> None:
        number = "".join(self.value or []).strip()
        self.characters += self.shared.lengths.get(number, 0)
        if runs := self.shared.runs.get(number):
            self.add_runs(runs)
        self.listen_for_starts()

    def read_runs(self) -> None:
        """Of a text that is written in its cell, in several styles."""
        tree = TreeBuilder()
        tree.start("is", {})
        tree.start("r", {})

        def end(tag: str) -> None:
            if (element := tree.end(tag.rpartition(":")[2])).tag == "is":
                self.add_runs(runs_of(element))
                self.listen_for_starts()

        self.parser.StartElementHandler = lambda tag, found: tree.start(tag.rpartition(":")[2], found)
        self.parser.CharacterDataHandler, self.parser.EndElementHandler = tree.data, end

    def add_runs(self, runs: RichText) -> None:
        style = self.shared.styles.get(self.cell.get("s", "0"))
        self.survey.add_runs((self.row, self.column), runs, bool(style and style.is_struck))

    def listen_for_starts(self) -> None:
        self.formula = self.parser.CharacterDataHandler = self.parser.EndElementHandler = None
        self.parser.StartElementHandler = self.start
