"""An Excel workbook as an attachment: every sheet for a model to read, and as clean CSV for programs."""

import base64
import csv
import io
import re
from typing import NamedTuple

from ...state.attachment import Attachment
from ...state.characters import is_plain_line
from ...state.file_names import MAX_NAME_BYTES, MAX_PATH_BYTES
from .layout import Layout
from .sheets import UNCALCULATED, Sheet, read_sheets
from .tidying import Rows, Tidy, tidy
from .wording import counted, listed, quoted, within

DESCRIPTION_CHARACTERS = 16_000
WHOLE_SHEET_CHARACTERS = 3_000


class _Table(NamedTuple):
    heading: str
    sheet: Sheet
    tidy: Tidy | None
    csv: str


def attach_workbook(name: str, data: bytes, large: int) -> Attachment:
    files: dict[str, str] = {}
    parts, tables = [], []
    for sheet in read_sheets(name, data):
        heading = f"Sheet {quoted(sheet.title)}{' (hidden)' if sheet.is_hidden else ''}"
        whole, clean, text = _whole(sheet.rows), None, ""
        if sheet.rows:
            clean = tidy(sheet.rows, sheet.merges)
            file = _file_name(name, sheet.title, files)
            files[file] = text = _csv(clean.rows)
            heading += f", which programs find as the clean table {file!r}"
        heading += f"{'.' if sheet.rows else ' has no cells.'}{_warnings(sheet, clean)}"
        comments = [f"Comment on {cell}: {comment!r}\n" for cell, comment in sheet.survey.comments]
        parts.append(f"{heading}\n{whole}{''.join(comments)}")
        tables.append(_Table(heading, sheet, clean, text))
    attachment = Attachment(
        kind="table", text="\n".join(parts), base64=base64.b64encode(data).decode(), sheets=files
    )
    if len(attachment["text"]) > large:
        attachment["description"] = _describe(tables)
    return attachment


def _warnings(sheet: Sheet, clean: Tidy | None) -> str:
    warnings = ""
    if count := len(sheet.survey.uncalculated):
        warnings += (
            f" The file stores no value for {counted(count, 'formula')}, marked {UNCALCULATED}:"
            " such a cell is not empty, and must be worked out."
        )
    if clean and clean.repeats_merged_cells:
        warnings += " There, a cell that is merged over several rows is repeated in each."
    if sheet.survey.has_drawing:
        warnings += " It has a chart, picture or text box, which was not read."
    return warnings


def _whole(rows: Rows) -> str:
    """Everything, in the columns that are used. A run of empty rows is one empty line."""
    used = [place for place in range(len(rows[0]) if rows else 0) if any(row[place] for row in rows)]
    kept: Rows = []
    for row in rows:
        if any(row):
            kept.append(row if len(used) == len(row) else [row[place] for place in used])
        elif kept and kept[-1]:
            kept.append([])
    return _csv(kept)


def _csv(rows: Rows) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(rows)
    if "\r" in (text := out.getvalue()):
        # Some Pythons quote a cell only for the line end in use, so a lone return would split its row.
        return _csv([[re.sub(r"\r\n?", "\n", cell) for cell in row] for row in rows])
    return text


def _file_name(workbook: str, title: str, taken: dict[str, str]) -> str:
    """Distinct in any letter case, since some file systems ignore it."""
    folder, slash, file = workbook.rpartition("/")
    plain = "".join(
        letter if is_plain_line(letter) and letter not in '/\\:<>"|?*' else "_" for letter in title
    )
    room = min(MAX_NAME_BYTES, MAX_PATH_BYTES - len(folder.encode()) - 1) - len(" (200).csv")
    stem = f"{file}.{plain.strip()}".encode()[: max(room, 1)].decode(errors="ignore")
    names = (
        f"{folder}{slash}{stem}{f' ({copy})' if copy > 1 else ''}.csv" for copy in range(1, len(taken) + 2)
    )
    used = {name.casefold() for name in taken}
    return next(name for name in names if name.casefold() not in used)


def _describe(tables: list[_Table]) -> str:
    """Each sheet has an equal share of the room, and what a small one leaves goes to the larger ones."""
    parts, room = {}, DESCRIPTION_CHARACTERS
    order = sorted(range(len(tables)), key=lambda place: len(tables[place].csv))
    for done, place in enumerate(order):
        table = tables[place]
        parts[place] = "\n".join([table.heading, *_describe_sheet(table, room // (len(order) - done))])
        room = max(0, room - len(parts[place]))
    return "\n\n".join(parts[place] for place in range(len(tables)))


def _describe_sheet(table: _Table, room: int) -> list[str]:
    from .description import COLUMN_CHARACTERS, MAX_COLUMNS, describe_rows

    lines, clean = [], table.tidy
    remarks = [
        *(clean.notes if clean else []),
        *(f"{cell}: {text}" for cell, text in table.sheet.survey.comments),
    ]
    if remarks:
        shown = within([quoted(remark, 200) for remark in remarks[:50]], room // 3)
        lines.append(f"Titles, notes and comments, not in the clean table: {listed(shown, len(remarks))}")
    if clean is None:
        return lines
    first, body = clean.rows[0], clean.rows[clean.has_header :]
    if len(table.csv) <= min(room // 2, WHOLE_SHEET_CHARACTERS):
        return [*lines, "All its rows:", *map(repr, clean.rows)]
    odd = []
    if body and len(first) <= MAX_COLUMNS:
        header = first if clean.has_header else None
        layout = Layout(",", False, [], 1, header, len(first), len(_csv([first])) if header else 0, body[:1])
        described = describe_rows(table.csv, layout, min(COLUMN_CHARACTERS, room // 2))
        if len(described) <= max(room, 200) * 1.25:
            return [*lines, described]
        odd = [line for line in described.splitlines() if " Odd: " in line or line.startswith("Totals")]
    names = within([quoted(name) for name in first], max(room, 200))
    lines.append(f"{counted(len(clean.rows), 'row')}, the first: {listed(names, len(first))}")
    return lines + within(odd, room - sum(map(len, lines)))
