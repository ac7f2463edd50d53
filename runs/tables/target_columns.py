"""Finds the columns of right answers in a user's own table. It never chooses between two."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from ...answers.structured.fields import path_name
from ...state.errors import InputError
from ..columns import is_from_batch
from .cell_values import parsed
from .fields import Field, fields_of
from .source import RowSource
from .table import MissingColumnError, Table

TARGET_COLUMNS = ("answer", "target", "output", "label")
_NAME_IT = "Name the column of right answers with --target-column"


def target_columns(source: RowSource, given: str | None, fields: Collection[Field]) -> dict[Field, str]:
    """The column of each part of the target. `given` is the user's choice of one that holds it whole."""
    table = source.table
    try:
        columns: dict[Field, str] = {(): table.column(given)} if given else _found(source, fields)
    except MissingColumnError as error:
        by_field = f", or give fields their own: {field_names(fields)}" * any(fields)
        raise InputError(f"{error} {_NAME_IT}{by_field}.") from None
    if shown := next((name for name in columns.values() if name in source.asked), None):
        raise InputError(
            f"The column {shown!r} of {table.path} holds right answers, and the question would show "
            "them. Take it out of --template, or name another with --target-column."
        )
    if source.draft_column in columns.values():
        raise InputError(
            f"The column {source.draft_column!r} of {table.path} can't hold both the drafts and the right "
            f"answers. {_NAME_IT}."
        )
    return columns


def has_target_columns(source: RowSource, schema: dict[str, Any] | None) -> bool:
    """Whether any column is named like the answer, or like a field of it."""
    by_field = _field_columns(source, () if schema is None else fields_of(schema))
    return bool(by_field) or any(map(source.table.has, TARGET_COLUMNS))


def field_names(fields: Iterable[Field]) -> str:
    return ", ".join(map(path_name, islice(fields, 12)))


def describe_columns(columns: Collection[str]) -> str:
    more = f" and {len(columns) - 12:,} more" * (len(columns) > 12)
    return f"the column{'s' * (len(columns) > 1)} {', '.join(map(repr, islice(columns, 12)))}{more}"


def _found(source: RowSource, fields: Collection[Field]) -> dict[Field, str]:
    table = source.table
    by_field = _field_columns(source, fields)
    taken = (*source.asked, source.file_column, source.draft_column, *by_field.values())
    whole = [column for column in map(table.column, filter(table.has, TARGET_COLUMNS)) if column not in taken]
    if by_field:
        whole = [
            column
            for column in whole
            if _holds_objects(table, column) and not is_from_batch(table, column, is_field=False)
        ]
    columns: dict[Field, str] = by_field or {(): whole[0] if whole else table.column(*TARGET_COLUMNS)}
    if not by_field and len(whole) > 1:
        raise InputError(
            f"{table.path} could have its right answers in any of {describe_columns(whole)}. {_NAME_IT}."
        )
    if written := [name for field, name in columns.items() if is_from_batch(table, name, bool(field))]:
        corrected = "delete the columns answer and disputed_fields" if by_field else "name that one"
        raise InputError(
            f"A batch wrote {describe_columns(written)} of {table.path}, so a model would be scored against "
            f"a model's answers. {_NAME_IT}. If you have corrected them in place, {corrected}."
        )
    if by_field and whole:
        raise InputError(
            f"{table.path} could have its right answers as JSON in {describe_columns(whole)}, or field by "
            f"field in {describe_columns(by_field.values())}. {_NAME_IT}, or rename it to use the fields."
        )
    return columns


def _field_columns(source: RowSource, fields: Iterable[Field]) -> dict[Field, str]:
    """Those named like a field, or like an object that holds it."""
    table, inputs = (
        source.table,
        [source.file_column, source.draft_column, *([] if source.template else source.asked)],
    )
    columns: dict[Field, str] = {}
    for field in fields:
        holders = (field[:length] for length in range(1, len(field) + 1))
        holder = next((one for one in holders if table.has(path_name(one))), None)
        if holder and (column := table.column(path_name(holder))) not in inputs:
            columns[holder] = column
    return columns


def _holds_objects(table: Table, column: str) -> bool:
    return any(isinstance(parsed(row.cells.get(column)), dict) for row in table.rows())
