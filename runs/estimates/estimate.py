"""The calls, tokens and cost that a batch's remaining rows are expected to take."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from operator import add
from typing import NamedTuple

from ...models.names import label, require_model
from ...models.prices import price
from ...runtime.journal import Call
from ...state.errors import InputError
from ...state.result import Usage, add_usage, no_usage
from ..history import History
from ..jobs import SampleJob
from .rehearsal import RehearsedCall, rehearse
from .strata import Strata

KINDS = ("problem", "wording", "text", "reference")
"""Of the kinds that a plan may name, those that span the range of costs."""


class _Bill(NamedTuple):
    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    input_cost: float = 0
    output_cost: float = 0

    def plus(self, other: "_Bill", times: float = 1) -> "_Bill":
        return _Bill(*map(add, self, (times * amount for amount in other)))

    def scaled(self, calls: float, read: float, written: float, prices: float = 1) -> "_Bill":
        factors = (calls, read, written, read * prices, written * prices)
        return _Bill(*(amount * factor for amount, factor in zip(self, factors, strict=True)))

    @property
    def cost(self) -> float:
        return self.input_cost + self.output_cost


@dataclass
class Estimate:
    rows: int = 0
    """Those still to ask."""
    answered: int = 0
    """The rows whose real bills correct it."""
    unreadable: int = 0
    """About so many will fail for their files, and cost nothing."""
    low: Usage = field(default_factory=no_usage)
    high: Usage = field(default_factory=no_usage)
    """It differs from `low` where a plan will decide the kind of answer."""
    unpriced: set[str] = field(default_factory=set)
    """The models whose price is unknown."""
    roles: set[str] = field(default_factory=set)
    first: SampleJob | None = None


class DryRun(NamedTuple):
    estimate: Estimate
    place: str
    """Of the first row that is still to ask."""
    prompts: list[Call]
    """That row's first call, and where that is only the plan, the next one for a text."""
    refusals: list[str]
    """Why its models could not be called as things are, as for want of a key."""


async def estimate(jobs: Iterable[SampleJob], history: History, limit: int | None = None) -> Estimate:
    """For those of the first `limit` jobs that are not finished. No model is called."""
    found, to_do, done = Estimate(), Strata(), Strata()
    paid = await asyncio.to_thread(_sort, jobs, history, limit, found, to_do, done)
    if not to_do.rows:
        return found
    bills = [await _bill(to_do, KINDS[0], found)]
    if done.rows:
        bills = [_corrected(bills[0], await _bill(done, KINDS[0], Estimate()), paid)]
    elif "plan" in found.roles:
        bills += [await _bill(to_do, kind, found) for kind in KINDS[1:]]
    found.low, found.high = (_usage(bills, pick, bool(found.unpriced)) for pick in (min, max))
    return found


async def dry_run(jobs: Iterable[SampleJob], history: History, limit: int | None) -> DryRun:
    found = await estimate(jobs, history, limit)
    if found.first is None:
        return DryRun(found, "", [], [])
    calls: list[Call] = []
    with suppress(InputError):  # Its file can't be used, which the estimate tells.
        calls = [one.call for one in await rehearse(found.first, "text")]
    refusals = []
    for model in {label(call.model): call.model for call in calls}.values():
        try:
            await require_model(model, images=bool(found.first.images))
        except InputError as error:
            refusals.append(str(error))
    shown = 2 if calls and calls[0].role == "plan" else 1
    return DryRun(found, found.first.place, calls[:shown], refusals)


def _sort(
    jobs: Iterable[SampleJob],
    history: History,
    limit: int | None,
    found: Estimate,
    to_do: Strata,
    done: Strata,
) -> Usage:
    """Gives what the finished jobs cost."""
    paid = no_usage()
    for place, job in enumerate(jobs):
        history.require_unchanged(job)
        if sample := history.sample(job.key):
            done.add(job)
            paid = add_usage(paid, sample["usage"])
        elif (limit is None or place < limit) and not (job.file and job.file.fault):
            to_do.add(job)
            found.first = found.first or job
    found.rows, found.answered = to_do.rows, done.rows
    return paid


async def _bill(strata: Strata, kind: str, found: Estimate) -> _Bill:
    total, unreadable = _Bill(), 0.0
    for rows, jobs in strata:
        for job in jobs:
            try:
                calls = await rehearse(job, kind)
            except InputError as error:
                if not job.file:
                    raise InputError(f"{error} (Found on {job.place}.)") from None
                calls, unreadable = [], unreadable + rows / len(jobs)
            for one in calls:
                total = total.plus(_priced(one, found), rows / len(jobs))
    found.unreadable = round(unreadable)
    return total


def _priced(one: RehearsedCall, found: Estimate) -> _Bill:
    model, read, written = one.call.model, one.input_tokens, one.output_tokens
    found.roles.add(one.call.role)
    reading, whole = price(model, read, 0), price(model, read, written)
    if reading is None or whole is None:
        found.unpriced.add(label(model))
        return _Bill(1, read, written)
    return _Bill(1, read, written, reading, whole - reading)


def _corrected(bill: _Bill, expected: _Bill, paid: Usage) -> _Bill:
    """Scales a bill by how far the answered rows' real one was from what they were `expected` to cost."""
    if not (expected.calls and paid["calls"]):
        return bill
    calls, read, written = (real / guess for real, guess in zip(_real(paid), expected[:3], strict=True))
    listed = expected.scaled(calls, read, written).cost
    # What is left of the difference in cost is a cache's or a tier's discount.
    return bill.scaled(calls, read, written, paid["cost"] / listed if paid["cost"] and listed else 1)


def _real(usage: Usage) -> tuple[int, int, int]:
    return usage["calls"], usage["input_tokens"], usage["output_tokens"]


def _usage(bills: list[_Bill], pick: Callable[..., float], is_unpriced: bool) -> Usage:
    return Usage(
        calls=round(pick(bill.calls for bill in bills)),
        input_tokens=round(pick(bill.input_tokens for bill in bills)),
        output_tokens=round(pick(bill.output_tokens for bill in bills)),
        cost=None if is_unpriced else pick(bill.cost for bill in bills),
    )
