"""The input's rows, kept in the batch's folder so that the output can be written without the input."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ...state.errors import InputError
from ..drafts import PRIVATE, written_whole
from ..jobs import SampleJob
from ..log import FORMAT, encode
from ..tables.records import Record
from ..tables.row_files import RowFile
from ..tables.source import RowSource
from ..tables.writing import Shape, shape_of

ROWS = "rows.jsonl"
"""The layout, and then a line for each row."""


class Layout(NamedTuple):
    """All that shapes an output, apart from its rows and the settings."""

    shape: Shape
    asked: list[str]
    """The columns that reach the model."""
    has_files: bool = False
    rows_from: str | None = None
    mode: int = PRIVATE
    """The permissions of a new output."""


class StoredRow(NamedTuple):
    position: int
    """From 0."""
    id: str
    cells: dict[str, Any]
    asked: dict[str, Any]
    """The cells that reach the model."""
    file: RowFile | None = None
    fingerprint: str | None = None
    """That of the row's sample, which it may not have yet."""
    is_skipped: bool = False
    json: str | None = None
    """In JSON Lines, the line as it was written."""
    typed: dict[str, Any] | None = None
    """In a workbook, the cells that are no text. See `Row.typed`."""


def layout_of(source: RowSource, rows_from: str | None, mode: int) -> Layout:
    has_files = bool(source.file_column)
    return Layout(shape_of(source.table), list(dict.fromkeys(source.asked)), has_files, rows_from, mode)


def stored_row(record: Record, job: SampleJob | None) -> dict[str, Any]:
    """A row's line. One with no job has nothing to ask."""
    row, file = record.row, job and job.file
    line = {
        "id": record.id,
        "cells": row.cells,
        "json": row.json,
        "fingerprint": job and job.fingerprint(),
        "file": file and file._replace(path=str(Path(file.path).absolute())),
        "is_skipped": job is None,
    }
    return {key: value for key, value in line.items() if value}


def store_rows(folder: Path, layout: Layout, rows: Iterable[dict[str, Any]]) -> None:
    """If `rows` raises, those that were stored before stay."""
    head = layout._asdict() | {"shape": layout.shape._asdict()}
    with written_whole(folder / ROWS, "Choose another --out.") as draft, draft.open("wb") as file:
        file.write(encode({"format": FORMAT, "folder": str(folder.absolute()), "layout": head}))
        file.writelines(map(encode, rows))


@contextmanager
def opened_rows(folder: Path) -> Iterator[tuple[Layout, Iterator[StoredRow]]]:
    """Both come from one file, even if a batch replaces it meanwhile."""
    path = folder / ROWS
    with path.open("rb") as file:
        with _sound(path):
            head = json.loads(file.readline())
            if head["format"] != FORMAT:
                raise InputError(f"{path} was written by a newer Ripieno. Upgrade to read it.")
            layout = Layout(**head["layout"] | {"shape": Shape(**head["layout"]["shape"])})

        def rows() -> Iterator[StoredRow]:
            here = str(folder.absolute())
            with _sound(path):
                for position, line in enumerate(file):
                    row = json.loads(line)
                    cells = row.pop("cells", {})
                    if "file" in row:
                        row["file"] = _found(RowFile(*row["file"]), head["folder"], here)
                    asked = {name: cells.get(name) for name in layout.asked}
                    yield StoredRow(position, cells=cells, asked=asked, **row)

        yield layout, rows()


def _found(file: RowFile, folder_then: str, folder_now: str) -> RowFile:
    """A batch may have been moved together with its files."""
    if folder_then == folder_now or Path(file.path).exists():
        return file
    return file._replace(path=os.path.normpath(Path(folder_now, os.path.relpath(file.path, folder_then))))


@contextmanager
def _sound(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged. Delete it, and run the batch's command again.") from None
