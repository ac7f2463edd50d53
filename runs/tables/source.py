"""A user's table together with how its rows become questions. Batches and evaluations share it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from ...state.errors import InputError
from .folders import FILE, list_folder
from .formats import read_table
from .questions import Question, read_question
from .records import Record
from .row_files import find_row_file
from .table import INSTRUCTION, MissingColumnError, Table, folded
from .template import Template


@dataclass(frozen=True)
class TableOptions:
    template: str | None = None
    sheet: str | None = None
    file_column: str | None = None


class RowSource:
    def __init__(self, path: Path, options: TableOptions) -> None:
        self.template = None if options.template is None else Template(options.template)
        self.remarks: list[str] = []
        """What the user should hear before the run."""
        if self.template and not self.template.text.strip():
            raise InputError("--template is empty. Give the question, with {column} for a row's cells.")
        names = self.template.names if self.template else []
        # Where the question is the same for all, only a file can tell the rows apart.
        by_file = bool(self.template and not names) or os.path.isdir(path)  # noqa: PTH112 (Path may raise)
        file_column = options.file_column or (FILE if by_file else None)
        try:
            self.table = self._read(path, options.sheet, [*names, *filter(None, [file_column])])
            self.file_column = file_column and self.table.column(file_column)
            self.asked = [self.table.column(name) for name in names] if self.template else self._own_columns()
            """The columns whose text reaches the model."""
        except MissingColumnError as error:
            raise InputError(_with_advice(error, self.template, options.file_column)) from None
        self._file = cache(partial(find_row_file, path if self.table.kind == "folder" else path.parent))
        """Each file is hashed once, so that one which changes during a run fails only its own row."""
        unattached = filter(self.table.has, (FILE, "image") if self.template else (FILE,))
        if not file_column and (name := next(unattached, None)):
            self.remarks.append(f"The column {name} is only text. To attach its files: --file-column {name}")

    def records(self) -> Iterator[Record]:
        for position, row in enumerate(self.table.rows(), 1):
            # By name in a folder, so that a new file may sort anywhere.
            id = row.cells[FILE] if self.table.kind == "folder" else str(position)
            yield Record(self.table.path, self.table, row, id)

    def is_blank(self, record: Record) -> bool:
        """Whether the row has nothing for the template: no cell that it names is filled, nor a file named."""
        columns = [*self.asked, *filter(None, [self.file_column])]
        return self.template is not None and not any(map(record.optional_text, columns))

    def question(self, record: Record) -> Question:
        name = self.file_column and record.optional_text(self.file_column)
        file = self._file(name) if name else None
        if self.template:
            return Question(self.template.fill(record.optional_text).replace("\r\n", "\n"), file=file)
        images = () if folded(self.file_column or "") == "image" else record.images()
        return read_question(record)._replace(images=images, file=file)

    def _read(self, path: Path, sheet: str | None, wanted: list[str]) -> Table:
        if not os.path.isdir(path):  # noqa: PTH112 (Path raises for a long name)
            return read_table(path, sheet, wanted)
        if not self.template:
            raise InputError(f"{path} is a folder. Say what to ask about each file with --template.")
        table, left_out = list_folder(path)
        self.remarks += filter(None, [left_out])
        return table

    def _own_columns(self) -> list[str]:
        instruction = [self.table.column(INSTRUCTION)] if self.table.has(INSTRUCTION) else []
        return [self.table.question_column(), *instruction]


def _with_advice(error: MissingColumnError, template: Template | None, file_column: str | None) -> str:
    name = error.names[0]
    if template and name in template.names:
        return f"{error} Correct --template, or write {{{{{name[:80]}}}}} if its braces are text."
    if name == file_column:
        return f"{error} Correct --file-column."
    if template:
        return (
            "--template names no column, so every row would ask the same. Put a column's name in single "
            "braces, as in {text}, or attach each row's file with --file-column."
        )
    return f"{error} Or give the question with --template, as in 'Summarise: {{text}}'."
