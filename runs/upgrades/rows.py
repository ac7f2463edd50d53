"""Until 0.2.0, a batch's folder kept no rows. They are read back from the output that it wrote."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ...answers.structured.json_text import from_json
from ...state.errors import InputError
from ...state.long_numbers import exact_json
from ..columns import AddedColumns
from ..drafts import PRIVATE
from ..log import SAMPLES, SETBACKS, Entry, read_log
from ..output.ownership import is_edited
from ..output.rows import ROWS, Layout, store_rows
from ..tables.headers import SEPARATORS
from ..tables.row_files import RowFile, find_row_file
from ..tables.table import QUESTION_COLUMNS, folded
from ..tables.template import Template
from ..tables.writing import JSON_SUFFIXES, SUFFIXES, TableShape


class _Heading(NamedTuple):
    fingerprint: str | None
    file: str | None
    question: str


def recover_rows(output: Path, folder: Path, settings: Entry) -> None:
    if (folder / ROWS).exists():
        return
    is_there = output.suffix.lower() in SUFFIXES and output.is_file() and output.stat().st_size
    if not is_there or is_edited(output, folder):
        raise InputError(
            f"An older Ripieno began the batch in {folder}, and {output} is not as it wrote it. "
            "Move any such file away, and run the batch's command again: it repeats no call."
        )
    shape, rows = _json_rows(output) if output.suffix.lower() in JSON_SUFFIXES else _csv_rows(output)
    columns, added = _split(shape.columns, settings.get("schema"))
    headings = {
        str(entry["id"]): _Heading(entry.get("fingerprint"), entry.get("file"), entry.get("question", ""))
        for log in (SETBACKS, SAMPLES)
        for _, entry in read_log(folder / log)
    }
    is_folder = columns == ["file"] and not all(map(str.isdigit, headings))
    has_files = any(heading.file for heading in headings.values())
    beside = output.parent.absolute()
    places = [beside, *(path for path in beside.iterdir() if path.is_dir())] if has_files else []

    def lines() -> Iterator[dict[str, Any]]:
        for position, row in enumerate(rows, 1):
            cells = {name: row[name] for name in columns if name in row}
            id = _name_in(row["file"], headings) if is_folder else str(position)
            heading = headings.get(id, _Heading(None, None, ""))
            line: dict[str, Any] = {"id": id, "cells": cells, "fingerprint": heading.fingerprint}
            if shape.kind == "json":
                line["json"] = exact_json(cells)
            if heading.file:
                line["file"] = _file(places, heading, heading.file, cells)
            yield line | ({"is_skipped": True} if row[added.own["status"]] == "skipped" else {})

    template = settings.get("template")
    named = set(map(folded, QUESTION_COLUMNS if template is None else Template(template).names))
    asked = [column for column in columns if folded(column) in named]
    mode = output.stat().st_mode & 0o666 | PRIVATE
    store_rows(folder, Layout(shape._replace(columns=columns), asked, has_files, None, mode), lines())


def _csv_rows(output: Path) -> tuple[TableShape, list[dict[str, Any]]]:
    with output.open(encoding="utf-8", newline="") as file:
        has_mark = file.read(1) == "\ufeff"
    for separator in SEPARATORS:
        with output.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, delimiter=separator)
            columns = list(reader.fieldnames or ())
            if any(name.replace("ripieno_", "") == "tokens" for name in columns[-5:]):
                return TableShape(columns, "csv", separator, has_mark), list(reader)
    raise InputError(f"{output} is not the output of a batch.")


def _json_rows(output: Path) -> tuple[TableShape, list[dict[str, Any]]]:
    with output.open("rb") as file:
        rows = [from_json(line.decode()) for line in file]
    # The added keys end every line, but a later line may bring a new key of the input's, or an error.
    columns: list[str] = []
    for row in rows:
        place = len(columns)
        for key in reversed(row):
            if key in columns:
                place = min(place, columns.index(key))
            else:
                columns.insert(place, key)
    return TableShape(columns, "json"), rows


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


def _file(places: list[Path], heading: _Heading, name: str, cells: dict[str, Any]) -> RowFile:
    """The input's place wasn't recorded. A file is looked for near the output, and known by its contents."""
    from ..jobs import fingerprint  # It loads LangGraph, which a review has no need of.

    paths = [cell for cell in cells.values() if isinstance(cell, str) and cell.endswith(name)]
    for place, path in product(places, paths):
        with suppress(InputError):
            file = find_row_file(place, path)
            if fingerprint(heading.question, (), (), file, None) == heading.fingerprint:
                return file
    return RowFile(name, name, "", f"To see {name}, run the batch's command again. It repeats no call.")
