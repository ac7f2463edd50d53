"""Surveys an .ods workbook, which stores each cell's shown text beside its value."""

from collections.abc import Iterator
from itertools import product
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from .survey import Area, Place, Room, Style, Survey, cell_name

_TABLE, _TEXT, _OFFICE, _STYLE, _DRAWING = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "text", "office", "style", "drawing")
)
_ADDRESS = "{http://www.w3.org/1999/xlink}href"
_STRUCK = Style("", is_struck=True)


def survey_ods(name: str, archive: ZipFile) -> dict[str, Survey]:
    scanner = _Scanner(Room(name, 0))
    for part in ("styles.xml", "content.xml"):
        if part in archive.namelist():
            with archive.open(part) as xml:
                for event, element in iterparse(xml, ("start", "end")):
                    if event == "end":
                        scanner.end(element)
                    elif element.tag == f"{_TABLE}table":
                        scanner.begin_sheet(element.get(f"{_TABLE}name", ""))
    return scanner.surveys


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"


class _Scanner:
    def __init__(self, room: Room) -> None:
        self.room = room
        self.surveys: dict[str, Survey] = {}
        self.strikes: dict[str | None, bool | None] = {}
        """Whether each style strikes its text, if it says."""
        self.survey, self.row = Survey(), 0
        self.column_styles: list[tuple[int, str | None]] = []
        """Where each run of like columns ends, and the style of its cells."""

    def begin_sheet(self, title: str) -> None:
        self.surveys[title] = self.survey = Survey(merges=[])
        self.row, self.column_styles = 0, []

    def end(self, element: Element) -> None:
        if element.tag == f"{_TABLE}table-row":
            self.add_row(element)
            element.clear()
        elif element.tag == f"{_TABLE}table-column":
            first = self.column_styles[-1][0] if self.column_styles else 0
            end = first + _count(element, "columns-repeated")
            self.column_styles.append((end, element.get(f"{_TABLE}default-cell-style-name")))
            if _is_hidden(element):
                self.survey.hide_columns(first, end - 1)
        elif element.tag == f"{_STYLE}style":
            lines = [
                text.attrib[key]
                for text in element.findall(f"{_STYLE}text-properties")
                for key in (f"{_STYLE}text-line-through-style", f"{_STYLE}text-line-through-type")
                if key in text.attrib
            ]
            inherited = self.strikes.get(element.get(f"{_STYLE}parent-style-name"))
            self.strikes[element.get(f"{_STYLE}name", "")] = "none" not in lines if lines else inherited
        elif element.tag in (f"{_DRAWING}frame", f"{_DRAWING}custom-shape"):
            self.survey.has_drawing = True

    def add_row(self, row: Element) -> None:
        rows, column = range(self.row, self.row + _count(row, "rows-repeated")), 0
        for cell in row:
            columns = range(column, column + _count(cell, "columns-repeated"))
            if len(cell) or f"{_OFFICE}value-type" in cell.attrib:
                # One element may stand for any number of like cells.
                self.room.take(len(rows) * len(columns), 0)
                for place in product(rows, columns):
                    self.add_cell(place, cell)
                if _is_hidden(row):
                    self.survey.hidden_rows.update(rows)
            elif formula := cell.get(f"{_TABLE}formula"):
                self.survey.uncalculated[self.row, column] = formula.partition("=")[2]
            column = columns.stop
        self.row = rows.stop

    def add_cell(self, place: Place, cell: Element) -> None:
        survey, (row, column) = self.survey, place
        style = cell.get(f"{_TABLE}style-name")
        style = style or next((name for end, name in self.column_styles if column < end), None)
        is_struck, lines = bool(self.strikes.get(style)), cell.findall(f"{_TEXT}p")
        runs = [run for line in lines for run in (("\n", None), *self.runs(line, None))][1:]
        text, kind = "".join(piece for piece, _ in runs), cell.get(f"{_OFFICE}value-type")
        is_number = kind in ("float", "currency", "percentage")
        if is_number and text and text != cell.get(f"{_OFFICE}value"):
            survey.shown[place] = text
        if text and (is_number or kind == "string"):
            survey.add_runs(place, runs, is_struck)
        elif is_struck:
            survey.cells_of(_STRUCK).extend(place)
        for link in (link for line in lines for link in line.iter(f"{_TEXT}a")):
            if not (address := link.get(_ADDRESS, "#")).startswith("#"):
                survey.links.append((Area(*place, *place), address))
        for comment in cell.findall(f"{_OFFICE}annotation"):
            said = ("".join(line.itertext()) for line in comment.findall(f"{_TEXT}p"))
            survey.comments.append((cell_name(*place), "\n".join(said)))
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if height * width > 1 and survey.merges is not None:
            survey.merges.append(Area(row, column, row + height - 1, column + width - 1))

    def runs(self, element: Element, is_struck: bool | None) -> Iterator[tuple[str, bool | None]]:
        own = self.strikes.get(element.get(f"{_TEXT}style-name"))
        is_struck = is_struck if own is None else own
        if element.tag == f"{_TEXT}s":
            yield " " * min(int(element.get(f"{_TEXT}c", 1)), 100), is_struck
        elif element.tag in (f"{_TEXT}tab", f"{_TEXT}line-break"):
            yield "\t" if element.tag.endswith("tab") else "\n", is_struck
        yield element.text or "", is_struck
        for inner in element:
            yield from self.runs(inner, is_struck)
            yield inner.tail or "", is_struck
