"""Reads the sheets of an Excel workbook as rows of text."""

import io
from collections.abc import Iterator
from typing import NamedTuple
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...state.errors import InputError
from .survey import MAX_CHARACTERS, Survey, survey_workbook, too_much_text
from .tidying import Merge, Rows
from .values import rows_as_text

UNCALCULATED = "#UNCALCULATED"
"""Begins the text of a cell whose formula has no stored value."""


class Sheet(NamedTuple):
    title: str
    is_hidden: bool
    rows: Rows
    """Empty if no cell is filled."""
    merges: list[Merge]
    survey: Survey


def read_sheets(name: str, data: bytes) -> list[Sheet]:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            surveys = survey_workbook(name, archive)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            return list(_sheets(name, book, surveys))
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException:
        # The zip, XML and Excel readers each have many errors, and a panic in Rust is no Exception.
        raise InputError(
            f"{name} is damaged, or is no Excel workbook. Open it in Excel, and save it again as .xlsx."
        ) from None


def _sheets(name: str, book: CalamineWorkbook, surveys: dict[str, Survey]) -> Iterator[Sheet]:
    characters = 0
    for about in book.sheets_metadata:
        rows, merges, survey = [], [], surveys.get(about.name, Survey())
        if about.typ == SheetTypeEnum.WorkSheet and surveys[about.name].cells:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            rows, merges = _cells(sheet, survey, name, MAX_CHARACTERS - characters)
            characters += sum(sum(map(len, row)) for row in rows)
        yield Sheet(about.name, about.visible != SheetVisibleEnum.Visible, rows, merges, survey)


def _cells(sheet: CalamineSheet, survey: Survey, name: str, room: int) -> tuple[Rows, list[Merge]]:
    found = rows_as_text(sheet.to_python(preserve_errors=True))
    if sum(sum(map(len, row)) for row in found) > room:
        raise too_much_text(name)
    # A formula with no value may lie outside the rectangle that the reader returns.
    corners = [*survey.uncalculated, *(corner for corner in (sheet.start, sheet.end) if corner and found)]
    if not corners:
        return [], []
    top, left = (min(side) for side in zip(*corners, strict=True))
    height, width = (
        max(side) + 1 - low for side, low in zip(zip(*corners, strict=True), (top, left), strict=True)
    )
    rows = found
    if survey.uncalculated:
        rows = [[""] * width for _ in range(height)]
        first_row, first_column = sheet.start or (top, left)
        for place, row in enumerate(found, first_row - top):
            rows[place][first_column - left : first_column - left + len(row)] = row
        for (row, column), formula in survey.uncalculated.items():
            rows[row - top][column - left] = f"{UNCALCULATED} ={formula}".removesuffix(" =")
    merges = [
        Merge(start[0] - top, start[1] - left, end[0] - top, end[1] - left)
        for start, end in sheet.merged_cell_ranges
        if 0 <= start[0] - top < height and 0 <= start[1] - left < width
    ]
    return (rows, merges) if any("".join(row).strip() for row in rows) else ([], [])
