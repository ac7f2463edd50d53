"""Identical jobs are asked once. When the asking is over, the others get copies of that sample."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from ..state.result import no_usage
from . import log
from .history import History
from .jobs import SampleJob, SampleTally


@dataclass(frozen=True)
class Repeats:
    are_asked: bool = False
    copies_earlier_runs: bool = True

    def finder(self, history: History) -> Callable[[SampleJob], bool]:
        """Is given each unfinished job in turn, and tells if it is like a finished or an earlier one."""
        if self.are_asked:
            return lambda job: False
        taken = set(self._originals(history, history))

        def is_repeat(job: SampleJob) -> bool:
            if (identity := _identity_of(job)) is None:
                return False
            is_known = identity in taken
            taken.add(identity)
            return is_known

        return is_repeat

    async def share_out(
        self, jobs: Iterator[SampleJob], before: History, errors: Mapping[str, str], tally: SampleTally
    ) -> None:
        """Gives each repeat its original's answer, or its failure among `errors`, and costs it nothing.

        `before` is the folder's history as it was when this run began.
        """
        history = History(folder := before.folder)
        originals, has_failed = self._originals(history, before), set[str]()
        for job in jobs:
            await asyncio.sleep(0)  # For Ctrl-C.
            if job.key in history.finished or (identity := _identity_of(job)) is None:
                continue
            if (key := originals.get(identity)) and (sample := history.sample(key)):
                copy = {log.SAME_AS: sample["id"]} | sample | job.heading()
                copy |= {"usage": no_usage(), "version": log.version_of(sample)}
                log.append(folder / log.SAMPLES, copy)
                tally.count(copy)
            elif error := errors.get(fingerprint := job.fingerprint()):
                if fingerprint in has_failed:  # The first is the one that was asked.
                    log.append(folder / log.SETBACKS, job.heading() | {"error": error, "usage": no_usage()})
                    tally.failed += 1
                has_failed.add(fingerprint)
        tally.repeats = 0

    def _originals(self, history: History, before: History) -> dict[int, log.Key]:
        """The samples that may be copied, by their identity."""
        keys = (key for key in history.finished if self.copies_earlier_runs or key not in before.finished)
        found = ((history.fingerprint(key), key) for key in keys)
        return {int(fingerprint, 16): key for fingerprint, key in found if fingerprint}


ALL_ASKED = Repeats(are_asked=True)


def _identity_of(job: SampleJob) -> int | None:
    """Its fingerprint as a number, to save memory. None if its file can't be read, and so compared."""
    return None if job.file and job.file.fault else int(job.fingerprint(), 16)
