"""Reads a Parquet file: as CSV for an attachment, and as rows of JSON values for a batch."""

import base64
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow.parquet

from ...state.attachment import Attachment
from ...state.errors import InputError
from . import LARGE, cell_types
from .arrow import Texts, pa, pc, texts
from .clean_files import as_csv, file_name
from .layout import clean_layout
from .wording import counted, listed, quoted, within

MAX_CELLS = 20_000_000
MAX_TEXT_BYTES = 100_000_000
MAX_BATCH_CELLS = 5_000_000
ROWS_AT_ONCE = 10_000


def attach_parquet(name: str, data: bytes) -> Attachment:
    with _opened(name, data, MAX_CELLS) as (names, batches):
        parts = [as_csv([names])]
        size = 0
        for batch in batches:
            parts.append(_lines([_as_texts(column) for column in batch.columns]))
            _require_size(name, size := size + len(parts[-1]))
    file, rows = file_name(name, "", {}), "".join(parts)
    heading = f"Programs find these rows as {file!r}."
    attachment = Attachment(kind="table", text=f"{heading}\n{rows}", sheets={file: rows})
    if len(rows) > LARGE:
        attachment["description"] = f"{heading}\n{_description(names, rows, len(parts[0]))}"
    return attachment


def read_parquet(name: str, data: bytes) -> tuple[list[str], list[tuple[Any, ...]], list[str]]:
    """The columns' names, the rows, and the type of each column that JSON has to hold as text."""
    rows: list[tuple[Any, ...]] = []
    with _opened(name, data, MAX_BATCH_CELLS) as (names, batches):
        size, types = 0, [""] * len(names)
        for batch in batches:
            _require_size(name, size := size + batch.nbytes)
            types = list(map(_cell_type, batch.schema.types))
            rows += zip(*map(_as_values, batch.columns), strict=True)
    return names, rows, types


def _cell_type(kind: Any) -> str:
    tests = {
        cell_types.DATE: pa.types.is_date,
        cell_types.DATE_AND_TIME: pa.types.is_timestamp,
        cell_types.TIME: pa.types.is_time,
        cell_types.GENERAL: pa.types.is_decimal,
    }
    return next((name for name, test in tests.items() if test(kind)), "")


@contextmanager
def _opened(name: str, data: bytes, most_cells: int) -> Iterator[tuple[list[str], Iterator[Any]]]:
    try:
        file: Any = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        if not (names := file.schema_arrow.names):
            raise InputError(f"{name} has no columns.")
        if file.metadata.num_rows * len(names) > most_cells:
            raise InputError(f"{name} has more than {most_cells:,} cells. Save the part that you need.")
        yield names, file.iter_batches(ROWS_AT_ONCE, use_threads=False)
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise InputError(f"{name} is damaged or encrypted, or is no Parquet file. Save it again.") from None


def _require_size(name: str, size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(
            f"{name} unpacks to more than {MAX_TEXT_BYTES // 10**6} MB. Save the part that you need."
        )


def _as_texts(column: Any) -> Texts:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind, types = column.type, pa.types
    if types.is_timestamp(kind) or types.is_time(kind):
        return pc.replace_substring_regex(column.cast(pa.string()), r"\.0+($|[-+Z])", r"\1").fill_null("")
    is_plain = (types.is_integer, types.is_floating, types.is_decimal, types.is_boolean, types.is_date)
    if any(test(kind) for test in (*is_plain, types.is_string, types.is_large_string)):
        return column.cast(pa.string()).fill_null("")
    values = map(_as_json, column.to_pylist())
    return texts([_as_text(value) for value in values])


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _as_values(column: Any) -> list[Any]:
    if pa.types.is_timestamp(column.type):
        return [text or None for text in _as_texts(column).to_pylist()]
    if pa.types.is_float32(column.type):  # Widened as it is, 0.1 would be 0.10000000149011612.
        column = column.cast(pa.string()).cast(pa.float64())
    return list(map(_as_json, column.to_pylist()))


def _as_json(value: Any) -> Any:
    match value:
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        case None | str() | int() | float():
            return value
        case bytes():
            return base64.b64encode(value).decode()
        case dict():
            return {key: _as_json(inner) for key, inner in value.items()}
        case list() | tuple():
            return list(map(_as_json, value))
    return str(value)


def _lines(columns: list[Texts]) -> str:
    """Arrow's own writer quotes every text, which costs a model many tokens."""
    needs_quotes = '[",\r\n]' if len(columns) > 1 else '[",\r\n]|^$'
    cells = [
        pc.if_else(
            pc.match_substring_regex(column, needs_quotes),
            pc.binary_join_element_wise('"', pc.replace_substring(column, '"', '""'), '"', ""),
            column,
        )
        for column in columns
    ]
    return "".join(f"{line}\n" for line in pc.binary_join_element_wise(*cells, ",").to_pylist())


def _description(names: list[str], rows: str, offset: int) -> str:
    from .description import COLUMN_CHARACTERS, MAX_COLUMNS, describe_rows

    if len(names) > MAX_COLUMNS or offset == len(rows):
        shown = within([quoted(name) for name in names], COLUMN_CHARACTERS)
        return f"{counted(len(names), 'column')}: {listed(shown, len(names))}"
    return describe_rows(rows, clean_layout(names, True, offset), COLUMN_CHARACTERS)
