"""Runs the jobs that the folder of a batch or an evaluation lacks, from their checks to their count."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import filterfalse, islice
from pathlib import Path

from .. import api
from ..state.errors import InputError
from ..state.result import Result
from . import log
from .accounts import keeping_journals, log_interruptions
from .asking import ask_here
from .check_faults import CheckFaults
from .folder import merge_settings, write_settings
from .history import History
from .jobs import SampleJob, SampleTally
from .mended_check import adopt_mended_check
from .planning import Planning
from .repeats import ALL_ASKED, Repeats
from .totals import Amounts, Totals
from .unfinished import open_unfinished
from .work import Work

Jobs = Callable[[], Iterator[SampleJob]]
"""Gives the same jobs each time: once to be checked, and once to be run."""


@dataclass(frozen=True)
class Runner:
    workers: int = 8
    totals: Amounts = field(default_factory=dict)
    watch: Callable[[SampleTally], None] = lambda tally: None
    ask: Callable[..., Awaitable[Result]] = ask_here
    preflight: Callable[..., Awaitable[int | None]] = api.preflight
    """Refuses what would fail, and may tell the fewest calls that a question needs."""
    limit: int | None = None
    """Only so many of the jobs are run, counting from the first, whether or not that is finished."""
    is_remote: bool = False
    has_acting_tools: bool = False
    """Whether the server that is asked has tools that may change things, which no settings show."""

    async def run(
        self,
        jobs: Jobs,
        folder: Path,
        settings: log.Entry,
        repeats: Repeats = ALL_ASKED,
        planning: Planning | None = None,
    ) -> SampleTally:
        """Runs the jobs that `folder` lacks. The caller holds it with `writing`."""
        if self.totals and (settings.get("allow_tools") or self.has_acting_tools):
            raise InputError(
                "Under a total, a question that runs short is asked again, and its tools would act twice. "
                "With --allow-tool, limit each question instead, as with --max-cost."
            )
        settings = merge_settings(folder, settings)
        await adopt_mended_check(jobs(), folder, settings, self.workers)
        history = History(folder)
        tally, examples = await asyncio.to_thread(_survey, jobs(), history, self.limit, repeats)
        fewest_calls: dict[str, int] = {}
        for job in examples:
            calls = await self._preflight(job) or 1
            fewest_calls[job.variant.label] = max(fewest_calls.get(job.variant.label, 1), calls)
        write_settings(folder, settings)
        log.mend(folder / log.SAMPLES)
        log.mend(folder / log.SETBACKS)
        if log_interruptions(history):
            history = History(folder)
            tally.spent = history.spent
        self.watch(tally)
        totals, faults = Totals(self.totals, tally.spent, self.workers, fewest_calls), CheckFaults(tally)
        with keeping_journals(folder):
            async with open_unfinished(history) if settings.get("mcp") else nullcontext() as unfinished:
                work = Work(self, history, tally, totals, unfinished)
                to_do = (job for job in islice(jobs(), self.limit) if job.key not in history.finished)
                to_ask = faults.watching(filterfalse(repeats.finder(history), to_do))
                if planning and tally.goal > tally.finished:
                    to_ask = await planning.planned(to_ask, history, tally.goal - tally.finished, work.aside)
                await work.finish(to_ask)
        faults.settle(folder)
        if tally.repeats:
            await repeats.share_out(islice(jobs(), self.limit), history, work.errors, tally)
            self.watch(tally)
        return tally

    async def _preflight(self, job: SampleJob) -> int | None:
        # A total cost needs a known price, just as a run's own does.
        priced = {"max_cost": self.totals["cost"]} if "cost" in self.totals else {}
        try:
            return await self.preflight(job.question, **job.arguments() | priced)
        except InputError as error:
            raise job.located(error) from None


def _survey(
    jobs: Iterator[SampleJob], history: History, limit: int | None, repeats: Repeats
) -> tuple[SampleTally, list[SampleJob]]:
    """Reads every job, and keeps the longest of each kind that is still to do."""
    tally, is_repeat = SampleTally(spent=history.spent), repeats.finder(history)
    longest: dict[tuple[str, str, bool, bool], SampleJob] = {}
    for job in jobs:
        history.require_unchanged(job)
        tally.wanted += 1
        if sample := history.sample(job.key):
            tally.count(sample)
        else:
            is_held_back = limit is not None and tally.wanted > limit
            tally.held_back += is_held_back
            tally.repeats += not is_held_back and is_repeat(job)
            kind = (job.task, job.variant.label, bool(job.images), job.draft is None)
            longest[kind] = max(longest.get(kind, job), job, key=lambda job: len(job.question))
    return tally, list(longest.values())
