"""A workbook as an attachment: every sheet as it is shown for a model, and as clean CSV for programs."""

import re

from ...state.attachment import Attachment
from ..markings import has_struck
from . import LARGE
from .clean_files import as_csv, file_name
from .header import filled
from .sheets import Sheet, read_sheets
from .tidying import Tidy, tidy
from .values import UNCALCULATED, Rows
from .wording import counted, listed, quoted
from .workbook_description import SheetTable, describe_sheets

HIDDEN_ROW, HIDDEN_COLUMN = "hidden row", "hidden column"
MOST_NAMED = 5
_DIGITS = re.compile(r"[0-9.,-]+")


def attach_workbook(name: str, data: bytes) -> Attachment:
    files: dict[str, str] = {}
    parts, tables = [], []
    for sheet in read_sheets(name, data):
        heading = f"Sheet {quoted(sheet.title)}{' (hidden)' if sheet.is_hidden else ''}"
        if sheet.rows:
            table, whole = _read(name, sheet, heading, files)
        else:
            heading += f" has no cells.{_unread(sheet)}"
            table, whole = SheetTable(heading, [], sheet.survey.comments, [], False, "", []), ""
        comments = [f"Comment on {cell}: {comment!r}\n" for cell, comment in table.comments]
        parts.append(f"{table.heading}\n{whole}{''.join(comments)}")
        tables.append(table)
    attachment = Attachment(kind="table", text="\n".join(parts), sheets=files)
    if len(attachment["text"]) > LARGE:
        attachment["description"] = describe_sheets(tables)
    return attachment


def _read(name: str, sheet: Sheet, heading: str, files: dict[str, str]) -> tuple[SheetTable, str]:
    """Adds the sheet's files, and also gives its whole text."""
    clean, shown = tidy(sheet.rows, sheet.merges), sheet.with_links()
    if notes := {row for row, doubt in clean.doubts.items() if doubt.is_certain}:
        clean = clean._replace(rows=[row for row in clean.rows if row not in notes])
    top, left = sheet.origin
    hidden_rows = {row - top for row in sheet.survey.hidden_rows}
    hidden_columns = {column - left for column in sheet.survey.hidden_columns}
    header = [clean.header] if clean.header else []
    stored_rows, shown_rows = clean.cells(_stored(sheet)), clean.cells(shown)
    files[file := file_name(name, sheet.title, files)] = text = as_csv(header + stored_rows)
    heading += f", which programs find as the clean table {file!r}."

    names = [quoted(name) for name in clean.header or ()]
    names = names or [f"column {place + 1}" for place in range(len(clean.columns))]
    examples = _examples(names, stored_rows, shown_rows)
    hidden = sum(row in hidden_rows for row in clean.rows)
    if examples or hidden:
        marked = header + shown_rows
        if hidden:
            marks = [HIDDEN_ROW] * len(header) + ["yes" * (row in hidden_rows) for row in clean.rows]
            marked = [[*row, mark] for row, mark in zip(marked, marks, strict=True)]
        files[beside := file_name(name, f"{sheet.title}.shown", files)] = as_csv(marked)
        heading += (
            f" That has the stored values, with plain, unrounded numbers. {beside!r} has the same rows as a"
            " person sees them, with number formats, links' addresses and marks on what is struck out."
        )
    if count := sum(has_struck(cell) for row in _changed(sheet) for cell in row):
        heading += f" Struck out, but still in the clean table: {counted(count, 'cell')}."
    if hidden:
        heading += f" Hidden, but in both tables: {counted(hidden, 'row')}. See {HIDDEN_ROW!r} in the second."
    if unseen := [
        name for name, column in zip(names, clean.columns, strict=True) if column in hidden_columns
    ]:
        heading += f" Hidden columns: {listed(unseen[: 4 * MOST_NAMED], len(unseen))}."
    titles = [" ".join(filled(row)) for row in shown[: clean.start.row] if filled(row)]
    if titles:
        heading += f" The clean table leaves out {counted(len(titles), 'row')} of titles above it."
    heading += _doubts(clean) + _unread(sheet)
    table = SheetTable(
        heading, titles, sheet.survey.comments, header + stored_rows, bool(header), text, examples
    )
    return table, _whole(shown, clean, hidden_rows, hidden_columns)


def _changed(sheet: Sheet) -> Rows:
    return [shown for shown, stored in zip(sheet.shown, sheet.rows, strict=True) if shown is not stored]


def _stored(sheet: Sheet) -> Rows:
    """A cell that is partly struck keeps its marks, or 900 corrected to 950 would read 900950."""
    (top, left), rows = sheet.origin, list(sheet.rows)
    for row, column in sheet.survey.partly_struck:
        rows[row - top] = list(rows[row - top])
        rows[row - top][column - left] = sheet.shown[row - top][column - left]
    return rows


def _examples(names: list[str], stored: Rows, shown: Rows) -> list[str]:
    """A column that mixes currencies must say so, so there is an example of each form."""
    examples = []
    changed = [pair for pair in zip(stored, shown, strict=True) if pair[0] != pair[1]]
    for place, name in enumerate(names):
        cells = dict.fromkeys(seen[place] for row, seen in changed if seen[place] != row[place])
        forms = {_DIGITS.sub("", cell): cell for cell in reversed(cells)}
        if forms:
            examples.append(
                f"{name} like {listed(map(quoted, list(forms.values())[:MOST_NAMED]), len(forms))}"
            )
    return examples


def _doubts(clean: Tidy) -> str:
    told = ""
    for words, kind in (
        ("Notes, which the clean table leaves out", ("note", True)),
        ("In the clean table, but perhaps only notes", ("note", False)),
        ("In the clean table, but perhaps totals that would double a sum", ("total", False)),
    ):
        if texts := [doubt.text for doubt in clean.doubts.values() if (doubt.kind, doubt.is_certain) == kind]:
            told += f" {words}: {listed((quoted(text, 200) for text in texts[:MOST_NAMED]), len(texts))}."
    if clean.merges:
        told += " In the clean table, a cell that is merged over several rows is repeated in each."
    return told


def _unread(sheet: Sheet) -> str:
    told = ""
    if count := len(sheet.survey.uncalculated):
        told += (
            f" The file stores no value for {counted(count, 'formula')}, marked {UNCALCULATED}:"
            " such a cell is not empty, and must be worked out."
        )
    if sheet.survey.has_drawing:
        told += " It has a chart, picture or text box, which was not read."
    return told


def _whole(rows: Rows, clean: Tidy, hidden_rows: set[int], hidden_columns: set[int]) -> str:
    """Everything, in the columns that are used. A run of empty rows is one empty line."""
    used = [place for place in range(len(rows[0])) if any(row[place] for row in rows)]
    kept: Rows = []
    for number, row in enumerate(rows):
        if any(row):
            cells = row if len(used) == len(row) else [row[place] for place in used]
            if number == clean.start.row:
                cells = [
                    f"{cell} ({HIDDEN_COLUMN})" if place in hidden_columns else cell
                    for place, cell in zip(used, cells, strict=True)
                ]
            kept.append([*cells, f"({HIDDEN_ROW})"] if number in hidden_rows else cells)
        elif kept and kept[-1]:
            kept.append([])
    return as_csv(kept)
