"""Asks many jobs at once, each within its part of the totals, and logs each as it ends."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from math import ceil
from time import monotonic
from typing import TYPE_CHECKING, Any

from ..runtime.journal import Journal
from ..state.errors import InputError, RipienoError
from ..state.result import Result, Usage, add_usage, no_usage, subtract_usage
from ..state.settings import Settings
from ..state.state import GRAPH_VERSION
from . import log
from .accounts import Account
from .failures import StartAgain, UnusableFileError, spent_before, streak_of
from .history import History
from .jobs import SampleJob, SampleTally
from .shared_iterator import SharedIterator
from .totals import Amounts, Totals, as_settings, set_by_total, with_credit
from .unfinished import Thread, Unfinished
from .workers import run_workers

if TYPE_CHECKING:
    from .runner import Runner

MAX_FAILURES_IN_A_ROW = 10


class Work:
    def __init__(
        self,
        runner: "Runner",
        history: History,
        tally: SampleTally,
        totals: Totals,
        unfinished: Unfinished | None,
    ) -> None:
        self.runner, self.history, self.tally, self.totals = runner, history, tally, totals
        self.unfinished = unfinished
        self.longest_replies: dict[str, int] = {}
        self.failures_in_a_row: Counter[str] = Counter()
        """The failures since the last success, grouped by `streak_of`."""
        self.errors: dict[str, str] = {}
        """Why each job that failed in this run did, by its fingerprint."""

    async def finish(self, jobs: Iterator[SampleJob]) -> None:
        queue = SharedIterator(jobs, at_a_time=ceil(self.runner.workers / 4))

        async def work() -> None:
            while not self.tally.stopped:
                job = await queue.next()
                if job is None or self.tally.stopped:
                    return
                await self._do(job)
                self.runner.watch(self.tally)

        await run_workers(self.runner.workers, work)

    async def aside(self, job: SampleJob, keep: Callable[[Result], log.Entry]) -> log.Entry:
        """Asks for something that is no job's answer, such as a batch's plan, within the totals.

        What `keep` takes from the result is logged with the cost, and returned.
        """
        account = Account(self.history, job.heading(), self.longest_replies)
        settings, journal, result = Settings(**job.variant.settings), account.journal, None
        async with self.totals.grant(job.variant.label, settings, journal.credit) as grant:
            # If this fails, the jobs go on without it, and report the fault if they meet it too.
            with suppress(RipienoError), self._spending(journal):
                if grant is not None:
                    result = await self._ask(job, journal, settings, job.arguments(), grant, None)
        account.set_back(kept := keep(result) if result else {}, besides=no_usage())
        account.close(keeps_replies=False)
        return kept

    async def _do(self, job: SampleJob) -> None:
        account = Account(self.history, job.heading(), self.longest_replies)
        if paid := self.history.unscored_setback(job.key):
            await self._record(job, account, paid["result"], no_usage(), log.version_of(paid))
            return
        settings, arguments = Settings(**job.variant.settings), job.arguments()
        if job.file or job.examples:
            try:
                arguments |= await asyncio.to_thread(job.fetched)
            except InputError as error:
                self._fail(job, account, UnusableFileError(str(error)))
                return
        # Under a total, a job that runs short starts again, so the runner allows no tool that acts.
        thread = await self.unfinished.thread(job) if self.unfinished and not self.runner.totals else None
        label, journal = job.variant.label, account.journal
        while True:
            async with self.totals.grant(label, settings, journal.credit) as grant:
                if grant is None or self.tally.stopped:
                    self.tally.stopped = self.tally.stopped or self.totals.reached
                    account.close()
                    return
                try:
                    with self._spending(journal):
                        result = await self._ask(job, journal, settings, arguments, grant, thread)
                        is_enough = result and self.totals.settle(label, settings, grant, result)
                except Exception as error:
                    self._fail(job, account, error)
                    return
                if result is None:
                    continue
                if is_enough:
                    await self._record(job, account, result, result["usage"])
                    if self.unfinished:
                        await self.unfinished.forget(job.key)
                    return
                # Its grant cut it short, so this is not the strategy's answer. It starts again with more.
                account.set_back({"stop": result["stop"]}, besides=no_usage())

    @contextmanager
    def _spending(self, journal: Journal) -> Iterator[None]:
        """Counts what the work inside spends, however it ends."""
        before = journal.spent
        try:
            yield
        except Exception as error:
            journal.report(spent_before(error))
            raise
        finally:
            usage = subtract_usage(journal.spent, before)
            self.totals.spend(usage)
            self.tally.spent = add_usage(self.tally.spent, usage)

    async def _ask(
        self,
        job: SampleJob,
        journal: Journal,
        settings: Settings,
        arguments: dict[str, Any],
        grant: Amounts,
        thread: Thread | None,
    ) -> Result | None:
        """The job's result, or None if it needs another grant, as a long file may."""
        on_thread = {"thread": thread} if thread else {}
        limits = with_credit(grant, journal.credit, settings)
        granted = settings.model_copy(update=as_settings(grant)) if grant else None
        try:
            with journal.attempt(
                granted, set_by_total(grant, settings), self.totals.may_grow(grant, settings)
            ):
                result = await self.runner.ask(job.question, **arguments | as_settings(limits) | on_thread)
        except StartAgain:
            return None
        except InputError:
            if not job.file:
                raise
            # The set-up passed without a file, so what is refused with one is that file's fault.
            if refusal := await self._refusal(job, arguments):
                raise UnusableFileError(str(refusal)) from None
            for kind, amount in limits.items():
                if await self._refusal(job, arguments | as_settings({kind: amount})):
                    self.totals.widen(job.variant.label, grant, kind)
                    return None
            raise
        if not thread:  # A resumed thread's result also counts earlier attempts' calls.
            journal.report(result["usage"])
        return result

    async def _refusal(self, job: SampleJob, arguments: dict[str, Any]) -> InputError | None:
        try:
            await self.runner.preflight(job.question, **arguments)
        except InputError as error:
            return error
        return None

    async def _record(
        self, job: SampleJob, account: Account, result: Result, unlogged: Usage, version: int = GRAPH_VERSION
    ) -> None:
        """`unlogged` is the result's usage, unless a setback holds the result already."""
        journal = account.journal
        try:
            # A grader whose mark couldn't be read must be asked anew.
            with self._spending(journal), journal.attempt(keeps_replies=False):
                marks = await job.mark(result) if job.mark else {}
                journal.report(grading := marks.get("grader_usage") or no_usage())
        except Exception as error:
            self._fail(job, account, error, unlogged, result=result, version=version)
            return
        sample = {"version": version, "question": job.question, "target": job.target, **marks, **result}
        if tier := job.variant.settings.get("service_tier"):
            sample["service_tier"] = tier
        account.finish(sample, add_usage(unlogged, grading))
        self.tally.count(sample)
        if account.began:
            self.tally.timed += 1
            self.tally.seconds += monotonic() - account.began
        self.failures_in_a_row.clear()

    def _fail(
        self,
        job: SampleJob,
        account: Account,
        error: Exception,
        besides: Usage | None = None,
        **kept: Result | int,
    ) -> None:
        cause = str(error) if isinstance(error, RipienoError) else f"{type(error).__name__}: {error}"
        account.set_back({"error": cause, **kept}, besides or no_usage())
        # An error that nobody foresaw may come from a reply, and would then come back with it.
        account.close(keeps_replies=isinstance(error, RipienoError) and not kept)
        if isinstance(error, InputError):  # The set-up is wrong, and trying again would not help.
            raise job.located(error) from None
        self.tally.failed += 1
        self.errors[job.fingerprint()] = cause
        self.tally.last_error = f"{job.place}: {cause}"
        # Jobs that always fail come first in the next run, and must not keep it from the rest.
        if job.key not in self.history.failed and (streak := streak_of(error)) is not None:
            self.failures_in_a_row[streak] += 1
            if self.failures_in_a_row[streak] >= MAX_FAILURES_IN_A_ROW:
                self.tally.stopped = "failures"
