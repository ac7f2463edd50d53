"""What a provider's prompt cache holds, and one call's use of it. For the background loop.

Writing to a cache may cost more than plain input, so a beginning is marked only if it will be read. An entry
can be read once its writer's reply has begun, so one call goes first and the others wait for that.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from math import inf
from time import monotonic
from typing import Any, NamedTuple

from langchain_core.messages import BaseMessage

from .beginnings import SHARED_BY, Sharers, blocks_of, joined, says_what_is_shared, text_block, with_blocks
from .cache_rules import CacheRules, cache_rules
from .call import Call
from .prices import LEAST_CACHED_TOKENS
from .sight import window_tokens
from .tokens import MESSAGE_TOKENS, likely_prompt_tokens, likely_tokens

WORTH_A_WAIT = 1024
"""Tokens that a call would read from the cache if it waited."""
LEAST_PATIENCE_SECONDS = 3.0
TOKENS_A_SECOND = 5000
"""A slow pace of reading. A first token that takes longer is held up, or follows the model's thinking."""
FLEX_PATIENCE_SECONDS = 60.0
"""On that tier a call may first wait in the provider's queue, and its user has chosen price over speed."""
MOST_MARKS = 4
MOST_ENTRIES = 10_000


class _Lead(NamedTuple):
    is_over: asyncio.Event
    patient_until: float


@dataclass
class _Entry:
    question: int
    """The last question whose prompt began in this way."""
    seen_until: float = -inf
    is_common: bool = False
    """Whether several questions began so, and more are therefore likely to."""
    held_until: float = -inf
    lead: _Lead | None = None


class _End(NamedTuple):
    """A block at which a beginning may end."""

    message: int
    block: int
    tokens: int
    digest: str
    shared_by: Sharers | None
    entry: _Entry


class PromptCache:
    """One model's. A wrong guess about what it holds costs money, and changes no reply."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, _Entry] = OrderedDict()

    def sighted(self, digest: str, question: int, seconds: float) -> _Entry:
        entry, now = self._entries.pop(digest, None) or _Entry(question), monotonic()
        entry.is_common = now < entry.seen_until and (entry.is_common or entry.question != question)
        entry.question, entry.seen_until = question, now + seconds
        self._entries[digest] = entry
        if len(self._entries) > MOST_ENTRIES:
            self._entries.popitem(last=False)
        return entry


class CacheVisit:
    """One call's use of the cache: which blocks it marks, and whether it goes first or waits."""

    def __init__(self, rules: CacheRules, call: Call, ends: list[_End]) -> None:
        self.rules, self._call, self._ends = rules, call, ends
        self._marks: list[_End] = []
        self._lead: _Lead | None = None

    @property
    def leads(self) -> bool:
        """Whether others may be waiting for its first token."""
        return self._lead is not None

    @property
    def changes_the_request(self) -> bool:
        return self.rules.writes_unasked or bool(self.rules.mark and self._marks)

    async def turn(self) -> None:
        """Waits for whoever is writing this beginning, or else becomes its writer. `leave` must follow."""
        self._marks = self._worth_marking()
        tokens = self._marks[-1].tokens if self._marks else 0
        least = FLEX_PATIENCE_SECONDS if self._call.tier == "flex" else LEAST_PATIENCE_SECONDS
        patience = least + tokens / TOKENS_A_SECOND
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while ahead := self._lead_ahead():
                    await asyncio.wait_for(ahead.is_over.wait(), ahead.patient_until - monotonic())
        if unheld := [end for end in self._unwritten() if end.entry.lead is None]:
            self._lead = _Lead(asyncio.Event(), monotonic() + patience)
            for end in unheld:
                end.entry.lead = self._lead

    def reply_has_begun(self) -> None:
        for end in self._marks:
            end.entry.held_until = monotonic() + self.rules.seconds
        self.leave()

    def leave(self) -> None:
        """Ends a try. If it led and no reply began, one of those who waited goes first in its place."""
        if lead := self._lead:
            for end in self._marks:
                end.entry.lead = None if end.entry.lead is lead else end.entry.lead
            lead.is_over.set()
        self._lead = None

    def marked_prompt(self) -> list[BaseMessage]:
        """A message is cut into blocks only if it has a mark."""
        marks = {(end.message, end.block) for end in self._marks if self.rules.mark}
        prompt = joined(self._call.prompt)
        for at in {message for message, _ in marks}:
            blocks = (
                {**text_block(block["text"]), **(self.rules.mark if (at, place) in marks else {})}
                if "text" in block
                else block
                for place, block in enumerate(blocks_of(self._call.prompt[at]))
            )
            prompt[at] = with_blocks(prompt[at], blocks)
        return prompt

    def options(self) -> dict[str, Any]:
        """For the request as a whole. The key sends prompts that begin alike to the same machines."""
        if not self.rules.writes_unasked:
            return {}
        key = {"prompt_cache_key": self._ends[0].digest} if self._marks else {}
        return {"prompt_cache_options": {"mode": "explicit"}, **key}

    def _worth_marking(self) -> list[_End]:
        ends, now = self._ends, monotonic()
        held = [end for end in ends if end.entry.held_until > now or end.entry.lead]
        wanted = [end for end in ends if end.entry.is_common or end.shared_by == "batch"]
        is_expected = self._call.sharing and self._call.sharing.is_expected
        # Calls that start together would each write a beginning that is too short to wait for.
        expected = [end for end in ends[-1:] if is_expected and end.tokens >= WORTH_A_WAIT]
        if not (reasons := held[-1:] + wanted[-1:] + expected):
            return []
        # Marks before the last cost nothing, and serve prompts that part from this one sooner.
        longest = max(end.tokens for end in reasons)
        sooner = [end for end in ends if end.tokens < longest and (end.shared_by or end is ends[0])]
        chosen = {end.tokens: end for end in (*reasons, *sooner)}
        return [chosen[tokens] for tokens in sorted([*chosen][:MOST_MARKS])]

    def _unwritten(self) -> list[_End]:
        """The marks that lie far enough beyond what the cache holds to be worth a wait."""
        now = monotonic()
        held = max((end.tokens for end in self._marks if end.entry.held_until > now), default=0)
        return [end for end in self._marks if end.tokens - held >= WORTH_A_WAIT]

    def _lead_ahead(self) -> _Lead | None:
        return next((end.entry.lead for end in self._unwritten() if end.entry.lead), None)


def cache_visit(cache: PromptCache, call: Call) -> CacheVisit | None:
    """None for a short prompt, or a model with no such cache. The call's prompt must still be in blocks."""
    if (sharing := call.sharing) is None or likely_prompt_tokens(
        call.prompt, call.model
    ) < LEAST_CACHED_TOKENS:
        return None
    if (rules := cache_rules(call.model)) is None:
        return None
    ends = [
        _End(message, block, tokens, digest, by, cache.sighted(digest, sharing.question, rules.seconds))
        for message, block, tokens, digest, by in _possible_ends(call)
        if tokens >= rules.minimum
    ]
    return CacheVisit(rules, call, ends)


def _possible_ends(call: Call) -> Iterator[tuple[int, int, int, str, Sharers | None]]:
    """Up to the last block that is said to be shared: each such block, and the end of each message.

    An earlier call of the same chat may have ended its entry at any message but the model's own.
    """
    settings = (call.schema, call.reasoning_effort, call.is_brief)  # A cache is read only under the same.
    digest, tokens = blake2b(repr(settings).encode(), digest_size=16), 0
    for at, (message, blocks) in enumerate(_shared_beginning(call.prompt)):
        digest.update(message.type.encode())
        tokens += MESSAGE_TOKENS
        for place, block in enumerate(blocks):
            said = block["text"] if "text" in block else block["image_url"]["url"]
            digest.update(said.encode(errors="replace"))
            tokens += likely_tokens(said) if "text" in block else window_tokens(call.model, said)
            ends_a_turn = place == len(blocks) - 1 and message.type != "ai" and block.get("text")
            if SHARED_BY in block or ends_a_turn:
                yield at, place, tokens, digest.hexdigest(), block.get(SHARED_BY)


def _shared_beginning(messages: Sequence[BaseMessage]) -> list[tuple[BaseMessage, list[dict[str, Any]]]]:
    count = max((at + 1 for at, message in enumerate(messages) if says_what_is_shared(message)), default=0)
    beginning = [(message, blocks_of(message)) for message in messages[:count]]
    while beginning and SHARED_BY not in beginning[-1][1][-1]:
        beginning[-1][1].pop()
    return beginning
