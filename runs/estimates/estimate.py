"""The calls, tokens and cost that a batch's remaining rows are expected to take."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ...models.call import Call
from ...models.names import label, require_model
from ...models.prices import price
from ...state.errors import InputError
from ...state.request import SharedPlan
from ...state.result import Usage, add_usage, no_usage
from ..history import History
from ..jobs import SampleJob
from ..log import SAME_AS
from ..planning import Planning, with_plan
from ..repeats import Repeats
from .bills import Bill, as_usage, scaled_to_paid
from .rehearsal import RehearsedCall, rehearse
from .strata import Strata

KINDS = ("problem", "wording", "text", "reference")
"""Of the kinds that a plan may name, those that span the range of costs."""


class _Plan(NamedTuple):
    kind: str
    is_shared: bool = False

    async def rehearse(self, job: SampleJob, fetched: dict[str, Any]) -> list[RehearsedCall]:
        planned = with_plan(job, SharedPlan(kind=self.kind)) if self.is_shared else job
        return await rehearse(planned, fetched, self.kind)


@dataclass
class Estimate:
    rows: int = 0
    """Those that have no answer yet."""
    repeats: int = 0
    """Those of them that are the same as another, and cost nothing."""
    answered: int = 0
    """The rows whose real bills correct it."""
    unreadable: float = 0
    """About so many will fail for their files, and cost nothing."""
    low: Usage = field(default_factory=no_usage)
    high: Usage = field(default_factory=no_usage)
    """It differs from `low` where a plan will decide the kind of answer."""
    unpriced: set[str] = field(default_factory=set)
    """The models whose price is unknown."""
    roles: set[str] = field(default_factory=set)
    first: SampleJob | None = None
    plans: list[_Plan] = field(default_factory=lambda: [_Plan(KINDS[0])])
    """Those that were tried."""
    template_plan: list[RehearsedCall] = field(default_factory=list)
    """The call that plans for all rows, if it is still to be made."""


class DryRun(NamedTuple):
    estimate: Estimate
    place: str
    """Of the first row that is still to ask."""
    prompts: list[Call]
    """That row's first call, and where that is only the plan, the next one for a text."""
    refusals: list[str]
    """Why its models could not be called as things are, as for want of a key."""


@dataclass
class Outlook:
    """A batch as it stands."""

    jobs: Iterator[SampleJob]
    history: History
    repeats: Repeats
    planning: Planning | None


async def estimate(outlook: Outlook, limit: int | None = None) -> Estimate:
    """For those of the first `limit` jobs that are not finished. No model is called."""
    found, to_do, done = Estimate(), Strata(), Strata()
    paid = await asyncio.to_thread(_sort, outlook, limit, found, to_do, done)
    if not to_do.rows:
        return found
    planning = outlook.planning
    decision = planning and planning.stored(outlook.history)
    if decision and decision["settles"]:
        found.plans = [_Plan(decision["settles"], is_shared=True)]
    elif not done.rows:
        found.plans = [
            *map(_Plan, KINDS),
            *[_Plan("wording", is_shared=True)] * bool(planning and not decision),
        ]
    bills = await _bills(to_do, found.plans, found)
    if done.rows:
        bills = [scaled_to_paid(bills[0], (await _bills(done, found.plans, Estimate()))[0], paid)]
    if planning and not decision and to_do.rows > 1:
        found.template_plan = (await rehearse(planning.job(), {}, KINDS[0]))[:1]
    for one in found.template_plan:
        bills = [bill.plus(_priced(one, found)) for bill in bills]
    found.low, found.high = (as_usage(bills, pick, bool(found.unpriced)) for pick in (min, max))
    return found


async def dry_run(outlook: Outlook, limit: int | None) -> DryRun:
    found = await estimate(outlook, limit)
    if (job := found.first) is None:
        return DryRun(found, "", [], [])
    plan, calls = found.plans[0] if found.plans[0].is_shared else _Plan("text"), []
    with suppress(InputError):  # Its file can't be used, which the estimate tells.
        calls = [one.call for one in await plan.rehearse(job, await asyncio.to_thread(job.fetched))]
    refusals = []
    for model in {label(call.model): call.model for call in calls}.values():
        try:
            await require_model(model, images=bool(job.images))
        except InputError as error:
            refusals.append(str(error))
    if calls and calls[0].role == "plan":
        calls[0] = next((one.call for one in found.template_plan), calls[0])
        return DryRun(found, job.place, calls[:2], refusals)
    return DryRun(found, job.place, calls[:1], refusals)


def _sort(outlook: Outlook, limit: int | None, found: Estimate, to_do: Strata, done: Strata) -> Usage:
    """Gives what the finished jobs cost."""
    history, is_repeat, paid = outlook.history, outlook.repeats.finder(outlook.history), no_usage()
    for place, job in enumerate(outlook.jobs):
        history.require_unchanged(job)
        if sample := history.sample(job.key):
            if SAME_AS not in sample:
                done.add(_on_tier(job, sample.get("service_tier")))
                paid = add_usage(paid, sample["usage"])
        elif limit is None or place < limit:
            found.rows += 1
            if job.file and job.file.fault:
                found.unreadable += 1
            elif is_repeat(job):
                found.repeats += 1
            else:
                to_do.add(job)
                found.first = found.first or job
    found.answered = done.rows
    return paid


def _on_tier(job: SampleJob, tier: str | None) -> SampleJob:
    """A batch may change its tier between runs, and a real bill must be held against its own."""
    settings = job.variant.settings
    if settings.get("service_tier") == tier:
        return job
    return replace(job, variant=replace(job.variant, settings=settings | {"service_tier": tier}))


async def _bills(strata: Strata, plans: list[_Plan], found: Estimate) -> list[Bill]:
    """One for each plan."""
    bills = [Bill()] * len(plans)
    for rows, jobs in strata:
        for job in jobs:
            try:
                for at, calls in enumerate(await _under_each(plans, job)):
                    for one in calls:
                        bills[at] = bills[at].plus(_priced(one, found), rows / len(jobs))
            except InputError as error:
                if not job.file:
                    raise InputError(f"{error} (Found on {job.place}.)") from None
                found.unreadable += rows / len(jobs)
    return bills


async def _under_each(plans: list[_Plan], job: SampleJob) -> list[list[RehearsedCall]]:
    fetched = await asyncio.to_thread(job.fetched)
    first = await plans[0].rehearse(job, fetched)
    if all(one.call.role != "plan" for one in first):
        return [first] * len(plans)
    return [first, *[await plan.rehearse(job, fetched) for plan in plans[1:]]]


def _priced(one: RehearsedCall, found: Estimate) -> Bill:
    model, read, written = one.call.model, one.input_tokens, one.output_tokens
    found.roles.add(one.call.role)
    reading, whole = (price(model, read, reply, wanted=one.call.service_tier) for reply in (0, written))
    if reading is None or whole is None:
        found.unpriced.add(label(model))
        return Bill(1, read, written)
    return Bill(1, read, written, reading, whole - reading)
