"""Waiting for the flex tier, which serves a call only when the provider has capacity to spare."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable

from .faults import Fault
from .replies import Reply

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60.0
PATIENCE_SECONDS = 3600.0


async def when_there_is_capacity(
    attempt: Callable[[asyncio.Timeout], Awaitable[Reply]], deadline: asyncio.Timeout
) -> Reply:
    """A call that is turned away costs nothing, so that is no try. It never moves to a dearer tier."""
    wait, ends_at = FIRST_WAIT_SECONDS, None
    while True:
        try:
            return await attempt(deadline)
        except Fault as fault:
            if fault.kind != "no capacity":
                raise
            ends_at = ends_at or time.monotonic() + PATIENCE_SECONDS
            if time.monotonic() + fault.retry_after >= ends_at:
                advice = "Try later, or pay the full price with the service tier `default`."
                raise Fault(f"Its flex tier has no capacity. {advice} {fault}", "lasting") from None
            await asyncio.sleep(fault.retry_after + wait * random.uniform(0.5, 1.5))
            wait = min(2 * wait, LONGEST_WAIT_SECONDS)
