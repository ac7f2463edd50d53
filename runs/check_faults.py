"""Stops a run whose check raises the same exception on row after row, and takes those rows back."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import cast

from ..state.result import Result
from ..tools.checks.meaning import BROKEN, exception_in
from . import log
from .drafts import written_whole
from .history import History, spent_on
from .jobs import SampleJob, SampleTally

MAX_ROWS_WITH_ONE_EXCEPTION = 10


class CheckFaults:
    """Rows are neighbours by their place among the jobs. Rejected ones are slow, and so end together."""

    def __init__(self, tally: SampleTally) -> None:
        self._tally = tally
        self._rows: defaultdict[str, dict[int, log.Key]] = defaultdict(dict)
        """For each exception, the rows on whose every answer the check raised it or another."""
        self._repeated: str | None = None
        self._example = ""

    def watching(self, jobs: Iterator[SampleJob]) -> Iterator[SampleJob]:
        """The same jobs, which stop the run once an exception has been repeated too often."""
        for place, job in enumerate(jobs):
            yield job if job.check is None else replace(job, mark=partial(self._mark, place, job))

    def settle(self, folder: Path) -> None:
        """Once no job is in flight, makes failures of the rows with that exception, to be asked again."""
        if not self._repeated:
            return
        tally, error = self._tally, f"{BROKEN}, or raises an exception to reject. {self._example}"
        for status in withdraw(
            folder, {key: {"error": error} for key in self._rows[self._repeated].values()}
        ):
            tally.finished, tally.failed = tally.finished - 1, tally.failed + 1
            tally.statuses[status] -= 1
        tally.stopped, tally.last_error = "check", self._example

    async def _mark(self, place: int, job: SampleJob, result: Result) -> log.Entry:
        reasons = {exception_in(reason): reason for reason in rejections(cast(log.Entry, result))}
        for exception in () if None in reasons else filter(None, reasons):
            (rows := self._rows[exception])[place] = job.key
            beside = (takewhile(rows.__contains__, count(place + step, step)) for step in (-1, 1))
            if not self._repeated and 1 + sum(len([*side]) for side in beside) >= MAX_ROWS_WITH_ONE_EXCEPTION:
                self._repeated, self._example = exception, reasons[exception]
                self._tally.stopped = "check"
        return await job.mark(result) if job.mark else {}


def rejections(sample: log.Entry) -> list[str]:
    """The check's reasons, if it passed none of the sample's answers."""
    verdicts = [step for step in sample.get("steps", ()) if step["kind"] == "check"]
    return [] if any(step["passed"] for step in verdicts) else [step["text"] for step in verdicts]


def check_needs_mending(folder: Path) -> bool:
    """Whether an exception in the check has left some row with no answer."""
    if any(error.startswith((BROKEN, "The tests are broken")) for error in History(folder).failed.values()):
        return True
    samples = (sample for _, sample in log.read_log(folder / log.SAMPLES))
    return any(exception_in(reason) for sample in samples for reason in rejections(sample))


def withdraw(folder: Path, causes: dict[log.Key, log.Entry]) -> list[str]:
    """Turns these samples into setbacks, which keep what they cost. Gives each one's status."""
    path, withdrawn = folder / log.SAMPLES, []
    with written_whole(path, "The samples are as they were.") as draft, draft.open("wb") as file:
        for _, sample in log.read_log(path):
            if (cause := causes.get(log.key_of(sample))) is None:
                file.write(log.encode(sample))
                continue
            heading = {name: sample[name] for name in ("task", "id", "strategy", "checked")}
            log.append(folder / log.SETBACKS, heading | cause | {"usage": spent_on(sample)})
            withdrawn.append(sample["status"])
    return withdrawn
