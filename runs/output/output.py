"""A batch's output file, and the folder that it is written from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ...state.errors import InputError
from ..columns import AddedColumns
from ..drafts import PRIVATE, written_whole
from ..folder import read_settings
from ..tables.writing import JSON_SUFFIXES, SUFFIXES, write_rows
from ..upgrades.rows import recover_rows
from .answers import TASK as TASK
from .answers import Answers
from .lines import Line
from .ownership import last_written_at, note_as_own, progress_of, require_own
from .rows import ROWS, Layout, StoredRow, opened_rows


def folder_of(output: Path) -> Path:
    return output.with_name(f"{output.name}.ripieno")


def require_format(output: Path) -> None:
    if output.suffix.lower() not in SUFFIXES:
        raise InputError(f"Can't tell what format {output} should have. End it with .csv, .tsv or .jsonl.")


def prepare_to_replace(output: Path) -> None:
    """For a batch to call before it stores its rows. Refuses an output that `Output.write` would refuse."""
    require_own(output, folder_of(output))


class Output:
    """The output of a batch that has begun. The file itself need not be there yet."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.folder = folder_of(self.path) if self.path.name else self.path
        self.settings = read_settings(self.folder) if self.path.suffix.lower() in SUFFIXES else {}
        if "strategy" not in self.settings:
            raise InputError(
                f"{self.path} is not the output of a batch: there is no {self.folder.name} with a batch's "
                "answers beside it. Give the file that you gave to `ripieno batch` as --out."
            )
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
            added.showing(errors=bool(answers.history.failed), reviews=bool(answers.reviews.verdicts))
            yield layout, added, (line for row in rows for line in answers.lines(row, added, as_json))

    def is_stale(self) -> bool:
        """Whether the file is missing, or rows were answered or reviewed after it was last written."""
        return not self.path.exists() or last_written_at(self.folder) != progress_of(self.folder)

    def take_in_edits(self) -> int:
        """Records the corrections that were typed into a workbook, and says how many rows had any."""
        return 0

    def write(self) -> None:
        suffix = self.path.suffix.lower()
        with self._alone():
            require_own(self.path, self.folder)
            progress, advice = progress_of(self.folder), "The answers are kept: run the command again."
            with (
                self.table(suffix in JSON_SUFFIXES) as (layout, added, lines),
                written_whole(self.path, advice, layout.mode) as draft,
            ):
                write_rows(draft, suffix, layout.shape, added.names(), (line[:2] for line in lines))
                require_own(self.path, self.folder)
                note_as_own(draft, self.folder, progress)

    def _alone(self) -> FileLock:
        """Not the batch's own lock, which is held for as long as it runs."""
        return FileLock(self.folder / ".output.lock", mode=PRIVATE)
