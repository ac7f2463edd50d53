"""What a folder's logs already say of its jobs."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..state.errors import InputError
from ..state.result import Usage, add_usage, no_usage
from .log import SAMPLES, SETBACKS, Entry, Key, key_of, read_entry, read_log

if TYPE_CHECKING:
    from .jobs import SampleJob


class History:
    """An index of a folder's logs. It holds no question, answer or transcript."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.finished: dict[Key, int] = {}
        """Where each sample starts in its log."""
        self.unscored: dict[Key, int] = {}
        """Where each answer that is paid for, but not scored, starts in the log of setbacks."""
        self.failed: dict[Key, str] = {}
        """Why each job that is not finished last failed."""
        self.spent = no_usage()
        self.spent_unfinished: dict[Key, Usage] = {}
        """What the log of setbacks counts for each job that is not finished."""
        self._fingerprints: dict[tuple[str, str], str | None] = {}
        for offset, sample in read_log(folder / SAMPLES):
            self._note(self.finished, offset, sample)
            self.spent = add_usage(self.spent, spent_on(sample))
        for offset, setback in read_log(folder / SETBACKS):
            key, usage = key_of(setback), setback["usage"]
            if key not in self.finished and "error" in setback:
                self.failed[key] = setback["error"]
                if "result" in setback and key not in self.unscored:
                    self._note(self.unscored, offset, setback)
                    usage = add_usage(usage, setback["result"]["usage"])
            self.spent = add_usage(self.spent, usage)
            if key not in self.finished:
                self.spent_unfinished[key] = add_usage(self.spent_unfinished.get(key, no_usage()), usage)

    def require_unchanged(self, job: "SampleJob") -> None:
        stored = self._fingerprints.get((job.task, job.id))
        if stored and stored != job.fingerprint() and stored != job.fingerprint(job.target):
            raise InputError(
                f"{job.place}: this is not the problem that {self.folder} has an answer to. "
                "The data has changed: put it back, or choose another --out."
            )

    def fingerprint(self, key: Key) -> str | None:
        return self._fingerprints.get(key[:2])

    def sample(self, key: Key) -> Entry | None:
        return read_entry(self.folder / SAMPLES, self.finished[key]) if key in self.finished else None

    def unscored_setback(self, key: Key) -> Entry | None:
        return read_entry(self.folder / SETBACKS, self.unscored[key]) if key in self.unscored else None

    def _note(self, index: dict[Key, int], offset: int, entry: Entry) -> None:
        key = key_of(entry)
        index[key] = offset
        self._fingerprints[key[:2]] = entry.get("fingerprint")


def spent_on(sample: Entry) -> Usage:
    grading = sample.get("grader_usage")
    return add_usage(sample["usage"], grading) if grading else sample["usage"]
