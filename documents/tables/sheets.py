"""Reads the sheets of a workbook as rows of text: as they are stored, and as they are shown."""

import io
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ...state.errors import InputError
from ...state.file_names import suffix_of
from ..archives import locked, require_archive
from ..markings import linked, struck
from .cell_types import BY_TYPE, GENERAL
from .number_formats import formatter
from .parts import WorkbookParts
from .survey import Area, Place, Room, Survey, pairs
from .values import UNCALCULATED, Rows, rows_as_text

_DECIMAL = re.compile(r"-?\d+\.\d+")


class Sheet(NamedTuple):
    title: str
    is_hidden: bool
    survey: Survey
    """Its places count from the sheet's corner. The others count from `origin`."""
    origin: Place = (0, 0)
    rows: Rows = []  # noqa: RUF012 (never changed)
    """The stored values. Empty if no cell is filled."""
    shown: Rows = []  # noqa: RUF012
    """With number formats, and with what is struck marked. A row that looks as it is stored is shared."""
    merges: list[Area] = []  # noqa: RUF012
    decimals_as_text: frozenset[Place] = frozenset()
    """The cells that hold a text such as `1.202`, which `rows` can't tell from the number."""
    types: Rows = []  # noqa: RUF012
    """Each cell's, as in `cell_types`, where they were asked for. Rows with the same types share a list."""

    def with_links(self) -> Rows:
        """The shown rows, with the address of each link."""
        (top, left), rows = self.origin, list(self.shown)
        for area, address in self.survey.links:
            for row in range(max(area.top - top, 0), min(area.bottom - top + 1, len(rows))):
                rows[row] = cells = list(rows[row])
                for column in range(max(area.left - left, 0), min(area.right - left + 1, len(cells))):
                    cells[column] = cells[column] and linked(cells[column], address)
        return rows


def read_sheets(name: str, data: bytes, with_types: bool = False) -> list[Sheet]:
    try:
        # The survey of a zip archive comes first, since it refuses what would end the process.
        surveys = None if _is_xls(name, data) else _survey_archive(name, data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            if surveys is None:
                from .xls import survey_xls

                surveys = survey_xls(data)
            return list(_sheets(name, book, surveys, with_types))
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except PasswordError:
        raise locked(name) from None
    except BaseException:
        # The zip, XML and Excel readers each have many errors, and a panic in Rust is no Exception.
        raise InputError(
            f"{name} is damaged, or is no workbook. Open it, and save it again as .xlsx."
        ) from None


def _is_xls(name: str, data: bytes) -> bool:
    return suffix_of(name) == ".xls" and not data.startswith(b"PK")


def _survey_archive(name: str, data: bytes) -> dict[str, Survey]:
    from .ods import survey_ods
    from .xlsb import survey_xlsb
    from .xlsx import survey_xlsx

    require_archive(name, data)
    with ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            return survey_ods(name, archive)
        package = WorkbookParts(archive)
        return survey_xlsb(package) if package.main.endswith(".bin") else survey_xlsx(name, package)


def _sheets(
    name: str, book: CalamineWorkbook, surveys: dict[str, Survey], with_types: bool
) -> Iterator[Sheet]:
    room = Room(name, len(book.sheets_metadata))
    for about in book.sheets_metadata:
        survey = surveys.get(about.name, Survey())
        sheet = Sheet(about.name, about.visible != SheetVisibleEnum.Visible, survey)
        if about.typ == SheetTypeEnum.WorkSheet:
            source = book.get_sheet_by_name(about.name, load_merged_cells=survey.merges is None)
            sheet = _with_cells(sheet, source, room, with_types)
        yield sheet


def _with_cells(sheet: Sheet, source: CalamineSheet, room: Room, with_types: bool) -> Sheet:
    survey = sheet.survey
    # A formula with no value may lie outside the rectangle that the reader returns.
    corners = [*survey.uncalculated, *(corner for corner in (source.start, source.end) if corner)]
    if not corners:
        return sheet
    top, left, bottom, right = (end(side) for end in (min, max) for side in zip(*corners, strict=True))
    room.area -= room.require_area(sheet.title, Area(top, left, bottom, right))
    values: list[list[Any]] = source.to_python(preserve_errors=True)
    if survey.uncalculated:
        found, values = values, [[""] * (right - left + 1) for _ in range(top, bottom + 1)]
        first_row, first_column = source.start or (top, left)
        for place, row in enumerate(found, first_row - top):
            values[place][first_column - left : first_column - left + len(row)] = row
        for (row, column), formula in survey.uncalculated.items():
            values[row - top][column - left] = f"{UNCALCULATED} ={formula}".removesuffix(" =")
    rows = rows_as_text(values)
    room.take(sum(len(row) - row.count("") for row in rows), sum(sum(map(len, row)) for row in rows))
    if not any("".join(row).strip() for row in rows):
        return sheet
    merged = survey.merges
    if merged is None:
        merged = [Area(*start, *end) for start, end in source.merged_cell_ranges]
    merges = [
        Area(area.top - top, area.left - left, area.bottom - top, area.right - left)
        for area in merged
        if top <= area.top <= bottom and left <= area.left <= right
    ]
    types = _types(values, survey, top, left) if with_types else []
    shown = _shown(values, rows, survey, top, left)
    decimals = frozenset(
        (row, column)
        for row, cells in enumerate(values)
        for column, value in enumerate(cells)
        if type(value) is str and "." in value and _DECIMAL.fullmatch(value)
    )
    return sheet._replace(
        origin=(top, left), rows=rows, shown=shown, merges=merges, decimals_as_text=decimals, types=types
    )


def _types(values: list[list[Any]], survey: Survey, top: int, left: int) -> Rows:
    types = [[BY_TYPE.get(type(value), "") for value in row] for row in values]
    for style, cells in survey.styled.items():
        for row, column in pairs(cells):
            row, column = row - top, column - left
            if 0 <= row < len(types) and 0 <= column < len(types[0]):
                if style.is_struck:  # Only its text has the marks for that.
                    types[row][column] = ""
                elif types[row][column] == GENERAL:
                    types[row][column] = style.number_format
    shared: dict[tuple[str, ...], list[str]] = {}
    return [shared.setdefault(tuple(row), row) for row in types]


def _shown(values: list[list[Any]], rows: Rows, survey: Survey, top: int, left: int) -> Rows:
    shown, height, width = list(rows), len(rows), len(rows[0])

    def show(row: int, column: int, text: str) -> None:
        if shown[row] is rows[row]:
            shown[row] = list(rows[row])
        shown[row][column] = text

    for style, cells in survey.styled.items():
        in_format = cache(formatter(style.number_format) or str)
        for row, column in pairs(cells):
            row, column = row - top, column - left
            if 0 <= row < height and 0 <= column < width and (stored := rows[row][column]):
                text = in_format(stored) if type(values[row][column]) in (float, int) else stored
                if style.is_struck or text != stored:
                    show(row, column, struck(text) if style.is_struck else text)
    for (row, column), text in survey.shown.items():
        if 0 <= row - top < height and 0 <= column - left < width:
            show(row - top, column - left, text)
    survey.styled, survey.shown = {}, {}
    return shown
