"""A question's calls, written down as they are sent and as they end.

Whoever asks the question again is given the finished calls' replies for nothing, and knows what the others
cost, even after a kill.
"""

import asyncio
import json
import threading
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from hashlib import blake2b
from math import ceil
from typing import Any, TypedDict

from ..clock import Stopwatch
from ..models import gate
from ..models.beginnings import joined
from ..models.call import Call
from ..models.names import label
from ..models.prices import highest_price
from ..models.replies import Reply
from ..models.tokens import estimate_tokens
from ..state.result import Usage, add_usage, no_usage, subtract_usage, total_tokens, usage_of
from ..state.settings import Settings
from ..state.steps import Limit
from .budget import ALONE, Allowance, LimitReached, allowance

Line = dict[str, Any]
"""Its `usage` adds to that of the lines before it. A finished call's also has its `call` and its `reply`."""

UNSEEN_REPLY_TOKENS = 2000
"""The guess at a reply's length, until one of its role has been seen."""
_KEPT_FIELDS = ("text", "usage", "flaw", "left_images_out", "probabilities")
# Working out a price takes longer than all else here, so prompts of about the same length share one.
_PRICED_TOKENS = 64
_named_price: Callable[..., float | None] = lru_cache(maxsize=1024)(highest_price)


@dataclass
class Payment(gate.Meter):
    """One call's way from the queue to its bill."""

    allowed: Allowance | None
    reply: Reply | None = None
    """It is there from the start if an earlier attempt paid for it."""
    guess: Usage = field(default_factory=no_usage)
    """What a try in flight is taken to cost."""
    billed: Usage = field(default_factory=no_usage)
    on_change: Callable[[], None] = lambda: None
    working: Stopwatch = field(default_factory=Stopwatch)
    """It runs while the call is in no queue."""
    _is_in_flight: bool = False

    async def send(
        self, call: Call, seconds: float | None = None, on_words: Callable[[str], Any] | None = None
    ) -> Reply:
        tokens = self.allowed.tokens if self.allowed else None
        self.reply = await gate.send(call, allowance=tokens, seconds=seconds, on_words=on_words, meter=self)
        return self.reply

    def waiting(self) -> None:
        self.working.stop()

    def sent(self) -> None:
        self.working.start()
        self._is_in_flight = True
        self.on_change()

    def failed(self, billed: Usage) -> None:
        self.billed, self._is_in_flight = billed, False
        self.on_change()

    def ended(self, billed: Usage) -> None:
        self.billed = billed

    @property
    def cost(self) -> Usage:
        """If the call ended now. One that was only refused costs nothing."""
        if self._is_in_flight and not self.reply:
            return {**add_usage(self.billed, self.guess), "calls": 1}
        return self.billed if self.reply or total_tokens(self.billed) else no_usage()


class Errand(TypedDict):
    """A question that was handed to a server, which keeps its finished calls on a thread."""

    thread: str
    run: str | None
    digest: str
    """Of the question and its settings, but not of its limits."""
    limits: dict[str, float]
    finished: Usage
    """The calls that the thread is known to hold."""
    counted: Usage
    """Those, and while the server works a guess at the rest."""


class Journal:
    is_rehearsal = False
    """Whether it makes up every reply, so that no model need be at hand."""

    def __init__(self, lines: Iterable[Line], write: Callable[[Line], None], longest: dict[str, int]) -> None:
        """`longest` has each role's longest reply, in tokens. Journals of like questions share it."""
        self.spent = no_usage()
        """By every attempt at the question. A try whose bill never came counts at a guess."""
        self.errand: Errand | None = None
        self.set_by_total: Collection[Limit] = ()
        """The limits of the latest attempt that are its part of a total, and not the user's own."""
        self._write, self._longest = write, longest
        self._replies: defaultdict[str, list[Reply]] = defaultdict(list)
        self._unused: dict[str, list[Reply]] = {}
        self._keeps, self._saw_calls = True, False
        self._grant: _Grant | None = None
        self._may_grow: Collection[Limit] = ()
        self._adding = threading.RLock()  # Calls are sent from the background loop.
        for line in lines:
            self._note(line)

    @property
    def credit(self) -> Usage:
        """What the replies that it keeps have cost."""
        replies = (reply.usage for kept in self._replies.values() for reply in kept)
        return reduce(add_usage, replies, self.errand["finished"] if self.errand else no_usage())

    @property
    def holds_work(self) -> bool:
        return bool(self._replies or self.errand)

    @contextmanager
    def attempt(
        self,
        grant: Settings | None = None,
        set_by_total: Collection[Limit] = (),
        may_grow: Collection[Limit] = (),
        *,
        keeps_replies: bool = True,
    ) -> Iterator[None]:
        """The runs inside use this journal. The limits of `grant` hold for their new calls alone.

        A limit that `may_grow` refuses a call that it would likely cut off, since that would be paid twice.
        """
        # Each reply is given once, so that none passes for two opinions.
        self._unused = {name: [*kept] for name, kept in self._replies.items() if keeps_replies}
        self._grant = _Grant(grant) if grant and self._unused else None
        self.set_by_total, self._may_grow = set_by_total, may_grow
        self._keeps, self._saw_calls = keeps_replies, False
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def report(self, usage: Usage) -> None:
        """What the latest attempt says that it spent. That is news only if the journal saw none of it."""
        if not self._saw_calls and usage["calls"]:
            self.add(usage)

    def note_errand(self, errand: Errand, *, is_over: bool = False) -> None:
        """Puts its count in the place of the last one."""
        self._saw_calls = True
        usage = subtract_usage(errand["counted"], self.errand["counted"] if self.errand else no_usage())
        self.add(usage, errand=None if is_over else errand)

    def add(self, usage: Usage, **fields: Any) -> None:
        line = {"usage": usage, **fields}
        with self._adding:
            self._write(line)
            self._note(line)

    @asynccontextmanager
    async def paying(self, call: Call, name: str, allowed: Allowance | None) -> AsyncIterator[Payment]:
        self._saw_calls = True
        if unused := self._unused.get(name):
            yield Payment(allowed, unused.pop(0))
            return
        grant, likely = self._grant, self._longest.get(call.role, UNSEEN_REPLY_TOKENS)
        if allowed and allowed.set_by in self._may_grow and allowed.tokens < likely:
            raise LimitReached(allowed.set_by)
        allowed, held = await grant.hold(call, allowed) if grant else (allowed, no_usage())
        guess, written = _most_usage(call, min(likely, allowed.tokens) if allowed else likely), no_usage()

        def write(**kept: Any) -> None:
            nonlocal written
            with self._adding:
                if (cost := payment.cost) != written or kept:
                    self.add(subtract_usage(cost, written), **kept)
                    written = cost

        payment = Payment(allowed, guess=guess, on_change=write)
        try:
            yield payment
        finally:
            if grant:
                grant.release(held, payment.cost)
            write(**self._to_keep(call, name, payment.reply))

    def _to_keep(self, call: Call, name: str, reply: Reply | None) -> Line:
        if reply is None:
            return {}
        self._longest[call.role] = max(self._longest.get(call.role, 0), reply.usage["output_tokens"])
        # Another try may well bring what a glitch or a small grant withheld.
        if not self._keeps or reply.flaw == "empty" or reply.out_of_budget:
            return {}
        return {"call": name, "reply": {kept: getattr(reply, kept) for kept in _KEPT_FIELDS}}

    def _note(self, line: Line) -> None:
        self.spent = add_usage(self.spent, line["usage"])
        self.errand = line.get("errand", self.errand)
        if "reply" in line:
            self._replies[line["call"]].append(Reply(**line["reply"]))


class _Grant:
    """Limits on new calls alone. The run's own limits also have room for kept replies it may not use."""

    def __init__(self, limits: Settings) -> None:
        self._limits = limits
        self._spent = no_usage()
        self._held: list[Usage] = []
        self._released = asyncio.Event()

    async def hold(self, call: Call, allowed: Allowance | None) -> tuple[Allowance | None, Usage]:
        """The allowance, lowered to what is left, and the most that the call can then cost.

        While calls in flight hold too much, it waits, since they seldom use all of theirs.
        """
        while self._held and not self._covers(call, allowed):
            self._released.clear()
            await self._released.wait()
        allowed = min(filter(None, (allowed, self._room(call))), default=None)
        self._held.append(most := _most_usage(call, allowed.tokens if allowed else 0))
        return allowed, most

    def release(self, held: Usage, cost: Usage) -> None:
        self._held.remove(held)
        self._spent = add_usage(self._spent, cost)
        self._released.set()

    def _room(self, call: Call) -> Allowance | None:
        taken = reduce(add_usage, self._held, self._spent)
        return allowance(self._limits, taken, call.model, call.prompt, ALONE)

    def _covers(self, call: Call, allowed: Allowance | None) -> bool:
        with suppress(LimitReached):
            room = self._room(call)
            return room is None or allowed is None or room.tokens >= allowed.tokens
        return False


def call_name(call: Call, facts: list[object]) -> str:
    """The service tier is no part of it, since that changes no reply."""
    prompt = [(message.type, message.content) for message in joined(call.prompt)]
    content = [call.role, call.speaker, label(call.model), prompt, call.temperature, call.schema, facts]
    return blake2b(json.dumps(content, sort_keys=True, default=str).encode(), digest_size=16).hexdigest()


def _most_usage(call: Call, reply_tokens: int) -> Usage:
    read = estimate_tokens(call.prompt, call.model)
    price = _named_price if isinstance(call.model, str) else highest_price
    rounded = ceil(read / _PRICED_TOKENS) * _PRICED_TOKENS
    return usage_of(1, read, reply_tokens, price(call.model, rounded, reply_tokens, wanted=call.service_tier))


_current: ContextVar[Journal] = ContextVar("journal")


def current_journal() -> Journal:
    """Outside any attempt, it is one that nothing outlasts."""
    return _current.get(None) or Journal([], lambda line: None, {})


@asynccontextmanager
async def paying(call: Call, facts: list[object], allowed: Allowance | None) -> AsyncIterator[Payment]:
    """Goes through the journal, if there is one. `facts` are whatever else shapes the reply."""
    if (journal := _current.get(None)) is None:
        yield Payment(allowed)
        return
    async with journal.paying(call, call_name(call, facts), allowed) as payment:
        yield payment
