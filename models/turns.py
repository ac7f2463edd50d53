"""One call's turns with its provider. Each try waits for a place, for the cache, and for the pace."""

import asyncio
from functools import partial
from math import inf

from ..state.result import Usage
from .faults import Fault, RateLimit
from .pace import Ticket
from .places import Place
from .quotas import on_headers, read_quotas
from .replies import Reply
from .tokens import likely_prompt_tokens, likely_tokens
from .tries import AMPLE_ALLOWANCE, Tries


class Meter:
    """Hears how a call goes, for a subclass that times it or keeps its accounts."""

    def waiting(self) -> None:
        """The call joins a queue, as it does before each try."""

    def sent(self) -> None:
        """It leaves the queue."""

    def failed(self, billed: Usage) -> None:
        """A try failed or was refused. `billed` is for all the tries so far."""

    def ended(self, billed: Usage) -> None:
        """A call that was sent returns, fails or is cancelled. It is heard once, in the caller's task."""


class Turns:
    def __init__(self, tries: Tries, place: Place, meter: Meter) -> None:
        self.tries, self.place, self._meter = tries, place, meter
        self.has_had_one = False
        self._pace, call = tries.shared.pace, tries.call
        unspoken = likely_tokens(f"{call.schema or ''}{call.tools or ''}")
        self._ticket = Ticket(likely_prompt_tokens(call.prompt, call.model) + unspoken)

    async def next(self, deadline: asyncio.Timeout) -> Reply:
        """The next try. One that a rate limit refuses is no try: the call goes back to the queue."""
        while True:
            reply = None
            listening = on_headers.set(partial(self._pace.hear, self._ticket))
            try:
                await self._wait(deadline)
                return (reply := await self.tries.next())
            except Fault as fault:
                self._meter.failed(self.tries.usage)
                if fault.rate_limit is None:
                    raise
                if not self._drop_a_cap_over(fault.rate_limit):
                    self._pace.refused(self._ticket, fault, fault.rate_limit)
            finally:
                self._pace.done(self._ticket, answered=reply is not None)
                on_headers.reset(listening)
                if visit := self.tries.visit:
                    visit.leave()

    async def _wait(self, deadline: asyncio.Timeout) -> None:
        loop, ends_at = asyncio.get_running_loop(), deadline.when()
        began = loop.time()
        deadline.reschedule(None)
        self._meter.waiting()
        await self.place.take()
        if visit := self.tries.usable_visit:  # Only now, so that nobody waits for a call that has no place.
            await visit.turn()
        await self._pace.turn(self._ticket)
        self.has_had_one = True
        self._meter.sent()
        deadline.reschedule(ends_at and ends_at + loop.time() - began)

    def _drop_a_cap_over(self, limit: RateLimit) -> bool:
        """Azure counts the cap on a reply against its limit, so a budget's cap may keep a call out."""
        tries, quota = self.tries, read_quotas(limit.headers).get("tokens")
        if quota is None or tries.call.reply_tokens or tries.overflowing_cap < inf:
            return False
        if not 0 < (room := quota.limit - self._ticket.tokens) < (tries.allowance or 0) < AMPLE_ALLOWANCE:
            return False
        tries.overflowing_cap = room
        return True
