"""A person's review of a batch: which rows to read, their verdicts, and how accurate the table is."""

import operator
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from threading import RLock
from typing import Any, Self, SupportsIndex, cast

from typing_extensions import TypedDict

from ..answers.evidence.telling import answer_as_read
from ..runs.corrections import verdict_text
from ..runs.log import Entry
from ..runs.output.output import Output
from ..runs.review_log import Draw, ReviewLog
from ..state.errors import InputError
from ..state.result import Result
from . import unwritten
from .accuracy import TableAccuracy, accuracy_of
from .index import ChangedError
from .rows import ReviewRow
from .table import ReviewedTable

Row = SupportsIndex | Mapping[str, Any]
"""A row's number from 0, the dictionary that the review gave for it, or one with only its `id`."""


class Progress(TypedDict):
    rows: int
    answered: int
    """The rows that the batch has finished, which `next`, `sample` and `accuracy` cover."""
    reviewed: int
    corrected: int


def review(output: str | os.PathLike[str], *, seed: int | None = None) -> "Review":
    """Opens the review of the batch that wrote `output`. It needs no model and no key.

    `seed` fixes the rows that `sample` draws, unless this batch has had a draw already.
    """
    return Review(output, seed=seed)


class Review:
    """Safe for several threads and processes. Each call sees what others and a running batch have added."""

    def __init__(self, output: str | os.PathLike[str], *, seed: int | None = None) -> None:
        if not isinstance(cast(object, output), str | os.PathLike):
            raise InputError(
                f"A review needs the path that the batch was given as `out`, not a {type(output).__name__}."
            )
        opened = Output(Path(output).expanduser())
        opened.take_in_edits()
        # The output may be written after the working folder has changed.
        self.path, self.folder = opened.path.absolute(), opened.folder.absolute()
        self._seed = secrets.randbits(53) if seed is None else _whole(seed, "seed")
        self._lock = RLock()
        self._log = ReviewLog(self.folder)
        self._table = ReviewedTable(Output(self.path), self._log, self._seed)
        self._table.refresh()
        self._given: dict[int, str] = {}
        """The id that each row number had when the caller was given it."""

    @property
    def choices(self) -> list[str] | None:
        return self._table.settings.get("choices")

    @property
    def schema(self) -> dict[str, Any] | None:
        return self._table.settings.get("schema")

    @property
    def fields(self) -> list[str]:
        """The names that `accuracy` takes. A list is one field."""
        return list(self._table.fields)

    def next(self, count: int = 1) -> list[ReviewRow]:
        """The unreviewed rows that are likeliest to be wrong. The order learns from each verdict."""
        with self._current() as table:
            return [self._give(id) for id in table.order.next(_whole(count, "count"))]

    def sample(self, count: int = 1) -> list[ReviewRow]:
        """Unreviewed rows drawn at random, for `accuracy`. Each comes again until it has a verdict."""
        with self._current(writing=True) as table:
            ids = table.audit.draw(_whole(count, "count"), table.known)
            if ids and (depth := table.audit.place(ids[-1])) > self._log.depth:
                self._log.note_draw(Draw(table.seed, depth))
            return [self._give(id) for id in ids]

    def row(self, row: Row) -> ReviewRow:
        with self._current():
            return self._give(self._id_of(row))

    def record(self, row: Row, answer: Any, revision: str | None = None) -> ReviewRow:
        """Stores the right answer, and gives the row as it then stands. The model's own answer accepts it.

        With the row's `revision`, it raises ChangedError if somebody else has changed the row since.
        """
        with self._changing(row, revision) as sample:
            said = answer_as_read(cast(Result, sample))
            if isinstance(answer, str) and answer == sample["answer"]:
                answer = said  # A draft is shown as it came, perhaps in a fence.
            self._log.record(sample, verdict_text(answer, said, self._table.settings))
            return self._give(str(sample["id"]))

    def accept(self, row: Row, revision: str | None = None) -> ReviewRow:
        """Says that the row is right as it now stands."""
        with self._changing(row, revision) as sample:
            if not self._log.verdict_on(sample):
                if (said := answer_as_read(cast(Result, sample))) is None:
                    raise InputError("This row has no answer to accept. Give the right one.")
                self._log.record(sample, said)
            return self._give(str(sample["id"]))

    def undo(self, row: Row, revision: str | None = None) -> ReviewRow:
        """Takes back the row's latest verdict, so that the one before it holds, if there was one."""
        with self._changing(row, revision) as sample:
            if not self._log.verdict_on(sample):
                raise InputError("This row has no verdict to undo.")
            self._log.undo(str(sample["id"]))
            return self._give(str(sample["id"]))

    def accuracy(self, field: str | None = None) -> TableAccuracy:
        """How many rows are right as they now stand: wholly, or in one of `fields`."""
        with self._current() as table:
            if field is not None and field not in table.fields:
                known = f"Use one of: {', '.join(table.fields)}." if table.fields else "It has no fields."
                raise InputError(f"The batch has no field {field!r}. {known}")
            return accuracy_of(table, self._log.depth, field)

    def progress(self) -> Progress:
        with self._current() as table:
            return Progress(
                rows=len(table.rows.ids),
                answered=len(table.samples.offsets),
                reviewed=len(table.outcomes),
                corrected=table.corrected,
            )

    def prepare(self) -> None:
        """Does now the seconds of work that the first verdict would bring. A page calls it from a thread."""
        # Outside the lock, since scikit-learn takes over a second to import.
        import_module(".learning", __package__)
        with self._current() as table:
            table.order.prepare()

    def write(self) -> str | None:
        """Brings the output file up to date, while other threads may go on. Gives any remark for the user."""
        return unwritten.write(self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._log.refresh()
        if self._log.length:
            unwritten.catch_up(self.path)

    def __repr__(self) -> str:
        return f"<Review of {self.path.name}: {len(self._table.outcomes):,} rows reviewed>"

    @contextmanager
    def _current(self, writing: bool = False) -> Iterator[ReviewedTable]:
        with self._lock, self._log.held() if writing else nullcontext():
            self._log.refresh()
            # Until a batch has an answer, it may start again with other settings.
            if self._table.samples.is_outdated() or not self._table.samples.offsets:
                self._table = ReviewedTable(Output(self.path), self._log, self._seed)
            self._table.refresh()
            yield self._table

    @contextmanager
    def _changing(self, row: Row, revision: str | None) -> Iterator[Entry]:
        """Gives the row's sample, while no other writer can change its verdict."""
        with self._current(writing=True) as table:
            id = self._id_of(row)
            if not isinstance(row, Mapping) and self._given.get(number := operator.index(row), id) != id:
                raise ChangedError(
                    f"Row {number} was {self._given[number]} when you were given it, but files were added, "
                    f"and it is now {id}. Give the row's dictionary, or ask for the row again."
                )
            sample = table.sample(id)
            if revision not in (None, table.revision(sample)):
                raise ChangedError("This row has changed since you saw it. Look at it again.")
            unwritten.catch_up_at_exit(self.path)
            yield sample

    def _give(self, id: str) -> ReviewRow:
        row = self._table.row(id)
        self._given[row["row"]] = id
        return row

    def _id_of(self, row: Row) -> str:
        ids = self._table.rows.ids
        if not isinstance(row, Mapping):
            if (number := _whole(row, "row")) >= len(ids):
                raise InputError(f"There is no row {number}. The rows go from 0 to {len(ids) - 1}.")
            return ids[number]
        # A row of the user's own table, or of another review, may have an `id` too.
        id = row.get("id") if "revision" in row or len(row) == 1 else None
        if isinstance(id, str) and id in self._table.positions:
            question = row.get("question")
            if not question or question == self._table.sample(id).get("question", question):
                return id
        raise InputError("That dictionary is not a row of this review. Give one that it gave, or a number.")


def _whole(number: Any, name: str) -> int:
    with suppress(TypeError):
        if not isinstance(number, bool) and (whole := operator.index(number)) >= 0:
            return whole
    raise InputError(f"`{name}` must be a whole number from 0, not {number!r}.")
