"""Surveys an .xls workbook, through xlrd, which alone reads its formatting."""

import io
from typing import Any

import xlrd

from ..markings import with_anchor
from .survey import Area, Style, Survey, cell_name, in_runs


def survey_xls(data: bytes) -> dict[str, Survey]:
    book: Any = xlrd.open_workbook(
        file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
    )
    styles = [
        Style(book.format_map[item.format_key].format_str or "", _is_struck(book, item.font_index))
        for item in book.xf_list
    ]
    surveys = {}
    for title in book.sheet_names():
        surveys[title] = _survey(book, book.sheet_by_name(title), styles)
        book.unload_sheet(title)
    return surveys


def _is_struck(book: Any, font: int) -> bool:
    return font < len(book.font_list) and bool(book.font_list[font].struck_out)


def _survey(book: Any, sheet: Any, styles: list[Style]) -> Survey:
    survey = Survey(
        hidden_rows={row for row, about in sheet.rowinfo_map.items() if about.hidden},
        hidden_columns={column for column, about in sheet.colinfo_map.items() if about.hidden},
        comments=[(cell_name(*place), note.text) for place, note in sheet.cell_note_map.items()],
    )
    styled = {number: survey.cells_of(style) for number, style in enumerate(styles) if style.matters}
    for row in range(sheet.nrows):
        for column in range(sheet.row_len(row)):
            if (cells := styled.get(sheet.cell_xf_index(row, column))) is not None:
                cells.extend((row, column))
    for place, changes in sheet.rich_text_runlist_map.items():
        runs = in_runs(sheet.cell_value(*place), ((at, _is_struck(book, font)) for at, font in changes))
        survey.add_runs(place, runs, styles[sheet.cell_xf_index(*place)].is_struck)
    for link in sheet.hyperlink_list:
        if address := link.url_or_path:
            address = address.decode(errors="replace") if isinstance(address, bytes) else address
            area = Area(link.frowx, link.fcolx, link.lrowx, link.lcolx)
            survey.links.append((area, with_anchor(address, link.textmark)))
    return survey
