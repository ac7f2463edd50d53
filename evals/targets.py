"""Finds and reads the right answers in a user's own table."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..answers.structured.fields import path_name
from ..documents.markings import without_struck
from ..runs.tables.fields import Field, fields_of
from ..runs.tables.records import Record
from ..runs.tables.source import RowSource
from ..runs.tables.table import MissingColumnError, folded
from ..state.errors import InputError
from .scoring.fields import gives, parsed

WHOLE_ANSWER_COLUMNS = ("answer", "target", "output")
TARGET_COLUMNS = (*WHOLE_ANSWER_COLUMNS, "label")

_THOUSANDS_OR_DECIMALS = re.compile(r"[^\w.,]*[1-9]\d{0,2}[.,]\d{3}[^\d,]*")


class Targets:
    def __init__(
        self,
        source: RowSource,
        column: str | None,
        schema: dict[str, Any] | None,
        choices: Sequence[str] | None,
    ) -> None:
        self.table, self.choices = source.table, choices
        self.fields = [] if schema is None else fields_of(schema)
        by_field = {} if column else self._field_columns(source)
        self.columns: dict[Field, str] = by_field or {(): self._whole_column(column)}
        """Where each part of the target is. One column may hold it whole."""
        if shown := next((name for name in self.columns.values() if name in source.asked), None):
            raise InputError(
                f"The column {shown!r} of {self.table.path} holds right answers, and the question would show "
                "them. Take it out of --template, or name another with --target-column."
            )

    def read(self, record: Record) -> str:
        """With a schema, JSON text. With choices, the choice as it was given."""
        if record.row.stored:
            cells = {
                name: self._meant(record.row.cells[name], cell) for name, cell in record.row.stored.items()
            }
            record = replace(record, row=record.row._replace(cells=cells))
        if () in self.columns:
            text = record.text(self.columns[()])
            if self.choices:
                return _choice(text, self.choices)
            if not self.fields:
                return self._unambiguous(text)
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
                f"the answer has none of the schema's fields. Give some of {self._field_names()}."
            )
        return json.dumps(target, ensure_ascii=False)

    def _meant(self, formatted: str, stored: str) -> str:
        """A workbook's number is scored by its value, unless its format makes it a code or a choice."""
        standing = without_struck(formatted).strip()
        is_partly_struck = standing != formatted.strip() and bool(standing)
        return (
            standing
            if is_partly_struck or re.match("0[0-9]", standing) or standing in (self.choices or ())
            else stored
        )

    def _cell(self, record: Record, field: Field, column: str) -> Any:
        """A field's text stays text until it meets an answer, whose type says how to read it."""
        value = record.value(column)
        if isinstance(value, str):
            value = self._unambiguous(value.strip()) or None
        if field in self.fields and field:
            return value
        value = parsed(value)
        if field not in self.fields and not isinstance(value, dict | None):
            raise InputError(
                f"{column!r} holds {str(value)[:60]!r}, which is no JSON object. Correct it, or give each "
                f"field a column: {self._field_names()}."
            )
        return value

    def _field_columns(self, source: RowSource) -> dict[Field, str]:
        """Those named like a field, or like an object that holds it. Empty if one column has it all."""
        inputs = [source.file_column, *([] if source.template else source.asked)]
        columns: dict[Field, str] = {}
        covered = 0
        for field in self.fields:
            holders = (field[:length] for length in range(1, len(field) + 1))
            holder = next((one for one in holders if self.table.has(path_name(one))), None)
            if holder and (column := self.table.column(path_name(holder))) not in inputs:
                columns[holder] = column
                covered += 1
        names = set(map(folded, columns.values()))
        has_whole = any(self.table.has(name) and name not in names for name in WHOLE_ANSWER_COLUMNS)
        return {} if has_whole and covered < len(self.fields) else columns

    def _whole_column(self, column: str | None) -> str:
        try:
            return self.table.column(*[column] if column else TARGET_COLUMNS)
        except MissingColumnError as error:
            by_field = f", or give fields their own: {self._field_names()}" * any(self.fields)
            raise InputError(
                f"{error} Name the column of right answers with --target-column{by_field}."
            ) from None

    def _field_names(self) -> str:
        return ", ".join(map(path_name, self.fields[:12]))

    def _unambiguous(self, text: str) -> str:
        # Spreadsheets save with semicolons where the comma is the decimal mark, but so do some people.
        if self.table.separator == ";" and _THOUSANDS_OR_DECIMALS.fullmatch(text):
            raise InputError(
                f"the answer {text!r} could have thousands or decimals. "
                "Write thousands with no separator, or add a 0 to the decimals."
            )
        return text


def _choice(text: str, choices: Sequence[str]) -> str:
    if text in choices:
        return text
    if len(alike := [choice for choice in choices if folded(choice) == folded(text)]) == 1:
        return alike[0]
    listed = ", ".join(repr(choice[:40]) for choice in choices[:12]) + ", …" * (len(choices) > 12)
    raise InputError(
        f"the answer {text[:60]!r} is none of the choices {listed}. Correct it, or add a --choice."
    )
