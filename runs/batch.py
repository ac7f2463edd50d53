"""A batch: a table of questions with no known answers, written out again with an answer in each row."""

import os
from collections.abc import Iterator
from hashlib import file_digest
from pathlib import Path
from typing import Any

from ..state.errors import InputError
from ..state.result import total_tokens
from ..tools.checks import check_digests
from . import log
from .drafts import PRIVATE, written_whole
from .folder import lasting_settings, read_settings, writing
from .jobs import History, SampleJob, SampleTally
from .runner import Runner
from .tables.questions import read_question
from .tables.reading import Row, read_table
from .tables.records import Record
from .tables.writing import SUFFIXES, Additions, write_rows
from .variants import parse_variant

ADDED_COLUMNS = ("answer", "status", "calls", "tokens", "cost", "error")
WRITTEN = "written.txt"
"""The digest of each output that this batch wrote. Only such a file is ever replaced."""


class Batch:
    def __init__(
        self, source: Path, output: Path, strategy: str, settings: dict[str, Any], check: str | None = None
    ) -> None:
        if output.suffix.lower() not in SUFFIXES:
            raise InputError(
                f"Can't tell what format {output} should have. End it with .csv, .tsv or .jsonl."
            )
        self.table = read_table(source)
        if _exists(output) and output.samefile(source):
            raise InputError(f"{output} is the input. Choose another --out.")
        self.output = output
        self.folder = output.with_name(f"{output.name}.ripieno")
        self.table.question_column()  # Refuses a table that has none.
        # A new output is no more open than the input.
        self.mode = source.stat().st_mode & 0o666 | PRIVATE
        self.variant = parse_variant(strategy, settings)
        self.check = check
        self.added = {name: self._free_name(name) for name in ADDED_COLUMNS}

    async def run(self, runner: Runner) -> SampleTally:
        self._require_own_output()
        lasting = {
            **lasting_settings(self.variant.settings),
            "strategy": self.variant.label,
            "check": self._check_digest(),
        }
        with writing(self.folder):
            self.folder.chmod(0o700)  # An older Ripieno left it open to all.
            self._require_every_answered_row()
            tally = await runner.run(lambda: (job for _, job in self._jobs()), self.folder, lasting)
            self._write()
        return tally

    def _check_digest(self) -> str | None:
        """As the folder has it, if an older Ripieno began the batch with the same check."""
        if self.check is None:
            return None
        digests, stored = check_digests(self.check), read_settings(self.folder).get("check")
        return stored if stored in digests else digests[0]

    def _jobs(self) -> Iterator[tuple[Row, SampleJob]]:
        number = 0
        for number, row in enumerate(self.table.rows(), 1):
            place = f"{self.table.path}, line {row.line}"
            record = Record(self.table.path, self.table, row, str(number))
            with record.located():
                question, images = read_question(record), record.images()
            # Saving the file on another system changes its line ends, but none of its questions.
            text = question.text.replace("\r\n", "\n")
            job = SampleJob(
                "batch", record.id, place, self.variant, text, None, images, question.earlier, self.check
            )
            yield row, job
        if not number:
            raise InputError(f"{self.table.path} has a header, but no questions.")

    def _write(self) -> None:
        history = History(self.folder)
        added = [column for name, column in self.added.items() if name != "error" or history.failed]
        with written_whole(self.output, "The answers are kept: run the command again.", self.mode) as draft:
            write_rows(draft, self.output.suffix.lower(), self.table, added, self._answered_rows(history))
            self._require_own_output()
            with (self.folder / WRITTEN).open("a", encoding="utf-8") as file:
                file.write(f"{_digest(draft)}\n")

    def _answered_rows(self, history: History) -> Additions:
        for row, job in self._jobs():
            history.require_unchanged(job)
            if sample := history.sample(job.key):
                usage = sample["usage"]
                cost = usage["cost"] and round(usage["cost"], 10)
                values = (sample["answer"], sample["status"], usage["calls"], total_tokens(usage), cost)
            elif job.key in history.failed:
                values = (None, "failed", None, None, None, history.failed[job.key])
            else:
                values = (None, "pending", None, None, None)
            yield row, dict(zip(self.added.values(), values, strict=False))

    def _require_own_output(self) -> None:
        if not _exists(self.output) or (self.output.is_file() and self.output.stat().st_size == 0):
            return
        record = self.folder / WRITTEN
        if not (record.exists() and self.output.is_file()):
            raise InputError(f"{self.output} holds other work. Move it, or choose another --out.")
        if _digest(self.output) not in record.read_text(encoding="utf-8").split():
            raise InputError(
                f"{self.output} has changed since this batch wrote it. Move it, and run the command again."
            )

    def _require_every_answered_row(self) -> None:
        answered = max(
            (int(sample["id"]) for _, sample in log.read_log(self.folder / log.SAMPLES)), default=0
        )
        if sum(1 for _ in self.table.rows()) < answered:
            raise InputError(
                f"{self.table.path} has fewer rows than the batch in {self.folder}. Choose another --out."
            )

    def _free_name(self, name: str) -> str:
        taken = {column.casefold() for column in self.table.columns}
        while name in taken:
            name = f"ripieno_{name}"
        return name


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (Path raises for a long name)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
