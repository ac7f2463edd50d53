"""Makes a job of each row of a batch."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ..state.attachment import Attachment
from ..state.request import Example
from .examples import Case, Examples
from .jobs import SampleJob
from .output.output import TASK
from .tables.questions import Question
from .tables.records import Record
from .tables.source import RowSource
from .upgrades.cells import answered_with_stored_cells
from .variants import Variant


@dataclass(frozen=True)
class RowJobs:
    source: RowSource
    variant: Variant
    check: str | Callable[..., Any] | None
    inputs: dict[str, Any]
    examples: Examples | None
    folder: Path | None = None
    """A row that an older release answered there keeps the question as that release worded it."""

    def __call__(self) -> Iterator[SampleJob]:
        return filter(None, map(self.of, self.source.records()))

    def of(self, record: Record) -> SampleJob | None:
        """None for a row that has nothing to ask."""
        if record.row.stored and self._older_answers:
            older = self._new_job(record.as_stored())
            if older and (older.id, older.fingerprint()) in self._older_answers:
                return older
        return self._new_job(record)

    @cached_property
    def _older_answers(self) -> set[tuple[str, str | None]]:
        return answered_with_stored_cells(self.folder) if self.folder else set()

    def _new_job(self, record: Record) -> SampleJob | None:
        with record.located():
            if self.source.is_blank(record):
                return None
            question = self.source.question(record)
            draft = self.source.draft(record, self.inputs.get("schema"), self.inputs.get("choices"))
        return SampleJob(
            task=TASK,
            id=record.id,
            place=self.source.table.place(record.row),
            variant=self.variant,
            # Saving the file on another system changes its line ends, but none of its questions.
            question=question.text.replace("\r\n", "\n"),
            preamble=self.source.preamble,
            images=question.images,
            earlier=question.earlier,
            check=self.check,
            file=question.file,
            draft=draft,
            examples=self.examples and partial(self._nearest, self.examples, record, question),
            inputs=self.inputs,
        )

    def _nearest(
        self, examples: Examples, record: Record, question: Question, files: Mapping[str, Attachment]
    ) -> list[Example]:
        return examples.nearest(Case.of(self.source, record, question), files, but_its_own=False)
