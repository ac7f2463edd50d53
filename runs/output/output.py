"""A batch's output file, and the folder that it is written from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from ...answers.evidence.wording import listed
from ...documents.tables.wording import counted
from ...state.errors import InputError
from ..columns import AddedColumns
from ..drafts import PRIVATE, written_whole
from ..folder import read_settings
from ..tables.writing import JSON_SUFFIXES, SUFFIXES, write_rows
from ..upgrades.rows import recover_rows
from .answers import TASK as TASK
from .answers import Answers
from .lines import Line
from .ownership import is_edited, keep_copy, last_written_at, note_as_own, progress_of, require_own
from .rows import ROWS, Layout, StoredRow, opened_rows

if TYPE_CHECKING:
    from .workbook.edits import Intake

MOST_TOLD = 3
WORKBOOK = ".xlsx"
FORMATS = (*SUFFIXES, WORKBOOK)


def folder_of(output: Path) -> Path:
    return output.with_name(f"{output.name}.ripieno")


def require_format(output: Path) -> None:
    if output.suffix.lower() not in FORMATS:
        raise InputError(
            f"Can't tell what format {output} should have. End it with .csv, .tsv, .jsonl or .xlsx."
        )


def prepare_to_replace(output: Path) -> None:
    """Before a batch's first call, it takes in a workbook's edits, and refuses what `write` would."""
    if output.suffix.lower() == WORKBOOK and is_edited(output, folder_of(output)):
        Output(output).require_replaceable()
    else:
        require_own(output, folder_of(output))


class Output:
    """The output of a batch that has begun. The file itself need not be there yet."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.folder = folder_of(self.path) if self.path.name else self.path
        self.settings = read_settings(self.folder) if self.path.suffix.lower() in FORMATS else {}
        if "strategy" not in self.settings:
            raise InputError(
                f"{self.path} is not the output of a batch. Give the file that you gave to `ripieno batch` "
                "as --out, with its .ripieno folder beside it."
            )
        self._is_workbook = self.path.suffix.lower() == WORKBOOK
        self.schema = self.settings.get("schema")
        if not (self.folder / ROWS).exists():
            with self._alone():
                recover_rows(self.path, self.folder, self.settings)

    def layout(self) -> Layout:
        with opened_rows(self.folder) as (layout, _):
            return layout

    def rows(self) -> Iterator[StoredRow]:
        with opened_rows(self.folder) as (_, rows):
            yield from rows

    @contextmanager
    def table(self, as_json: bool = True) -> Iterator[tuple[Layout, AddedColumns, Iterator[Line]]]:
        """The output as it would be written now. With `as_json`, doubts and remarks are lists."""
        answers = Answers(self.folder, self.settings)
        with opened_rows(self.folder) as (layout, rows):
            added = AddedColumns(layout.shape.columns, self.schema, layout.has_files, layout.rows_from)
            added.showing(bool(answers.history.failed), bool(answers.reviews.verdicts), self._is_workbook)
            yield layout, added, (line for row in rows for line in answers.lines(row, added, as_json))

    def is_stale(self) -> bool:
        """Whether the file is missing, or rows were answered or reviewed after it was last written."""
        return not self.path.exists() or last_written_at(self.folder) != progress_of(self.folder)

    def take_in_edits(self) -> int:
        """Records the corrections that were typed into a workbook, and says how many rows had new ones.

        Raises InputError if the rows can't be matched, or for a cell that is refused.
        """
        if not (self._is_workbook and self._edited()):  # Mostly so, and then it needn't wait for a writer.
            return 0
        with self._alone():
            return self._take_in(data).new if (data := self._edited()) else 0

    def require_replaceable(self) -> None:
        with self._alone():
            self._make_way()

    def write(self) -> str | None:
        """First takes in a workbook's edits. Where it replaces one that was saved, it returns a remark."""
        suffix, advice = self.path.suffix.lower(), "The answers are kept: run the command again."
        with self._alone():
            saved, rows = self._make_way()
            progress = progress_of(self.folder)
            with (
                self.table(suffix in JSON_SUFFIXES) as (layout, added, lines),
                written_whole(self.path, advice, layout.mode) as draft,
            ):
                if self._is_workbook:
                    from .workbook.writing import write_workbook  # Slow to import.

                    write_workbook(
                        draft, self.folder, layout, added, lines, self.settings.get("choices") or ()
                    )
                else:
                    write_rows(draft, suffix, layout.shape, added.names(), (line[:2] for line in lines))
                if self._edited() != saved:
                    raise InputError(f"{self.path} has changed while it was being written again. {advice}")
                copy = saved and keep_copy(saved, self.path, self.folder)
                note_as_own(draft, self.folder, progress)
        taken = f"Took in your edits to {counted(rows, 'row')}. " * bool(rows)
        return f"{taken}{self.path} as you saved it is kept as {copy}." if copy else None

    def _edited(self) -> bytes | None:
        """The file, if it is not one that the batch wrote."""
        try:
            return self.path.read_bytes() if is_edited(self.path, self.folder) else None
        except OSError as error:
            raise InputError(f"Can't read {self.path}: {error.strerror}. Close it, and try again.") from None

    def _make_way(self) -> tuple[bytes | None, int]:
        """The workbook as the user saved it, if they did, and the number of its rows that have edits."""
        if not (self._is_workbook and (data := self._edited())):
            require_own(self.path, self.folder)
            return None, 0
        intake = self._take_in(data)
        if additions := intake.additions:
            more = [f"{len(additions) - MOST_TOLD:,} more"] * (len(additions) > MOST_TOLD)
            raise InputError(
                f"Writing {self.path} again would lose {listed([*additions[:MOST_TOLD], *more])}. "
                "Any corrections in it are saved. Rename or move it, and run the command again."
            )
        return data, intake.rows

    def _take_in(self, data: bytes) -> "Intake":
        from .workbook.edits import take_in  # Slow to import.

        return take_in(self.path, data, self.folder, self.settings)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Not by the batch's own lock, which is held for as long as it runs."""
        try:
            with FileLock(self.folder / ".output.lock", mode=PRIVATE):
                yield
        except OSError as error:
            raise InputError(f"Can't write to {self.folder}: {error.strerror}.") from None
