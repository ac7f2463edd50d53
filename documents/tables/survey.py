"""Looks through a workbook's XML for what its reader would hide, or could not survive.

The reader shows a formula that was never calculated as an empty cell, passes over comments, and
allocates a sheet's whole rectangle at once, which ends the process if two cells are far apart.
"""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cache
from typing import IO
from xml.etree.ElementTree import Element, fromstring, iterparse
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

from ...state.errors import InputError

MAX_SHEETS = 200
MAX_CELLS = 5_000_000
"""Filled cells, in all the sheets together."""
MAX_CHARACTERS = 50_000_000
MAX_AREA = 20_000_000
"""The cells between each sheet's first and last filled one, in all the sheets together."""

Place = tuple[int, int]
"""A row and a column, each from 0."""


@dataclass
class Survey:
    cells: int = 0
    area: int = 0
    characters: int = 0
    """Counts only long shared texts, which the file holds once and the reader copies into every cell."""
    uncalculated: dict[Place, str] = field(default_factory=dict)
    """The formulas that have no stored value."""
    zeros: dict[Place, str] = field(default_factory=dict)
    """The formulas whose stored value is 0."""
    has_results: bool = False
    has_drawing: bool = False
    comments: list[tuple[str, str]] = field(default_factory=list)
    """Each a cell's name and a text."""


def survey_workbook(name: str, archive: ZipFile) -> dict[str, Survey]:
    """A survey of each sheet, by its name."""
    parts = {part.lower().replace("\\", "/"): part for part in archive.namelist()}

    def links(part: str) -> dict[str, str]:
        folder, file = posixpath.split(part)
        listing = parts.get(posixpath.join(folder, "_rels", f"{file}.rels"))
        return {
            link.attrib["Id"]: posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"]))[
                1:
            ].lower()
            for link in (fromstring(archive.read(listing)) if listing else [])
        }

    main = next((part for part in links("").values() if "workbook" in part), "xl/workbook.xml")
    book, targets = fromstring(archive.read(parts[main])), links(main)
    if len(sheets := book.findall("{*}sheets/{*}sheet")) > MAX_SHEETS:
        raise InputError(f"{name} has more than {MAX_SHEETS} sheets. Save those that you need in a new file.")
    long_texts: dict[str, int] = {}
    for part in parts:
        if part.endswith("sharedstrings.xml"):
            with archive.open(parts[part]) as xml:
                long_texts |= _long_texts(xml)
    surveys: dict[str, Survey] = {}
    for sheet in sheets:
        title = sheet.attrib["name"]
        if not (link := next((value for key, value in sheet.items() if key.endswith("}id")), "")):
            continue  # A sheet of macros has no part.
        scanner = _Scanner(name, title, list(surveys.values()), long_texts)
        with archive.open(parts[targets[link]]) as xml:
            surveys[title] = survey = scanner.scan(xml)
        for part in links(targets[link]).values():
            if part in parts and re.search(r"/comments?\d*\.xml$", part):
                survey.comments += _comments(fromstring(archive.read(parts[part])))
    # Some libraries store 0 for every formula, and ask Excel to calculate them on opening.
    asks_to_calculate = any(item.get("fullCalcOnLoad") in ("1", "true") for item in book.findall("{*}calcPr"))
    if asks_to_calculate and not any(survey.has_results for survey in surveys.values()):
        for survey in surveys.values():
            survey.uncalculated |= survey.zeros
    return surveys


def too_much_text(name: str) -> InputError:
    return InputError(f"{name} holds more than {MAX_CHARACTERS:,} characters. Save a part of it.")


def _long_texts(xml: IO[bytes]) -> dict[str, int]:
    """The lengths of the long shared texts, by the number with which a cell refers to each."""
    lengths = {}
    items = (item for _, item in iterparse(xml) if item.tag.rpartition("}")[2] == "si")
    for number, item in enumerate(items):
        if (length := sum(map(len, item.itertext()))) > 50:
            lengths[str(number)] = length
        item.clear()
    return lengths


def _comments(root: Element) -> list[tuple[str, str]]:
    found = root.iterfind("{*}commentList/{*}comment")
    return [
        (item.get("ref", ""), "".join(run.text or "" for run in item.iterfind(".//{*}t"))) for item in found
    ]


@cache
def _column(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError("not a column")
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters.upper()))) - 1


def cell_name(row: int, column: int) -> str:
    letters, column = "", column + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{letters}{row + 1}"


class _Scanner:
    """Streams one sheet, and stops as soon as a limit is passed."""

    def __init__(self, name: str, title: str, earlier: list[Survey], long_texts: dict[str, int]) -> None:
        self.long_texts = long_texts
        self.characters_left = MAX_CHARACTERS - sum(survey.characters for survey in earlier)
        self.name, self.title, self.survey = name, title, Survey()
        self.cells_left = MAX_CELLS - sum(survey.cells for survey in earlier)
        self.area_left = MAX_AREA - sum(survey.area for survey in earlier)
        self.row = self.column = -1
        self.top = self.left = MAX_AREA
        self.bottom = self.right = -1
        self.kind, self.is_counted = "", False
        self.formula: list[str] | None = None
        self.value: list[str] | None = None
        self.parser = ParserCreate()
        self.parser.StartElementHandler = self.start

    def scan(self, xml: IO[bytes]) -> Survey:
        while block := xml.read(1 << 16):
            self.parser.Parse(block)
            self.check_limits()
        self.parser.Parse(b"", True)
        return self.survey

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.partition(":")[2]
        if tag == "c":
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                self.row, self.column = int(place[len(letters) :]) - 1, _column(letters)
            else:
                self.column += 1
            self.kind, self.is_counted = attributes.get("t", ""), False
        elif tag in ("v", "is", "f") and not self.is_counted:
            self.count()
            if tag == "v" and self.kind == "s" and self.long_texts:
                self.parser.CharacterDataHandler = self.add_text
            elif tag == "f":
                # Handlers for text and end tags would slow every cell, so they are set only for a formula.
                self.formula, self.value = [], None
                self.parser.CharacterDataHandler, self.parser.EndElementHandler = (
                    self.formula.append,
                    self.end,
                )
        elif tag in ("v", "is") and self.formula is not None:
            self.value = []
            self.parser.CharacterDataHandler = self.value.append
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1
        elif tag == "drawing":
            self.survey.has_drawing = True
        elif tag == "extLst":
            self.is_counted = True  # Its rules have formulas of their own, which are no cells.

    def end(self, tag: str) -> None:
        if tag.rpartition(":")[2] != "c":
            return
        place, formula = (self.row, self.column), "".join(self.formula or []).strip()
        value = "".join(self.value or []).strip()
        if not value and not (self.kind in ("str", "inlineStr") and self.value is not None):
            self.survey.uncalculated[place] = formula
        elif value == "0":
            self.survey.zeros[place] = formula
        else:
            self.survey.has_results = True
        self.formula = self.parser.CharacterDataHandler = self.parser.EndElementHandler = None

    def add_text(self, number: str) -> None:
        self.survey.characters += self.long_texts.get(number, 0)
        self.parser.CharacterDataHandler = None

    def count(self) -> None:
        self.is_counted = True
        self.survey.cells += 1
        if not (self.top <= self.row <= self.bottom and self.left <= self.column <= self.right):
            self.top, self.bottom = min(self.top, self.row), max(self.bottom, self.row)
            self.left, self.right = min(self.left, self.column), max(self.right, self.column)

    def check_limits(self) -> None:
        if self.survey.characters > self.characters_left:
            raise too_much_text(self.name)
        if self.survey.cells > self.cells_left:
            raise InputError(
                f"{self.name} has more than {MAX_CELLS:,} filled cells. Save the sheet that you need as CSV."
            )
        if self.survey.cells:
            self.survey.area = (self.bottom - self.top + 1) * (self.right - self.left + 1)
        if self.survey.area > self.area_left:
            raise InputError(
                f"{self.name}: the sheet {self.title!r} reaches from {cell_name(self.top, self.left)} to "
                f"{cell_name(self.bottom, self.right)}, and a workbook may span {MAX_AREA:,} cells. "
                "Delete the stray cells far from the table."
            )
