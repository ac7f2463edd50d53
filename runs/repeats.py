"""Identical jobs are asked once. When the asking is over, the others get copies of that sample."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..state.result import no_usage
from . import log
from .history import History
from .jobs import SampleJob, SampleTally


@dataclass(frozen=True)
class Repeats:
    are_asked: bool = False
    since: int = 0
    """The offset in the log of the first sample that may be copied."""

    def finder(self, history: History) -> Callable[[SampleJob], bool]:
        """Is given each unfinished job in turn, and tells if it is like a finished or an earlier one."""
        if self.are_asked:
            return lambda job: False
        taken = set(self._originals(history))

        def is_repeat(job: SampleJob) -> bool:
            if (identity := _identity_of(job)) is None:
                return False
            is_known = identity in taken
            taken.add(identity)
            return is_known

        return is_repeat

    async def share_out(
        self, jobs: Iterator[SampleJob], folder: Path, errors: Mapping[str, str], tally: SampleTally
    ) -> None:
        """Gives each repeat its original's answer, or its failure among `errors`, and costs it nothing."""
        history = History(folder)
        originals, has_failed = self._originals(history), set[str]()
        for job in jobs:
            await asyncio.sleep(0)  # For Ctrl-C.
            if job.key in history.finished or (identity := _identity_of(job)) is None:
                continue
            if (key := originals.get(identity)) and (sample := history.sample(key)):
                copy = {log.SAME_AS: sample["id"]} | sample | job.heading() | {"usage": no_usage()}
                log.append(folder / log.SAMPLES, copy := copy | {"version": log.version_of(sample)})
                tally.count(copy)
            elif error := errors.get(fingerprint := job.fingerprint()):
                if fingerprint in has_failed:  # The first is the one that was asked.
                    log.append(folder / log.SETBACKS, job.heading() | {"error": error, "usage": no_usage()})
                    tally.failed += 1
                has_failed.add(fingerprint)
        tally.repeats = 0

    def _originals(self, history: History) -> dict[int, log.Key]:
        found = ((history.fingerprint(key), key) for key, at in history.finished.items() if at >= self.since)
        return {int(fingerprint, 16): key for fingerprint, key in found if fingerprint}


ALL_ASKED = Repeats(are_asked=True)


def _identity_of(job: SampleJob) -> int | None:
    """As a number, of which a million take little room. A file that can't be read is like no other."""
    return None if job.file and job.file.fault else int(job.fingerprint(), 16)
