"""A task's rows, which know where they came from so that an error can say so."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...documents.tables.values import UNCALCULATED
from ...state.errors import InputError
from .row_files import path_in_cell
from .table import Row, Table, folded


@dataclass(frozen=True)
class Record:
    path: Path
    table: Table
    row: Row
    id: str
    """The row's position among the problems, so a title or an empty row changes no id."""

    def value(self, *names: str) -> Any:
        """The cell under the first of these columns that the table has, if any."""
        if (column := self.table.found(*names)) is None:
            return None
        stored = (self.row.stored or self.row.cells).get(column)
        if self.table.kind == "workbook" and str(stored).startswith(UNCALCULATED):
            raise InputError(f"the formula in {column!r} has no value. Open the file in Excel, and save it.")
        return self.row.cells.get(column)

    @property
    def own_id(self) -> str | None:
        """What the table itself calls the row, if it has a column `id`. It may be empty, or repeat."""
        column = next((name for name in self.table.columns if folded(name) == "id"), None)
        if column is None:
            return None
        cell = self.as_shown().row.cells.get(column)
        return "" if cell is None else str(cell).strip()

    def as_shown(self) -> "Record":
        return replace(self, row=self.row._replace(cells=self.row.shown)) if self.row.shown else self

    def as_stored(self) -> "Record":
        return replace(self, row=Row(self.row.line, self.row.stored)) if self.row.stored else self

    def optional_text(self, *names: str) -> str:
        value = self.value(*names)
        if value is None:
            return ""
        return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    def text(self, *names: str) -> str:
        if text := self.optional_text(*names):
            return text
        self.table.column(*names)  # A missing column has its own message.
        raise InputError(f"the row has no {' or '.join(names)}. Fill it in, or remove the row.")

    def images(self) -> tuple[str, ...]:
        """The image column, a path from the table's own folder, as a data URL."""
        if not self.optional_text("image"):
            return ()
        from ...documents.images import read_image

        return (read_image(self.image_path()),)

    def image_path(self) -> Path:
        return path_in_cell(self.path.parent, self.as_stored().optional_text("image"))

    @contextmanager
    def located(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if str(error).startswith(f"{self.path} "):
                raise
            raise InputError(f"{self.table.place(self.row)}: {error}") from None


def records_of(table: Table) -> Iterator[Record]:
    path, position = table.path, 0
    for position, row in enumerate(table.rows(), start=1):
        yield Record(path, table, row, str(position))
    if not position:
        raise InputError(f"{path} has no rows under its header.")
