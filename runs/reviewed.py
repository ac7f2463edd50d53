"""The reviewed rows of a batch's output, as a table of questions with right answers."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..answers.structured.json_text import as_json, from_json
from ..documents.tables.wording import counted
from ..state.errors import InputError
from .columns import PREFIX
from .output.output import Output, folder_of
from .output.rows import StoredRow
from .review_log import ReviewLog, Verdict
from .tables.fields import Field, fields_of
from .tables.source import RowSource, TableOptions
from .tables.table import Row, Table, folded

VERDICT = f"{PREFIX}verdict"
ANSWER = f"{PREFIX}right_answer"
"""The verdict with null for each field that it lacks, since an evaluation scores only the fields given."""
FILE = f"{PREFIX}file"


class Reviewed:
    """They come from the batch's folder, where the cells and verdicts are exact and the files are known."""

    def __init__(self, output: Output, verdicts: dict[str, Verdict]) -> None:
        self.output, self._verdicts = output, verdicts
        self._fields = {} if output.schema is None else fields_of(output.schema)
        found = {
            row.id: row
            for row in output.rows()
            if row.id in verdicts
            and not row.is_skipped  # It may have been given an answer, but it has no question.
            and row.fingerprint in (None, verdicts[row.id].fingerprint)
        }
        # In the order of their verdicts, so that an evaluation can go on when more have been reviewed.
        self._rows = [found[id] for id in verdicts if id in found]

    @classmethod
    def at(cls, path: Path) -> "Reviewed | None":
        """None unless this is a batch's output, and some of its rows have been reviewed."""
        if not (path.name and folder_of(path).is_dir()):
            return None
        output = Output(path)
        output.take_in_edits()
        verdicts = ReviewLog(output.folder).verdicts
        return cls(output, verdicts) if verdicts else None

    @property
    def remark(self) -> str:
        return f"{self.output.path.name} has {counted(len(self._rows), 'reviewed row')}."

    def inputs_beside(self, given: dict[str, Any]) -> dict[str, Any]:
        """The batch's system text and its schema or choices, unless others are given."""
        has_shape = "schema" in given or "choices" in given
        names = ["system", *["schema", "choices"] * (not has_shape)]
        return {name: one for name in names if (one := self.output.settings.get(name)) is not None} | given

    def options_beside(self, given: TableOptions) -> TableOptions:
        return replace(given, template=given.template or self.output.settings.get("template"))

    def source(self, options: TableOptions) -> RowSource:
        if options.sheet is not None or options.header_row is not None:
            raise InputError(
                f"{self.output.path} is read from its review. Leave out --sheet and --header-row."
            )
        layout = self.output.layout()
        columns = [*layout.shape.columns, VERDICT, ANSWER, FILE]
        rows = [Row(row.position, self._cells(row)) for row in self._rows]
        table = Table(self.output.path, "memory", columns, lambda: iter(rows))
        files = {str(place): row.file for place, row in enumerate(self._rows, 1) if row.file}
        options = replace(self.options_beside(options), file_column=FILE if layout.has_files else None)
        return RowSource(table, options, files)

    def _cells(self, row: StoredRow) -> dict[str, Any]:
        image = {name: row.image for name in row.cells if row.image and folded(name) == "image"}
        verdict = self._verdicts[row.id].answer
        answer = as_json(_with_nulls(from_json(verdict), self._fields)) if self._fields else verdict
        return row.cells | image | {VERDICT: verdict, ANSWER: answer}


def _with_nulls(value: Any, fields: Iterable[Field]) -> Any:
    for field in fields:
        holder = value
        for key in field:
            holder = holder.setdefault(key, None) if isinstance(holder, dict) else None
    return value
