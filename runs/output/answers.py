"""Joins a stored row with its sample and a person's verdict."""

from collections.abc import Iterator
from pathlib import Path

from ..columns import AddedColumns
from ..history import History
from ..log import Entry, Key
from ..review_log import ReviewLog
from .findings import Findings
from .lines import Line, lines_of
from .rows import StoredRow

TASK = "batch"


class Answers:
    """The folder's logs as they were when this was made."""

    def __init__(self, folder: Path, settings: Entry) -> None:
        self.settings = settings
        self.history, self.reviews = History(folder), ReviewLog(folder)

    def findings(self, row: StoredRow) -> Findings:
        """The sample of a row that has none yet is only its heading, on which a verdict can be given too."""
        sample = self.history.sample(self._key(row)) or {"id": row.id, "fingerprint": row.fingerprint}
        verdict = self.reviews.verdict_on(sample)
        return Findings(sample, self.settings.get("schema") is not None, verdict and verdict.answer)

    def lines(self, row: StoredRow, added: AddedColumns, as_json: bool = False) -> Iterator[Line]:
        return lines_of(row, self.findings(row), self.history.failed.get(self._key(row)), added, as_json)

    def _key(self, row: StoredRow) -> Key:
        return TASK, row.id, self.settings["strategy"], self.settings.get("check") is not None
