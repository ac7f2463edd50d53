"""What someone who writes a program is shown in place of a large workbook's rows."""

from typing import NamedTuple

from .clean_files import as_csv
from .layout import clean_layout
from .values import Rows
from .wording import counted, listed, quoted, within

DESCRIPTION_CHARACTERS = 16_000
WHOLE_SHEET_CHARACTERS = 3_000


class SheetTable(NamedTuple):
    heading: str
    titles: list[str]
    comments: list[tuple[str, str]]
    rows: Rows
    has_header: bool
    csv: str
    examples: list[str]
    """For each column that is shown otherwise than it is stored, how."""


def describe_sheets(tables: list[SheetTable]) -> str:
    """Each sheet has an equal share of the room, and what a small one leaves goes to the larger ones."""
    parts, room = {}, DESCRIPTION_CHARACTERS
    order = sorted(range(len(tables)), key=lambda place: len(tables[place].csv))
    for done, place in enumerate(order):
        table = tables[place]
        parts[place] = "\n".join([table.heading, *_describe_sheet(table, room // (len(order) - done))])
        room = max(0, room - len(parts[place]))
    return "\n\n".join(parts[place] for place in range(len(tables)))


def _describe_sheet(table: SheetTable, room: int) -> list[str]:
    from .description import COLUMN_CHARACTERS, MAX_COLUMNS, describe_rows

    lines = []
    remarks = [*table.titles, *(f"{cell}: {text}" for cell, text in table.comments)]
    if remarks:
        shown = within([quoted(remark, 200) for remark in remarks[:50]], room // 3)
        lines.append(f"Titles and comments, not in the clean table: {listed(shown, len(remarks))}")
    if not table.rows:
        return lines
    if table.examples:
        lines.append(f"As shown: {listed(within(table.examples, room // 4), len(table.examples), '; ')}")
    first, body = table.rows[0], table.rows[table.has_header :]
    if len(table.csv) <= min(room // 2, WHOLE_SHEET_CHARACTERS):
        return [*lines, "All its rows:", *map(repr, table.rows)]
    odd = []
    if body and len(first) <= MAX_COLUMNS:
        layout = clean_layout(first, table.has_header, len(as_csv([first])))
        described = describe_rows(table.csv, layout, min(COLUMN_CHARACTERS, room // 2))
        if len(described) <= max(room, 200) * 1.25:
            return [*lines, described]
        odd = [line for line in described.splitlines() if " Odd: " in line or line.startswith("Totals")]
    names = within([quoted(name) for name in first], max(room, 200))
    lines.append(f"{counted(len(table.rows), 'row')}, the first: {listed(names, len(first))}")
    return lines + within(odd, room - sum(map(len, lines)))
