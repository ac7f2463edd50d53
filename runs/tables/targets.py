"""Reads the right answers in a user's own table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ...documents.markings import without_struck
from ...state.errors import InputError
from ...state.long_numbers import exact_json
from .cell_values import NUMBER_TYPES, gives, is_json_number, parsed
from .fields import Field, fields_of
from .records import Record
from .source import RowSource
from .table import folded
from .target_columns import field_names, target_columns

_THOUSANDS_OR_DECIMALS = re.compile(r"[^\w.,]*[1-9]\d{0,2}[.,]\d{3}[^\d,]*")
_DECIMAL_COMMA = re.compile(r"[^\w.,]*(?:\d[\d ]*,(?:\d\d?|\d{4,})|0,\d+|\d{1,3}(?:\.\d{3})+,\d+)[^\d,]*")


class Targets:
    def __init__(
        self,
        source: RowSource,
        column: str | None,
        schema: dict[str, Any] | None,
        choices: Sequence[str] | None,
    ) -> None:
        self.table, self.choices = source.table, choices
        self.fields = {} if schema is None else fields_of(schema)
        self.columns = target_columns(source, column, self.fields)
        """Where each part of the target is. One column may hold it whole."""
        self._text_columns = {
            self.columns[field]
            for field, types in self.fields.items()
            if field in self.columns and "string" in types and not types & NUMBER_TYPES
        }

    def read(self, record: Record) -> str:
        """With a schema, JSON text. With choices, the choice as it was given."""
        if record.row.stored:
            cells = {
                name: self._meant(name, record.row.cells[name], cell)
                for name, cell in record.row.stored.items()
            }
            record = replace(record, row=record.row._replace(cells=cells))
        if () in self.columns:
            text = record.text(self.columns[()])
            if self.choices:
                return _choice(text, self.choices)
            if not self.fields:
                return self._unambiguous(record, self.columns[()], text)
        target: Any = {}
        for field, column in self.columns.items():
            value = self._cell(record, field, column)
            if not field:
                target = value
                break
            holder = target
            for key in field[:-1]:
                holder = holder.setdefault(key, {})
            holder[field[-1]] = value
        if not any(gives(target, field) for field in self.fields):
            raise InputError(
                f"the answer has none of the schema's fields. Give some of {field_names(self.fields)}."
            )
        return exact_json(target)

    def _meant(self, column: str, formatted: str, stored: str) -> str:
        """A workbook's number is scored by its value, unless it is a code, a choice or a string field."""
        standing = without_struck(formatted).strip()
        is_partly_struck = standing != formatted.strip() and bool(standing)
        is_text = column in self._text_columns or standing in (self.choices or ())
        return (
            standing if is_partly_struck or (standing and is_text) or re.match("0[0-9]", standing) else stored
        )

    def _cell(self, record: Record, field: Field, column: str) -> Any:
        """A field's text stays text until it meets an answer, whose type says how to read it."""
        value = record.value(column)
        if isinstance(value, str):
            value = self._unambiguous(record, column, value.strip()) or None
        if field in self.fields and (field or is_json_number(parsed(value))):
            return value
        value = parsed(value)
        if field not in self.fields and not isinstance(value, dict | None):
            raise InputError(
                f"{column!r} holds {str(value)[:60]!r}, which is no JSON object. Correct it, or give each "
                f"field a column: {field_names(self.fields)}."
            )
        return value

    def _unambiguous(self, record: Record, column: str, text: str) -> str:
        if column in self._text_columns or not _THOUSANDS_OR_DECIMALS.fullmatch(text):
            return text
        if _is_number(record, column, text):
            return text
        # Spreadsheets save with semicolons where the comma is the decimal mark, but so do some people.
        if self.table.separator == ";" or self._decimal_comma:
            beside = f", beside {self._decimal_comma[:60]!r}" if self._decimal_comma else ""
            raise InputError(
                f"the answer {text!r} could have thousands or decimals{beside}. "
                "Write thousands with no separator, or add a 0 to the decimals."
            )
        return text

    @cached_property
    def _decimal_comma(self) -> str | None:
        """A right answer that plainly has one."""
        columns = [column for column in self.columns.values() if column not in self._text_columns]
        cells = ((row.stored or row.cells).get(column) for row in self.table.rows() for column in columns)
        texts = (cell.strip() for cell in cells if isinstance(cell, str))
        return next(filter(_DECIMAL_COMMA.fullmatch, texts), None)


def _is_number(record: Record, column: str, text: str) -> bool:
    """Whether the file holds a number there, of which `text` is only our spelling."""
    if record.table.kind == "workbook":
        return isinstance(parsed(text), float) and column not in record.row.decimals_as_text
    return not isinstance(record.value(column), str)


def _choice(text: str, choices: Sequence[str]) -> str:
    if text in choices:
        return text
    if len(alike := [choice for choice in choices if folded(choice) == folded(text)]) == 1:
        return alike[0]
    listed = ", ".join(repr(choice[:40]) for choice in choices[:12]) + ", …" * (len(choices) > 12)
    raise InputError(
        f"the answer {text[:60]!r} is none of the choices {listed}. Correct it, or add a --choice."
    )
