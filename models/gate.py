"""The one way to call a model. Retries, concurrency and usage go through here and nowhere else."""

import asyncio
import random
from collections.abc import Callable
from contextvars import copy_context
from dataclasses import replace
from typing import Any

from ..background import in_background
from ..state.errors import ContextOverflowError, ServiceError
from .beginnings import joined
from .call import Call
from .capacity import WaitForCapacity
from .clients import shared_client
from .faults import Fault, FilteredPromptError, RefusedRequestError
from .names import label
from .places import Place
from .prompt_cache import cache_visit
from .providers import is_local
from .replies import Reply
from .tiers import warn_unless_flex
from .tries import Tries
from .turns import Meter, Turns
from .words import WordRelay

__all__ = ["Meter", "OutOfTime", "Reply", "send"]

ATTEMPTS = 6
BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60.0
LOCAL_REPLY_TOKENS = 1024
LOCAL_CONCURRENCY = 4
"""The embedded server's most slots. More calls would wait in its queue, where the wait counts as work."""


class OutOfTime(Exception):
    """The call was sent, and then abandoned at its caller's deadline."""

    def __init__(self, outage: ServiceError | None) -> None:
        self.outage = outage
        """The provider's failure, if the time went on waiting to try again."""


async def send(
    call: Call,
    *,
    allowance: int | None = None,
    seconds: float | None = None,
    on_words: Callable[[str], Any] | None = None,
    meter: Meter | None = None,
) -> Reply:
    """Get one reply, from any event loop. Raises ServiceError when the provider can't give one.

    `allowance` is the most output tokens that the budget can afford. The `seconds` stand still while the
    call is in a queue. `on_words` is given the whole text piece by piece on this loop, or none of it.
    """
    model, meter = call.model, meter or Meter()
    if is_local(model):
        slots = min(call.concurrency or LOCAL_CONCURRENCY, LOCAL_CONCURRENCY)
        call = replace(call, reply_tokens=call.reply_tokens or LOCAL_REPLY_TOKENS, concurrency=slots)
    if call.service_tier == "flex":
        warn_unless_flex(model, label(model), call.tier)
    caller, context = asyncio.get_running_loop(), copy_context()
    turns: Turns | None = None

    def pass_on(piece: str) -> None:
        assert on_words
        caller.call_soon_threadsafe(on_words, piece, context=context)

    async def in_turn() -> Reply:
        nonlocal turns
        shared = await shared_client(model)
        visit, words = cache_visit(shared.prompt_cache, call), WordRelay(pass_on) if on_words else None
        tries = Tries(replace(call, prompt=joined(call.prompt)), shared, allowance, caller, words, visit)
        turns = Turns(tries, Place(shared.places(call.concurrency)), meter)
        try:
            return await _persist(turns, seconds)
        finally:
            turns.place.leave()

    try:
        return await in_background(in_turn())
    finally:
        if turns is not None and turns.has_had_one:
            meter.ended(turns.tries.usage)


async def _persist(turns: Turns, seconds: float | None) -> Reply:
    """It retries without tenacity, which takes a tenth of a call's processor time and leaves cycles."""
    model, failures, waiting_after = turns.tries.call.model, 0, None
    capacity = WaitForCapacity()
    try:
        async with asyncio.timeout(seconds) as deadline:
            while True:
                try:
                    return await turns.next(deadline)
                except Fault as fault:
                    turns.place.places.notice(fault)
                    if fault.kind == "no capacity":
                        pause = capacity.next_pause(fault)
                    elif fault.kind == "passing" and (failures := failures + 1) < ATTEMPTS:
                        pause = _backoff(fault, failures)
                    else:
                        raise
                    waiting_after = fault
                await asyncio.sleep(pause)
                waiting_after = None
    except Fault as fault:
        raise _explain(label(model), fault) from None
    except TimeoutError:
        outage = f"{label(model)} was still failing at the timeout: {waiting_after}"
        raise OutOfTime(ServiceError(outage) if waiting_after else None) from None


def _backoff(fault: Fault, failures: int) -> float:
    doubling = BACKOFF_SECONDS * 2 ** (failures - 1)
    return min(fault.retry_after + doubling * random.uniform(0.5, 1.5), LONGEST_WAIT_SECONDS)


def _explain(model: str, fault: Fault) -> ServiceError:
    if fault.kind == "overflow":
        return ContextOverflowError(f"The prompt is too long for {model}: {fault}")
    if fault.kind == "filtered":
        return FilteredPromptError(f"The content filter of {model} stopped the call: {fault}")
    if fault.kind == "passing":
        return ServiceError(f"{model} failed {ATTEMPTS} times in a row: {fault}")
    error = RefusedRequestError if fault.kind == "refused" else ServiceError
    return error(f"The call to {model} failed: {fault}")
