"""Rows that a program holds, as a table."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time
from enum import Enum
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from ...documents.tables.cell_types import DATE, DATE_AND_TIME
from .table import Row, Table, column_places

_DEEPEST = 100
_EXACT = 2**53


def table_of(name: str, labels: Sequence[Any], values: Sequence[Sequence[Any]]) -> Table:
    """`values` has each row's cells, in the order of `labels`. No row is left out, however empty.

    Messages call the table `name`. The paths in its cells start from the working folder.
    """
    names = [_name_of(label) or f"column {place}" for place, label in enumerate(labels, 1)]
    columns = list(column_places(Path(name), names, (), ()))
    plain_rows = [tuple(map(plain, row)) for row in values]

    def rows() -> Iterator[Row]:
        for position, row in enumerate(plain_rows):
            cells = dict(zip(columns, row, strict=True))
            dates = (
                name for name, cell in zip(columns, values[position], strict=True) if isinstance(cell, date)
            )
            typed = {
                name: (text, DATE_AND_TIME if ":" in text else DATE)
                for name in dates
                if (text := cells[name])
            }
            yield Row(position, cells, typed=typed)

    paths = frozenset(fspath(cell) for row in values for cell in row if isinstance(cell, Path))
    return Table(Path(name), "memory", columns, rows, own_paths=paths)


def plain(value: Any, depth: int = 0) -> Any:
    """The value as JSON can hold it, and as a person would write it. What is missing is None."""
    if type(value) in (str, int, bool, type(None)):
        return value
    if isinstance(value, float):
        # One missing cell turns a column of whole numbers into floats, which must change no question.
        if value.is_integer() and abs(value) < _EXACT:
            return int(value)
        return None if math.isnan(value) else float(value) if math.isfinite(value) else str(value)
    pandas, numpy = sys.modules.get("pandas"), sys.modules.get("numpy")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if numpy and isinstance(value, numpy.generic):
        return plain(_from_numpy(value), depth)
    if numpy and isinstance(value, numpy.ndarray):
        return plain(list(value) if value.ndim else value[()], depth)
    if isinstance(value, datetime) and value.tzinfo is None and value.time() == time():
        return value.date().isoformat()
    if depth < _DEEPEST and isinstance(value, Mapping):
        return {str(key): plain(one, depth + 1) for key, one in value.items()}
    if depth < _DEEPEST and isinstance(value, list | tuple | set | frozenset):
        items = [plain(one, depth + 1) for one in value]
        return items if isinstance(value, list | tuple) else sorted(items, key=repr)
    return _scalar(value)


def _scalar(value: Any) -> Any:
    match value:
        case Enum():
            return plain(value.value)
        case bytes():
            return value.decode(errors="backslashreplace")
        case PathLike():
            return fspath(value)
        case _:
            return str(value)


def _from_numpy(value: Any) -> Any:
    match value.dtype.kind:
        case "f":
            return float(str(value))  # So that a float32's 0.1 gains no digits.
        case "M" | "m":
            return value.astype(f"{value.dtype.kind}8[us]").item()
        case _:
            return value.item()


def _name_of(label: Any) -> str:
    """A label of several levels is named as a nested field is."""
    parts = label if isinstance(label, tuple) else (label,)
    return ".".join(filter(None, (str(part).strip() for part in parts)))
