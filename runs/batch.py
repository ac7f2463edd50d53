"""A batch: a table of questions with no known answers, written out again with an answer in each row."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from ..state.errors import InputError
from . import log
from .columns import AddedColumns
from .drafts import PRIVATE
from .folder import lasting_settings, merge_settings, read_settings, writing
from .history import History
from .jobs import SampleJob, SampleTally
from .output.output import TASK, Output, folder_of, prepare_to_replace, require_format
from .output.rows import layout_of, store_rows, stored_row
from .runner import Runner
from .tables.records import Record
from .tables.source import RowSource, TableOptions
from .upgrades.cells import answered_with_stored_cells
from .upgrades.checks import check_digests
from .variants import parse_variant


class Batch:
    def __init__(
        self,
        source: Path,
        output: Path,
        strategy: str,
        settings: dict[str, Any],
        check: str | None = None,
        inputs: dict[str, Any] | None = None,
        options: TableOptions | None = None,
        rows_from: str | None = None,
    ) -> None:
        require_format(output)
        if Path(os.path.realpath(source)) in Path(os.path.realpath(output)).parents:
            raise InputError(f"{output} is inside {source}, and would become a row. Choose another --out.")
        self.options, self.inputs = options or TableOptions(), inputs or {}
        self.source = RowSource(source, self.options)
        self.table = self.source.table
        if _exists(output) and output.samefile(source):
            raise InputError(f"{output} is the input. Choose another --out.")
        self.output = output
        self.folder = folder_of(output)
        # A new output is no more open than the input.
        self.layout = layout_of(self.source, rows_from, source.stat().st_mode & 0o666 | PRIVATE)
        self.variant = parse_variant(strategy, settings)
        self.check = check
        self.added = AddedColumns(
            self.table.columns, self.inputs.get("schema"), self.layout.has_files, rows_from
        )
        self.skipped = 0
        """The rows that have nothing to ask. It is known once the batch has run."""

    async def run(self, runner: Runner) -> SampleTally:
        prepare_to_replace(self.output)
        lasting = {
            **lasting_settings(self.variant.settings, template=self.options.template, **self.inputs),
            "draft_column": self.source.draft_column,
            "strategy": self.variant.label,
            "check": self._check_digest(),
        }
        with writing(self.folder):
            self.folder.chmod(0o700)  # An older Ripieno left it open to all.
            merge_settings(self.folder, lasting)  # Another template is the likelier cause of other rows.
            self._require_every_answered_row()
            store_rows(self.folder, self.layout, self._rows_to_store())
            tally = await runner.run(self._jobs, self.folder, lasting)
            Output(self.output).write()
        return tally

    def _check_digest(self) -> str | None:
        """The check's digest. If an older Ripieno began the batch with this check, its digest is kept."""
        if self.check is None:
            return None
        digests, stored = check_digests(self.check), read_settings(self.folder).get("check")
        return stored if stored in digests else digests[0]

    def _jobs(self) -> Iterator[SampleJob]:
        return filter(None, map(self._job, self.source.records()))

    def _job(self, record: Record) -> SampleJob | None:
        if record.row.stored and self._older_answers:
            older = self._new_job(record.as_stored())
            if older and (older.id, older.fingerprint()) in self._older_answers:
                return older
        return self._new_job(record)

    @cached_property
    def _older_answers(self) -> set[tuple[str, str | None]]:
        return answered_with_stored_cells(self.folder)

    def _new_job(self, record: Record) -> SampleJob | None:
        with record.located():
            if self.source.is_blank(record):
                return None
            question = self.source.question(record)
            draft = self.source.draft(record, self.inputs.get("schema"), self.inputs.get("choices"))
        return SampleJob(
            task=TASK,
            id=record.id,
            place=self.table.place(record.row),
            variant=self.variant,
            # Saving the file on another system changes its line ends, but none of its questions.
            question=question.text.replace("\r\n", "\n"),
            images=question.images,
            earlier=question.earlier,
            check=self.check,
            file=question.file,
            draft=draft,
            inputs=self.inputs,
        )

    def _rows_to_store(self) -> Iterator[dict[str, Any]]:
        history = History(self.folder)
        for record in self.source.records():
            if job := self._job(record):
                history.require_unchanged(job)
            yield stored_row(record, job)

    def _require_every_answered_row(self) -> None:
        missing = {str(sample["id"]) for _, sample in log.read_log(self.folder / log.SAMPLES)}
        rows = self.skipped = 0
        for record in self.source.records():
            rows += 1
            with record.located():
                if self.source.is_blank(record):
                    self.skipped += 1
                else:
                    missing.discard(record.id)
        if rows == self.skipped:
            raise InputError(f"{self.table.path} has a header, but no questions.")
        if missing:
            row = min(missing, key=lambda id: (len(id), id))
            raise InputError(
                f"{self.table.path} has fewer rows than the batch in {self.folder}: "
                f"row {row} is gone or empty. Put it back, or choose another --out."
            )


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (Path raises for a long name)
