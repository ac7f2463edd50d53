"""One plan for a whole batch, where a model finds that its template settles the kind of answer.

The decision is logged with its cost among the setbacks, since that log has all spending that is no row's.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import islice
from typing import cast

from ..methods.context import shorten
from ..methods.plan import MOST_SAMPLES, REQUEST_LENGTH
from ..state.request import SharedPlan
from ..state.result import Result
from . import log
from .history import History
from .jobs import SampleJob

TASK = "template"
ROWS_SAMPLED_FROM = 1000

Aside = Callable[[SampleJob, Callable[[Result], log.Entry]], Awaitable[log.Entry]]


@dataclass(frozen=True)
class Planning:
    template: str
    settings: log.Entry
    """The folder's settings. Until a row is answered they may change, and then the plan is made again."""
    jobs: Callable[[], Iterator[SampleJob]]

    async def planned(
        self, jobs: Iterator[SampleJob], history: History, count: int, ask: Aside
    ) -> Iterator[SampleJob]:
        """These `count` jobs, with the plan if there is one. A single job may as well make its own."""
        decision = self.stored(history)
        if decision is None and count > 1:
            # A row that has begun keeps its own plan, or the replies in its journal would fit no prompt.
            begun = [key[1] for key, spent in history.spent_unfinished.items() if spent["calls"]]
            decision = await ask(await asyncio.to_thread(self.job), lambda result: _decision(result, begun))
        if not (decision and decision["settles"]):
            return jobs
        apart = set(decision["begun"])
        plan = SharedPlan(kind=decision["settles"])
        return (job if job.id in apart else with_plan(job, plan) for job in jobs)

    def stored(self, history: History) -> log.Entry | None:
        entries, key = (entry for _, entry in log.read_log(history.folder / log.SETBACKS)), (TASK, self._id())
        return next((one for one in entries if "settles" in one and log.key_of(one)[:2] == key), None)

    def job(self) -> SampleJob:
        """It asks for the plan, and shows rows from the shortest to the longest."""
        requests = {_request_of(job) for job in islice(self.jobs(), ROWS_SAMPLED_FROM)}
        in_order, last = sorted(requests, key=lambda text: (len(text), text)), MOST_SAMPLES - 1
        places = dict.fromkeys(step * (len(in_order) - 1) // last for step in range(MOST_SAMPLES))
        first = next(self.jobs())
        job = SampleJob(
            TASK,
            self._id(),
            "--template",
            first.variant,
            self.template,
            check=first.check,
            inputs=first.inputs,
        )
        return with_plan(job, SharedPlan(samples=[in_order[place] for place in places]))

    def _id(self) -> str:
        shaping = [self.settings.get(name) for name in ("template", "system", "model", "check")]
        return f"plan {blake2b(json.dumps(shaping).encode(), digest_size=8).hexdigest()}"


def with_plan(job: SampleJob, plan: SharedPlan) -> SampleJob:
    return replace(job, inputs=job.inputs | {"shared_plan": plan})


def _request_of(job: SampleJob) -> str:
    return shorten(job.question + (f"\n\nAttached: {job.file.name}" if job.file else ""), REQUEST_LENGTH)


def _decision(result: Result, begun: list[str]) -> log.Entry:
    """Empty if no whole reply came, so that the next run asks again."""
    steps = (cast(log.Entry, step) for step in result["steps"] if "settles" in step)
    return next(({"stop": "plan", "settles": step["settles"], "begun": begun} for step in steps), {})
