"""A Parquet file, as a table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...documents.isolation import contained
from ...documents.paths import read_bytes
from .table import Row, Table, column_places


def read_parquet_table(path: Path) -> Table:
    names, values, types = contained(_read, str(path), read_bytes(path))
    named = [name.strip() or f"column {place}" for place, name in enumerate(names, 1)]
    columns = list(column_places(path, named, (), ()))

    def rows() -> Iterator[Row]:
        for number, row in enumerate(values, 1):
            if any(value not in (None, "") for value in row):
                cells = zip(columns, row, types, strict=True)
                typed = {name: (value, kind) for name, value, kind in cells if kind and value}
                yield Row(number, dict(zip(columns, row, strict=True)), typed=typed)

    return Table(path, "parquet", columns, rows)


def _read(name: str, data: bytes) -> tuple[list[str], list[tuple[Any, ...]], list[str]]:
    from ...documents.tables.parquet import read_parquet  # So that only the worker imports Arrow.

    return read_parquet(name, data)
