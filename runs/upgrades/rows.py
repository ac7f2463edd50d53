"""Until 0.2.0, a batch's folder kept no rows. They are read back from the output that it wrote."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...state.errors import InputError
from ..columns import AddedColumns
from ..drafts import PRIVATE
from ..log import SAMPLES, SETBACKS, Entry, read_log
from ..output.ownership import is_edited
from ..output.rows import ROWS, Layout, store_rows
from ..tables.headers import SEPARATORS
from ..tables.row_files import RowFile, find_row_file
from ..tables.table import QUESTION_COLUMNS, folded
from ..tables.template import Template
from ..tables.writing import JSON_SUFFIXES, Shape


def recover_rows(output: Path, folder: Path, settings: Entry) -> None:
    if (folder / ROWS).exists():
        return
    if not (output.is_file() and output.stat().st_size) or is_edited(output, folder):
        raise InputError(
            f"An older Ripieno began the batch in {folder}, and {output} is not as it wrote it. "
            "Move any such file away, and run the batch's command again: it repeats no call."
        )
    shape, rows = _json_rows(output) if output.suffix.lower() in JSON_SUFFIXES else _csv_rows(output)
    columns, added = _split(shape.columns, settings.get("schema"))
    headings = {
        str(entry["id"]): (entry.get("fingerprint"), entry.get("file"))
        for log in (SETBACKS, SAMPLES)
        for _, entry in read_log(folder / log)
    }
    is_folder = columns == ["file"] and not all(map(str.isdigit, headings))

    def lines() -> Iterator[dict[str, Any]]:
        for position, row in enumerate(rows, 1):
            cells = {name: row[name] for name in columns if name in row}
            id = _name_in(row["file"], headings) if is_folder else str(position)
            fingerprint, file = headings.get(id, (None, None))
            line = {"id": id, "cells": cells, "fingerprint": fingerprint}
            if row[added.own["status"]] == "skipped":
                line["is_skipped"] = True
            yield line | ({"file": _file(output.parent, file, cells)} if file else {})

    template = settings.get("template")
    named = set(map(folded, QUESTION_COLUMNS if template is None else Template(template).names))
    asked = [column for column in columns if folded(column) in named]
    has_files = any(file for _, file in headings.values())
    mode = output.stat().st_mode & 0o666 | PRIVATE
    store_rows(folder, Layout(shape._replace(columns=columns), asked, has_files, None, mode), lines())


def _csv_rows(output: Path) -> tuple[Shape, list[dict[str, Any]]]:
    with output.open(encoding="utf-8", newline="") as file:
        has_mark = file.read(1) == "\ufeff"
    for separator in SEPARATORS:
        with output.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, delimiter=separator)
            columns = list(reader.fieldnames or ())
            if any(name.replace("ripieno_", "") == "tokens" for name in columns[-5:]):
                return Shape(columns, "csv", separator, has_mark), list(reader)
    raise InputError(f"{output} is not the output of a batch.")


def _json_rows(output: Path) -> tuple[Shape, list[dict[str, Any]]]:
    with output.open("rb") as file:
        rows = list(map(json.loads, file))
    # The added keys end every line, but a later line may bring a new key of the input's, or an error.
    columns: list[str] = []
    for row in rows:
        place = len(columns)
        for key in reversed(row):
            if key in columns:
                place = min(place, columns.index(key))
            else:
                columns.insert(place, key)
    return Shape(columns, "json"), rows


def _split(columns: list[str], schema: dict[str, Any] | None) -> tuple[list[str], AddedColumns]:
    """The input's columns: those to which a batch would have added just the rest."""
    count = len(AddedColumns([], schema).names())
    for own in range(max(len(columns) - count, 1), len(columns)):
        added = AddedColumns(columns[:own], schema)
        wanted = [name for name in added.names() if name in columns[own:]]
        if wanted == columns[own:] and added.own["answer"] in wanted:
            return columns[:own], added
    raise InputError("The output lacks a batch's columns. Run the batch's command again.")


def _name_in(cell: str, names: dict[str, Any]) -> str:
    """A name that looks like a formula was written after an apostrophe."""
    return cell[1:] if cell not in names and cell.startswith("'") else cell


def _file(beside: Path, name: str, cells: dict[str, Any]) -> RowFile:
    """The input's place wasn't recorded, so a file is only found if its path leads from the output's."""
    for cell in cells.values():
        if isinstance(cell, str) and cell.endswith(name):
            try:
                return find_row_file(beside.absolute(), cell)
            except InputError:
                continue
    return RowFile(name, name, "", f"To see {name}, run the batch's command again. It repeats no call.")
