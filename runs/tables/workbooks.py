"""One sheet of a workbook, as a table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...documents.isolation import contained
from ...documents.paths import read_bytes
from ...documents.tables.header import filled, folded
from ...documents.tables.number_formats import with_all_digits
from ...documents.tables.sheets import Sheet, read_sheets
from ...documents.tables.tidying import Tidy, tidy
from ...documents.tables.wording import counted
from ...state.errors import InputError
from .headers import expected_names, guesses, no_header, require_one_header
from .table import Row, Table, column_places


def read_workbook(path: Path, title: str | None, wanted: Sequence[str], header_row: int | None) -> Table:
    sheets = contained(read_sheets, str(path), read_bytes(path), True)
    sheet = _chosen(path, [sheet for sheet in sheets if sheet.rows], title)
    numbers = range(sheet.origin[0] + 1, sheet.origin[0] + 1 + len(sheet.rows))
    given = None if header_row is None else header_row - numbers.start
    if given is not None and not (header_row in numbers and filled(sheet.rows[given])):
        raise no_header(path, header_row)
    clean = tidy(sheet.rows, sheet.merges, expected_names(wanted), given)
    require_one_header(path, "row", clean.start, numbers, wanted)
    stored, formatted, shown = map(clean.cells, (sheet.rows, sheet.shown, sheet.with_links()))
    types = clean.cells(sheet.types)
    places = column_places(path, clean.header or stored[0], stored, wanted)

    def by_name(cells: list[str]) -> dict[str, str]:
        return {name: cells[place] for name, place in places.items()}

    def rows() -> Iterator[Row]:
        for row, plain, cells, seen, kinds in zip(clean.rows, stored, formatted, shown, types, strict=True):
            typed = {name: (plain[place], kinds[place]) for name, place in places.items() if kinds[place]}
            as_text = frozenset(
                name
                for name, place in places.items()
                if (row, clean.columns[place]) in sheet.decimals_as_text
            )
            if seen == plain:
                yield Row(numbers[row], by_name(plain), decimals_as_text=as_text, typed=typed)
            else:
                exact = list(map(with_all_digits, cells, plain))
                yield Row(numbers[row], by_name(exact), None, by_name(seen), by_name(plain), as_text, typed)

    titles = [" ".join(filled(row)) for row in sheet.rows[: clean.start.row] if given is None and filled(row)]
    doubts = {numbers[row]: doubt for row, doubt in clean.doubts.items()}
    remarks = guesses("row", numbers[clean.start.row], titles, doubts) + _hidden(sheet, clean)
    # Without a byte order mark, Excel would open the output in a legacy encoding.
    return Table(path, "workbook", list(places), rows, None, True, frozenset(doubts), tuple(remarks))


def _hidden(sheet: Sheet, clean: Tidy) -> list[str]:
    (top, left), survey = sheet.origin, sheet.survey
    rows = sum(top + row in survey.hidden_rows for row in clean.rows)
    columns = sum(left + column in survey.hidden_columns for column in clean.columns)
    hidden = " and ".join(counted(*pair) for pair in ((rows, "row"), (columns, "column")) if pair[0])
    return [f"Hidden in the sheet, but read like the rest: {hidden}."] if hidden else []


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
