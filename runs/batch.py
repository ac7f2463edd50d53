"""A batch: a table of questions with no known answers, written out again with an answer in each row."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Any

from ..state.environment import home
from ..state.errors import InputError
from ..state.settings import Settings
from ..tools.checks import is_from_tests
from ..tools.experts import is_model
from . import log
from .accounts import JOURNALS
from .check_digest import check_digest
from .columns import AddedColumns
from .drafts import PRIVATE
from .estimates.estimate import DryRun, Estimate, Outlook, dry_run, estimate
from .examples import Examples
from .folder import lasting_settings, merge_settings, read_settings, writing
from .history import History
from .jobs import SampleTally
from .output.output import Output, folder_of, prepare_to_replace, require_format
from .output.ownership import is_edited
from .output.rows import layout_of, store_rows, stored_row
from .planning import Planning
from .repeats import ALL_ASKED, Repeats
from .row_jobs import RowJobs
from .runner import Runner
from .tables.source import RowSource, TableOptions
from .tables.table import Row, Table
from .variants import parse_variant

TEMPORARY = "batches"
"""In Ripieno's home, the folder of the batches that have no output."""


class Batch:
    def __init__(
        self,
        source: Path | Table,
        output: Path | None,
        strategy: str,
        settings: dict[str, Any],
        check: str | Callable[..., Any] | None = None,
        inputs: dict[str, Any] | None = None,
        options: TableOptions | None = None,
        rows_from: str | None = None,
        examples: Path | Table | None = None,
    ) -> None:
        """With no `output`, the answers are kept in a folder of Ripieno's until they are forgotten."""
        if output:
            _require_apart(output, source)
        self.options, self.inputs = options or TableOptions(), inputs or {}
        self.source = RowSource(source, self.options)
        self.table = self.source.table
        # A new output is no more open than the input.
        mode = source.stat().st_mode & 0o666 | PRIVATE if isinstance(source, Path) else PRIVATE
        self.layout = layout_of(self.source, rows_from, mode)
        self.variant = parse_variant(strategy, settings)
        self.check = check
        self.added = AddedColumns(
            self.table.columns, self.inputs.get("schema"), self.layout.has_files, rows_from
        )
        self.examples = None if examples is None else Examples(examples, self.options, self.inputs)
        self._learns_from_itself = bool(output and isinstance(examples, Path) and _is_same(examples, output))
        self.is_temporary = output is None
        jobs = RowJobs(self.source, self.variant, check, self.inputs, self.examples)
        self.output = output or home() / TEMPORARY / self._digest(jobs) / "answers.jsonl"
        self.folder = folder_of(self.output)
        self.jobs = replace(jobs, folder=self.folder)
        self.skipped = 0
        """The rows that have nothing to ask. It is known once the batch has run."""
        self.remark: str | None = None
        """What the user should hear of the output, once that is written."""

    async def run(self, runner: Runner) -> SampleTally:
        prepare_to_replace(self.output)
        if self.is_temporary:
            with suppress(OSError):  # `writing` then says what is wrong.
                home().mkdir(0o700, parents=True, exist_ok=True)
        with writing(self.folder):
            self.folder.chmod(0o700)  # An older Ripieno left it open to all.
            lasting = self._lasting(read_settings(self.folder))
            self._require_the_same_work(lasting)
            store_rows(self.folder, self.layout, self._rows_to_store())
            tally = await runner.run(
                self.jobs, self.folder, lasting, self._repeats(runner), self._planning(lasting)
            )
            if not self.is_temporary:
                self.remark = Output(self.output).write()
        return tally

    async def dry_run(self, runner: Runner) -> DryRun:
        """Refuses what `run` would, but calls no model and writes nothing."""
        is_edited(self.output, self.folder)  # It refuses a file that holds other work.
        if stored := read_settings(self.folder):
            self._require_the_same_work(self._lasting(stored))
        dry = await dry_run(self._outlook(runner), runner.limit)
        return dry._replace(refusals=[]) if runner.is_remote else dry  # A server has keys of its own.

    async def estimate(self, runner: Runner) -> Estimate:
        return await estimate(self._outlook(runner))

    def has_paid(self) -> bool:
        return bool(History(self.folder).spent["calls"]) or (self.folder / JOURNALS).exists()

    def forget_if_temporary(self) -> None:
        if self.is_temporary and self.folder.exists():
            with suppress(InputError), writing(self.folder):  # Unless another run has it.
                shutil.rmtree(self.output.parent, ignore_errors=True)

    def _outlook(self, runner: Runner) -> Outlook:
        planning = self._planning(self._lasting(read_settings(self.folder)))
        return Outlook(self.jobs(), History(self.folder), self._repeats(runner), planning)

    def _repeats(self, runner: Runner) -> Repeats:
        settings = Settings(**self.variant.settings)
        # A program's own function or tool may act too, since nothing says that it only reads.
        has_own_tools = not all(map(is_model, settings.experts.values()))
        if runner.has_acting_tools or has_own_tools or (settings.mcp and settings.mcp.allow_tools):
            return ALL_ASKED
        # A review that now teaches the batch may have corrected what earlier runs said.
        return Repeats(copies_earlier_runs=not self._learns_from_itself)

    def _planning(self, lasting: log.Entry) -> Planning | None:
        """None where no row would plan, or where its plan can't be told from the template."""
        template, settings = self.source.template, self.variant.settings
        has_form = settings.get("form") or self.inputs.keys() & {"schema", "choices"}
        has_form = has_form or (isinstance(self.check, str) and is_from_tests(self.check))
        if self.variant.strategy != "auto" or has_form or self.source.draft_column:
            return None
        return Planning(template.text, lasting, self.jobs) if template and template.has_words else None

    def _lasting(self, stored: log.Entry) -> log.Entry:
        """The settings that must stay the same, given those that the folder has `stored`."""
        # A batch may go on with its own review as examples, and that grows between runs.
        examples = (
            stored.get("examples") if self._learns_from_itself else self.examples and self.examples.digest
        )
        return {
            **lasting_settings(self.variant.settings, template=self.options.template, **self.inputs),
            "draft_column": self.source.draft_column,
            "strategy": self.variant.label,
            "check": None if self.check is None else check_digest(self.check, stored.get("check")),
            "examples": examples,
        }

    def _digest(self, jobs: RowJobs) -> str:
        """Of the settings and every question. It leaves out the check, which may have to be mended."""
        lasting = self._lasting({}) | {"check": self.check is not None}
        digest = blake2b(json.dumps(lasting, sort_keys=True).encode(), digest_size=8)
        for job in jobs():
            digest.update(f"{job.id} {job.fingerprint()} ".encode(errors="replace"))
        return digest.hexdigest()

    def _rows_to_store(self) -> Iterator[dict[str, Any]]:
        history = History(self.folder)
        for record in self.source.records():
            if job := self.jobs.of(record):
                history.require_unchanged(job)
            # The caller of a temporary batch has the cells, so no copy of them is left on the disk.
            yield stored_row(replace(record, row=Row(0, {})) if self.is_temporary else record, job)

    def _require_the_same_work(self, lasting: log.Entry) -> None:
        merge_settings(self.folder, lasting)  # First, since a changed template also changes the rows.
        missing = {str(sample["id"]) for _, sample in log.read_log(self.folder / log.SAMPLES)}
        rows = self.skipped = 0
        for record in self.source.records():
            rows += 1
            with record.located():
                if self.source.is_blank(record):
                    self.skipped += 1
                else:
                    missing.discard(record.id)
        if rows == self.skipped and self.table.kind != "memory":
            raise InputError(f"{self.table.path} has a header, but no questions.")
        if missing:
            row = min(missing, key=lambda id: (len(id), id))
            raise InputError(
                f"{self.table.path} has fewer rows than the batch in {self.folder}: "
                f"row {row} is gone or empty. Put it back, or choose another --out."
            )


def _require_apart(output: Path, source: Path | Table) -> None:
    require_format(output)
    if isinstance(source, Table):
        return
    if Path(os.path.realpath(source)) in Path(os.path.realpath(output)).parents:
        raise InputError(f"{output} is inside {source}, and would become a row. Choose another --out.")
    if _is_same(output, source):
        raise InputError(f"{output} is the input. Choose another --out.")


def _is_same(first: Path, second: Path) -> bool:
    with suppress(OSError):
        return first.samefile(second)
    return False
