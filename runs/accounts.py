"""The journal of each unfinished job: a file that lasts until the logs hold all that is in it.

So a job that is asked again pays for no finished call, and a kill hides no spending from the totals.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from time import monotonic

from ..runtime.journal import Journal, Line
from ..state.result import Usage, add_usage, no_usage, subtract_usage
from . import log
from .history import History

JOURNALS = "unfinished"


class Account:
    """What one job has spent, by its journal, and how much of that the logs count."""

    def __init__(self, history: History, heading: log.Entry, longest: dict[str, int]) -> None:
        key = log.key_of(heading)
        self._history, self._heading, self._path = history, heading, _path_of(history.folder, key)
        self._logged = history.spent_unfinished.get(key, no_usage())
        self._is_closed = False
        self.began: float | None = None
        """When its first call went out, which may be long after a client began to load."""
        log.mend(self._path)
        lines = [line for _, line in log.read_log(self._path)]
        # A journal begins with what the logs already count, so that the two can be compared.
        self._opening = [] if lines else [heading | {"usage": self._logged}]
        self.journal = Journal(lines or self._opening, self._write, longest)

    @property
    def is_behind(self) -> bool:
        return subtract_usage(self.journal.spent, self._logged) != no_usage()

    def set_back(self, fields: log.Entry, besides: Usage) -> None:
        """Logs a setback with all spending that is still unlogged, `besides` what a result is about to count.

        Its usage is negative where the result has calls that an earlier setback counted.
        """
        usage = subtract_usage(self.journal.spent, add_usage(self._logged, besides))
        if fields or usage != no_usage():
            self._append(self._history.folder / log.SETBACKS, fields | {"usage": usage})
        self._logged = self.journal.spent

    def finish(self, sample: log.Entry, spent: Usage) -> None:
        """`spent` is the part of the sample's usage that is no setback's result already."""
        self.set_back({}, besides=spent)
        self._append(self._history.folder / log.SAMPLES, sample)
        self.close(keeps_replies=False)

    def close(self, *, keeps_replies: bool = True) -> None:
        """Call it once the logs count all that was spent. The journal stays only if it can save calls."""
        self._is_closed = True
        if not (keeps_replies and self.journal.holds_work):
            self._path.unlink(missing_ok=True)

    def _write(self, line: Line) -> None:
        if not self._is_closed:
            self.began = self.began or monotonic()
            self._append(self._path, *self._opening, line)
            self._opening = []

    def _append(self, path: Path, *entries: log.Entry) -> None:
        log.append(path, *(self._heading | entry for entry in entries))


def log_interruptions(history: History) -> bool:
    """Logs what the jobs in flight had spent when a run ended, and tells whether there were any."""
    found = False
    for path in (history.folder / JOURNALS).glob("*.jsonl"):
        first = next((line for _, line in log.read_log(path)), None)
        if first is None or log.key_of(first) in history.finished:
            path.unlink()
            continue
        account = Account(history, {name: one for name, one in first.items() if name != "usage"}, {})
        if account.is_behind:
            account.set_back({"stop": "interrupted"}, besides=no_usage())
            found = True
        account.close()
    return found


@contextmanager
def keeping_journals(folder: Path) -> Iterator[None]:
    """Makes the folder of the journals, and removes it afterwards if it is empty."""
    (folder / JOURNALS).mkdir(0o700, exist_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / JOURNALS).rmdir()


def _path_of(folder: Path, key: log.Key) -> Path:
    return folder / JOURNALS / f"{blake2b(json.dumps(key).encode(), digest_size=12).hexdigest()}.jsonl"
