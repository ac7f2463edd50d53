"""One sheet of an Excel workbook, as a table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...documents.archives import require_archive
from ...documents.paths import read_bytes
from ...documents.tables.sheets import Sheet, read_sheets
from ...documents.tables.tidying import tidy
from ...state.errors import InputError
from .headers import MAX_TITLE_ROWS, Header, find_header
from .table import QUESTION_COLUMNS, Row, Table, column_places, folded


def read_workbook(path: Path, title: str | None, wanted: Sequence[str]) -> Table:
    data = read_bytes(path)
    require_archive(str(path), data)
    sheet = _chosen(path, [sheet for sheet in read_sheets(str(path), data) if sheet.rows], title)
    cells = tidy(sheet.rows, sheet.merges).rows
    header = find_header(path, _as_headers(cells), wanted)
    names = set(map(folded, wanted or QUESTION_COLUMNS))
    if names.isdisjoint(header.filled):
        # Tidying knows no column's name, and may have taken the header for a title.
        as_saved = find_header(path, _as_headers(sheet.rows), wanted)
        if not names.isdisjoint(as_saved.filled):
            cells, header = sheet.rows, as_saved
    body = [row for row in cells[header.line :] if "".join(row).strip() and row != header.names]
    places = column_places(path, header.names, body, wanted)

    def rows() -> Iterator[Row]:
        for number, row in enumerate(body, 1):
            yield Row(number, {name: row[place] for name, place in places.items()})

    # Without a byte order mark, Excel would open the output in a legacy encoding.
    return Table(path, "workbook", list(places), rows, has_byte_order_mark=True)


def _chosen(path: Path, sheets: list[Sheet], title: str | None) -> Sheet:
    if not sheets:
        raise InputError(f"{path} is empty.")
    shown = [sheet for sheet in sheets if not sheet.is_hidden] or sheets
    found = shown if title is None else [sheet for sheet in sheets if folded(sheet.title) == folded(title)]
    if len(found) == 1:
        return found[0]
    cause = "has several sheets" if title is None else f"has no sheet {title[:40]!r} with any cells"
    titles = ", ".join(repr(sheet.title) for sheet in shown)
    raise InputError(f"{path} {cause}. Choose one with --sheet: {titles}.")


def _as_headers(rows: list[list[str]]) -> list[Header]:
    first = enumerate(rows[: MAX_TITLE_ROWS + 1], 1)
    return [Header(line, line, row, "", False) for line, row in first if "".join(row).strip()]
