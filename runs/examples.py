"""A table of right answers, from which each row of a batch or an evaluation is shown the nearest."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..answers.structured.json_text import as_json, from_json
from ..methods.examples import SHOWN, CaseIndex
from ..runtime.examples import case_of, require_few_enough, with_files
from ..state.attachment import Attachment
from ..state.errors import InputError
from ..state.request import Example
from .columns import is_from_batch
from .reviewed import ANSWER, VERDICT, Reviewed
from .tables.cell_values import parsed
from .tables.fields import Field, value_at
from .tables.questions import Question
from .tables.records import Record
from .tables.source import RowSource, TableOptions
from .tables.table import Table, folded
from .tables.target_columns import TARGET_COLUMNS, describe_columns, has_target_columns
from .tables.targets import Targets


class Case(NamedTuple):
    """What tells a row from the others. The template is left out, since all rows have it."""

    text: str
    cells: frozenset[str]
    """The texts that reach the model, less their letter case and spacing."""
    attached: str | None
    """A digest of its file, or else of its picture."""

    @classmethod
    def of(cls, source: RowSource, record: Record, question: Question) -> "Case":
        shown = record.as_shown()
        cells = {column: shown.optional_text(column) for column in source.asked}
        text, attached = case_of(cells), question.file and question.file.digest
        if question.images:
            # Without this, an example would seem to answer the very same question.
            text += "\n[with another picture]"
            attached = attached or sha256("".join(question.images).encode()).hexdigest()
        return cls(text, frozenset(map(_normal, filter(None, cells.values()))), attached)

    @property
    def identity(self) -> tuple[str, str | None]:
        return _normal(self.text), self.attached

    def may_be(self, other: "Case") -> bool:
        """Whether they may be one row, though one table shows more of it, such as its file."""
        ours, theirs = ({*one.cells, one.attached} - {None} for one in (self, other))
        return ours <= theirs or theirs <= ours


class Examples:
    """Reading them may take a while, since each one's file is converted."""

    def __init__(
        self, path: Path | Table, options: TableOptions, inputs: Mapping[str, Any], column: str | None = None
    ) -> None:
        """`options` are those of the rows that will be asked. `column` holds the answers, if it is there."""
        try:
            options = TableOptions(options.template, file_column=options.file_column)
            if reviewed := isinstance(path, Path) and Reviewed.at(path):
                source, column = reviewed.source(options), ANSWER
            else:
                source = RowSource(path, options)
                if source.table.has("answer") and is_from_batch(source.table, "answer", is_field=False):
                    source, column = RowSource(_checked_rows(source.table), options), "answer"
                column = column if column and source.table.has(column) else _unnamed_column(source, inputs)
            targets = Targets(source, column, inputs.get("schema"), inputs.get("choices"))
            # Where a case is there twice, the later answer stands.
            found = {case.identity: (case, example) for case, example in _read(source, targets)}
        except InputError as error:
            raise InputError(f"In the examples: {error}") from None
        if not found:
            raise InputError(f"{source.table.path} has no row with an answer, so there are no examples.")
        require_few_enough(count := len(found))
        self._indexing = threading.Lock()
        self._cases = [case for case, _ in found.values()]
        self.all = [example for _, example in found.values()]
        where = describe_columns(targets.columns.values())
        name = source.table.path.name
        which = f"reviewed in {name}" if reviewed else f"from {where} of {name}"
        self.remark = (
            f"The examples are {count:,} answers {which}."
            if count > 1
            else f"The only example is an answer {which}."
        )

    @cached_property
    def digest(self) -> str:
        return sha256(json.dumps(self.all).encode()).hexdigest()[:16]

    @cached_property
    def _index(self) -> CaseIndex:
        return CaseIndex(one["question"] for one in self.all)

    def nearest(self, case: Case, files: Mapping[str, Attachment], *, but_its_own: bool) -> list[Example]:
        with self._indexing:  # Or each of the first rows' threads would make an index.
            index = self._index
        places = index.nearest(with_files(case.text, files))
        if but_its_own:
            places = (place for place in places if not case.may_be(self._cases[place]))
        return [self.all[place] for place in islice(places, SHOWN)]


def _normal(text: str) -> str:
    return " ".join(text.casefold().split())


def _read(source: RowSource, targets: Targets) -> Iterator[tuple[Case, Example]]:
    """A table may be answered only in part."""
    for record in source.records():
        with record.located():
            if source.is_blank(record) or not any(map(record.optional_text, targets.columns.values())):
                continue
            asked = source.question(record)
            case, answer = Case.of(source, record, asked), targets.read(record)
            question = with_files(case.text, asked.file.attached() if asked.file else {})
        if source.table.has(VERDICT) and not targets.choices:
            answer = record.text(VERDICT)
        elif targets.fields:
            answer = as_json(_typed(from_json(answer), targets.fields))
        yield case, Example(question=question, answer=answer)


def _typed(answer: Any, fields: Mapping[Field, set[str]]) -> Any:
    """A cell is text, but an example must show a number where the schema wants one."""
    for field, types in fields.items():
        if field and types and not types & {"string", "date"}:
            holder = value_at(answer, field[:-1])
            if isinstance(holder, dict) and field[-1] in holder:
                holder[field[-1]] = parsed(holder[field[-1]])
    return answer


def _checked_rows(table: Table) -> Table:
    """Of a batch's table that has no folder beside it, such as a copy or a DataFrame, the reviewed rows."""
    marks = table.found("reviewed")
    rows = [row for row in table.rows() if marks and folded(str(row.cells.get(marks))) == "true"]
    if not rows:
        raise InputError(
            f"A batch wrote {table.path}, and no review of it was found, so its answers would teach a "
            "model's own mistakes. Review some rows with `ripieno review`. If you have checked every row "
            "yourself, delete the column status."
        )
    return replace(table, rows=lambda: iter(rows))


def _unnamed_column(source: RowSource, inputs: Mapping[str, Any]) -> str | None:
    """Where no column is named like answers, the only one that could hold them."""
    if has_target_columns(source, inputs.get("schema")):
        return None
    others = [one for one in source.table.columns if one not in (*source.asked, source.file_column)]
    choices: Sequence[str] = inputs.get("choices") or ()
    if len(others) > 1 and choices:
        known = set(map(folded, choices))
        others = [
            column
            for column in others
            if any(folded(record.optional_text(column)) in known for record in source.records())
        ]
    if len(others) != 1:
        raise InputError(
            f"Can't tell which column of {source.table.path} has the right answers. "
            f"Name it {' or '.join(TARGET_COLUMNS)}."
        )
    return others[0]
