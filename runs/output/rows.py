"""The input's rows, kept in the batch's folder so that the output can be written without the input."""

import itertools
import json
import os
import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...state.errors import InputError
from ..drafts import PRIVATE, written_whole
from ..log import FORMAT, encode
from ..tables.records import Record
from ..tables.row_files import RowFile
from ..tables.writing import TableShape, shape_of

if TYPE_CHECKING:  # These load LangGraph, which a review has no need of.
    from ..jobs import SampleJob
    from ..tables.source import RowSource

ROWS = "rows.jsonl"
"""The layout, and then a line for each row."""

_NUMBERED = re.compile(rb'\{"id": "(\d+)"')
_SKIPPED = b'"is_skipped": true}\n'


class Layout(NamedTuple):
    """All that shapes an output, apart from its rows and the settings."""

    shape: TableShape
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
    typed: dict[str, tuple[str, str]] | None = None
    """As in `Row`."""
    image: str | None = None
    """The path of the picture that its `image` column gave the model."""


def layout_of(source: "RowSource", rows_from: str | None, mode: int) -> Layout:
    has_files = bool(source.file_column)
    return Layout(shape_of(source.table), list(dict.fromkeys(source.asked)), has_files, rows_from, mode)


def stored_row(record: Record, job: "SampleJob | None") -> dict[str, Any]:
    """A row's line. One with no job has nothing to ask."""
    row, file = record.row, job and job.file
    line = {
        "id": record.id,
        "cells": row.cells,
        "json": row.json,
        "fingerprint": job and job.fingerprint(),
        "file": file and file._replace(path=str(Path(file.path).absolute())),
        "typed": row.typed,
        "image": job and job.images and str(record.image_path().absolute()),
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
    with (folder / ROWS).open("rb") as file:
        reader = _Reader(folder, file.readline())
        yield reader.layout, itertools.starmap(reader.row, enumerate(file))


class RowIndex:
    """Finds single rows, and holds none of their cells."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / ROWS
        self.ids: list[str] = []
        self.skipped: set[int] = set()
        """The positions of the rows that have nothing to ask."""
        self._offsets = array("q")
        with self.path.open("rb") as file, _sound(self.path):
            self._version = _version(os.fstat(file.fileno()))
            self._reader = _Reader(folder, file.readline())
            offset = file.tell()
            for line in file:
                if line.endswith(_SKIPPED):
                    self.skipped.add(len(self.ids))
                numbered = _NUMBERED.match(line)  # Far quicker than to decode the whole line.
                self.ids.append(numbered[1].decode() if numbered else json.loads(line)["id"])
                self._offsets.append(offset)
                offset += len(line)
        self.layout = self._reader.layout

    def is_current(self) -> bool:
        """False once a batch has stored its rows anew."""
        return _version(self.path.stat()) == self._version

    def row(self, position: int) -> StoredRow:
        with self.path.open("rb") as file:
            if _version(os.fstat(file.fileno())) != self._version:
                raise InputError("The batch has just read its input again. Try once more.")
            file.seek(self._offsets[position])
            return self._reader.row(position, file.readline())


class _Reader:
    def __init__(self, folder: Path, first_line: bytes) -> None:
        self.path, self.folder_now = folder / ROWS, str(folder.absolute())
        with _sound(self.path):
            head = json.loads(first_line)
            if head["format"] != FORMAT:
                raise InputError(f"{self.path} was written by a newer Ripieno. Upgrade to read it.")
            self.layout = Layout(**head["layout"] | {"shape": TableShape(**head["layout"]["shape"])})
            self.folder_then: str = head["folder"]

    def row(self, position: int, line: bytes) -> StoredRow:
        with _sound(self.path):
            row = json.loads(line)
            cells = row.pop("cells", {})
            if "file" in row:
                row["file"] = RowFile(self._found(row["file"][0]), *row["file"][1:])
            if "image" in row:
                row["image"] = self._found(row["image"])
            asked = {name: cells.get(name) for name in self.layout.asked}
            return StoredRow(position, cells=cells, asked=asked, **row)

    def _found(self, path: str) -> str:
        """A batch may have been moved together with its files."""
        if self.folder_then == self.folder_now or Path(path).exists():
            return path
        return os.path.normpath(Path(self.folder_now, os.path.relpath(path, self.folder_then)))


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_mtime_ns, status.st_size


@contextmanager
def _sound(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged. Delete it, and run the batch's command again.") from None
