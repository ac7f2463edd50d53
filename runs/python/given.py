"""What a program may give as its rows, and how each kind is given back with the added columns."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...state.errors import InputError
from ...state.long_numbers import exact_json
from ..columns import AddedColumns
from ..output.lines import Line
from ..tables.memory import plain, table_of
from ..tables.table import Table
from ..tables.template import Template

if TYPE_CHECKING:
    import pandas as pd

_OWN_TYPES = {
    **dict.fromkeys(("calls", "tokens"), "integer"),
    **dict.fromkeys(("cost", "confidence"), "number"),
    **dict.fromkeys(("item", "answer", "model_answer", "status", "error"), "string"),
    "reviewed": "boolean",
}
_DTYPES = {
    "string": "str",
    "integer": "Int64",
    "number": "float64",
    "boolean": "boolean",
    "date": "datetime64[s]",
}


class Additions(NamedTuple):
    positions: list[int]
    """For each line of the result, its row of the input."""
    columns: dict[str, list[Any]]
    types: dict[str, str]
    """Of the columns that have one type, as JSON Schema names it."""


def additions(added: AddedColumns, lines: Iterable[Line]) -> Additions:
    types = {column: _OWN_TYPES[name] for name, column in added.own.items() if name in _OWN_TYPES}
    types |= {quote: "string" for quote, _ in added.sources.values()}
    for field, column in added.fields.items():
        if len(named := added.types[field] - {"null"}) == 1:
            types[column] = named.pop()
    found = Additions([], {name: [] for name in added.names()}, types)
    for line in lines:
        found.positions.append(line.row.position)
        # By way of JSON, so that numbers are Python's own, and no two lines share a list.
        values = json.loads(exact_json(line.values))
        for name, column in found.columns.items():
            column.append(_typed(values.get(name), types.get(name)))
    return found


def _typed(value: Any, kind: str | None) -> Any:
    with suppress(TypeError, ValueError, OverflowError):
        if kind == "date":
            return date.fromisoformat(value)
        if kind == "integer" and isinstance(value, float):
            return int(value)
    return value


class Dictionaries:
    def __init__(self, name: str, rows: list[Mapping[Any, Any]]) -> None:
        self._rows = rows
        labels = list(dict.fromkeys(label for row in rows for label in row))
        self.source: Table | Path = table_of(
            name, labels, [[row.get(label) for label in labels] for row in rows]
        )

    def extended(self, table: Table, more: Additions) -> list[dict[Any, Any]]:
        return list(_joined(self._rows, more))


class OnDisk:
    def __init__(self, path: Path) -> None:
        self.source: Table | Path = path

    def extended(self, table: Table, more: Additions) -> list[dict[Any, Any]]:
        return list(_joined([row.cells for row in table.rows()], more))


class Frame:
    def __init__(self, name: str, frame: "pd.DataFrame") -> None:
        self._frame = frame
        # By column, since a row of mixed numbers would be cast to one type.
        columns = [column.array for _, column in frame.items()]
        cells = list(zip(*columns, strict=True)) if columns else [()] * len(frame)
        self.source: Table | Path = table_of(name, list(frame.columns), cells)

    def extended(self, table: Table, more: Additions) -> "pd.DataFrame":
        import pandas as pd

        is_whole = len(more.positions) == len(self._frame)
        frame = self._frame.copy() if is_whole else self._frame.iloc[more.positions].copy()
        new = pd.DataFrame({name: _series(one, more.types.get(name)) for name, one in more.columns.items()})
        if (levels := frame.columns.nlevels) > 1:
            new.columns = pd.MultiIndex.from_tuples([(name, *[""] * (levels - 1)) for name in new.columns])
        # Joined by position, since an index may repeat a label.
        joined = pd.concat([frame.reset_index(drop=True), new], axis=1).set_axis(frame.index)
        joined.columns.names, joined.attrs = frame.columns.names, frame.attrs
        return joined


Given = Dictionaries | OnDisk | Frame


def given_as(name: str, rows: Any, template: str | None) -> Given:
    """`name` is the argument's."""
    names = Template(template).names if template else []
    bare = names[0] if len(names) == 1 else "file" if template and not names else "question"
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(rows, pandas.Series):
        return Frame(name, rows.to_frame(bare))
    if pandas and isinstance(rows, pandas.DataFrame):
        return Frame(name, rows)
    if isinstance(rows, str | PathLike):
        return OnDisk(Path(rows).expanduser())
    if isinstance(rows, Mapping | bytes) or not isinstance(rows, Iterable):
        raise InputError(
            f"{name} is a {type(rows).__name__}. Give a list of dictionaries or texts, a DataFrame or a path."
        )
    return Dictionaries(name, [_as_mapping(row, bare, f"{name}[{at}]") for at, row in enumerate(rows)])


def _as_mapping(row: Any, bare: str, place: str) -> Mapping[Any, Any]:
    """`bare` is the column of a row that is only a value."""
    if isinstance(row, Mapping):
        return row
    if isinstance(row, str | PathLike | int | float) or plain(row) is None:
        return {bare: row}
    raise InputError(f"{place} is a {type(row).__name__}. Make each row a dictionary or a text.")


def _joined(rows: list[Any], more: Additions) -> Iterator[dict[Any, Any]]:
    for line, position in enumerate(more.positions):
        yield {**rows[position], **{name: column[line] for name, column in more.columns.items()}}


def _series(values: list[Any], kind: str | None) -> "pd.Series":
    import pandas as pd

    with suppress(TypeError, ValueError, OverflowError):  # As for a whole number of over 64 bits.
        if kind in _DTYPES:
            return pd.Series(values, dtype=_DTYPES[kind])
    return pd.Series(values, dtype=object)
