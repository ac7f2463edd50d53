"""A user's table together with how its rows become questions. Batches and evaluations share it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from ...documents.markings import without_struck
from ...runtime.request import require_draft
from ...state.errors import InputError
from .folders import FILE, list_folder
from .formats import read_table, require_no_header_row
from .questions import Question, read_question
from .records import Record
from .row_files import RowFile, find_row_file
from .table import INSTRUCTION, MissingColumnError, Table, folded
from .template import Template


@dataclass(frozen=True)
class TableOptions:
    template: str | None = None
    sheet: str | None = None
    file_column: str | None = None
    header_row: int | None = None
    draft_column: str | None = None


class RowSource:
    def __init__(
        self, given: Path | Table, options: TableOptions, files: dict[str, RowFile] | None = None
    ) -> None:
        self.template = None if options.template is None else Template(options.template)
        self._listed = files or {}
        """By id, the rows' files where no cell names them: a folder's, or those of an earlier batch."""
        if self.template and not self.template.text.strip():
            raise InputError("--template is empty. Give the question, with {column} for a row's cells.")
        names = self.template.names if self.template else []
        self.preamble = self.template.preamble if self.template else ""
        # Where the question is the same for all, only a file can tell the rows apart.
        is_folder = isinstance(given, Path) and os.path.isdir(given)  # noqa: PTH112 (Path may raise)
        by_file = bool(self.template and not names) or is_folder
        file_column = options.file_column or (FILE if by_file else None)
        try:
            self.table = self._read(
                given, options, [*names, *filter(None, [file_column, options.draft_column])]
            )
            self.file_column = file_column and self.table.column(file_column)
            self.draft_column = (
                None if options.draft_column is None else self.table.column(options.draft_column)
            )
            self.asked = [self.table.column(name) for name in names] if self.template else self._own_columns()
            """The columns whose text reaches the model."""
        except MissingColumnError as error:
            raise InputError(_with_advice(error, self.template, options)) from None
        if self.draft_column and self.draft_column in (*self.asked, self.file_column):
            raise InputError(
                f"The column {self.draft_column!r} is part of the question, so no attempt would be "
                "independent of its drafts. Take it out of --template, or correct --draft-column."
            )
        self._file = cache(partial(find_row_file, self.table.path.parent, own_paths=self.table.own_paths))
        """Each file is hashed once, so that one which changes during a run fails only its own row."""
        self.remarks = list(self.table.remarks)
        """What the user should hear before the run."""
        unattached = filter(self.table.has, (FILE, "image") if self.template else (FILE,))
        if not file_column and (name := next(unattached, None)):
            self.remarks.append(f"The column {name} is only text. To attach its files: --file-column {name}")
        if self.draft_column:
            self.remarks += self._remarks_on_drafts(self.draft_column)

    def records(self) -> Iterator[Record]:
        for position, row in enumerate(self.table.rows(), 1):
            # By name in a folder, so that a new file may sort anywhere.
            id = row.cells[FILE] if self.table.kind == "folder" else str(position)
            yield Record(self.table.path, self.table, row, id)

    def is_blank(self, record: Record) -> bool:
        """Whether a row has nothing to ask, and may be so: under a template, in memory, or as a note."""
        if self.template is None:
            may_be = self.table.kind == "memory" or record.row.line in self.table.doubtful
            return may_be and not any(map(record.optional_text, self.asked))
        columns = [*self.asked, *filter(None, [self.file_column])]
        return not self._listed and not any(map(record.optional_text, columns))

    def question(self, record: Record) -> Question:
        shown, stored = record.as_shown(), record.as_stored()
        file = self._listed.get(record.id)
        if not file and (name := self.file_column and stored.optional_text(self.file_column)):
            file = self._file(name)
        if self.template:
            return Question(self.template.fill(shown.optional_text).replace("\r\n", "\n"), file=file)
        images = () if folded(self.file_column or "") == "image" else stored.images()
        return read_question(shown)._replace(images=images, file=file)

    def draft(self, record: Record, schema: object, choices: Sequence[str] | None) -> str | None:
        """None for an empty cell. A workbook's number keeps its format, unless that can't fit the shape."""
        if not self.draft_column or not (text := record.optional_text(self.draft_column)):
            return None
        if isinstance(cell := record.value(self.draft_column), str):
            text = cell.replace("\r\n", "\n")  # Unstripped, since code may begin with an indent.
        if record.table.kind == "workbook":
            standing = without_struck(text)
            is_formatted_choice = choices and folded(text) not in map(folded, choices)
            if standing == text and (schema is not None or is_formatted_choice):
                standing = record.as_stored().optional_text(self.draft_column)
            if not (text := standing).strip():
                return None
        require_draft(text)
        return text

    def _remarks_on_drafts(self, column: str) -> list[str]:
        without = 0
        for record in self.records():
            with record.located():
                without += not self.is_blank(record) and self.draft(record, None, None) is None
        rows = "1 row has" if without == 1 else f"{without:,} rows have"
        return [f"{rows} no draft in the column {column}, and will get a new answer."] * bool(without)

    def _read(self, path: Path | Table, options: TableOptions, wanted: list[str]) -> Table:
        if isinstance(path, Table):
            if options.sheet is not None or options.header_row is not None:
                raise InputError("--sheet and --header-row are for a file. Leave them out.")
            return path
        if not os.path.isdir(path):  # noqa: PTH112 (Path raises for a long name)
            return read_table(path, options.sheet, wanted, options.header_row)
        if not self.template:
            raise InputError(f"{path} is a folder. Say what to ask about each file with --template.")
        require_no_header_row(path, options.header_row)
        table, self._listed = list_folder(path)
        return table

    def _own_columns(self) -> list[str]:
        instruction = [self.table.column(INSTRUCTION)] if self.table.has(INSTRUCTION) else []
        return [self.table.question_column(), *instruction]


def _with_advice(error: MissingColumnError, template: Template | None, options: TableOptions) -> str:
    name = error.names[0]
    if template and name in template.names:
        return f"{error} Correct --template, or write {{{{{name[:80]}}}}} if its braces are text."
    if name == options.file_column:
        return f"{error} Correct --file-column."
    if name == options.draft_column:
        return f"{error} Correct --draft-column."
    if template:
        return (
            "--template names no column, so every row would ask the same. Put a column's name in single "
            "braces, as in {text}, or attach each row's file with --file-column."
        )
    return f"{error} Or give the question with --template, as in 'Summarise: {{text}}'."
