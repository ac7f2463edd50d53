"""The one way to call a model. Retries, concurrency and usage go through here and nowhere else."""

import asyncio
import random
from collections.abc import Callable, Mapping, Sequence
from contextvars import copy_context
from typing import Any

from langchain_core.messages import BaseMessage
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from ..background import in_background
from ..state.errors import ContextOverflowError, ServiceError
from ..state.result import Usage
from ..state.settings import Model
from .beginnings import joined
from .capacity import when_there_is_capacity
from .clients import shared_client
from .faults import Fault, FilteredPromptError, RefusedRequestError
from .names import label
from .places import Place
from .prompt_cache import Sharing, cache_visit
from .providers import is_local
from .quirks import Call
from .replies import Reply
from .tiers import tier_of, warn_unless_flex
from .tries import Tries
from .turns import Turns
from .words import WordRelay

__all__ = ["OutOfTime", "Reply", "Sharing", "call"]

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


async def call(
    model: Model,
    messages: Sequence[BaseMessage],
    *,
    temperature: float | None,
    reply_tokens: int | None,
    reasoning_effort: str | None,
    concurrency: int | None,
    service_tier: str | None = None,
    is_brief: bool = False,
    allowance: int | None = None,
    sample: int = 0,
    schema: str | None = None,
    probabilities: bool = False,
    sampling: Mapping[str, Any] | None = None,
    tools: Mapping[str, Any] | None = None,
    metadata: Mapping[str, str] | None = None,
    spare_images: frozenset[str] = frozenset(),
    sharing: Sharing | None = None,
    on_words: Callable[[str], Any] | None = None,
    seconds: float | None = None,
    on_turn: Callable[[], None] = lambda: None,
    on_wait: Callable[[], None] = lambda: None,
    on_failed_try: Callable[[Usage], None] = lambda usage: None,
    on_billed: Callable[[Usage], None] = lambda usage: None,
) -> Reply:
    """Get one reply, from any event loop. Raises ServiceError when the provider can't give one.

    A call that `is_brief` asks for a word or so, and gets little thought whatever the effort.
    `allowance` is the most output tokens that the budget can afford. `sample` tells apart calls
    with the same prompt. A provider that can holds its reply to `schema`, a JSON text. `tools` holds the
    keywords of `bind_tools`. Callbacks see `metadata`. A model that rejects images is asked again
    without the `spare_images`.
    With `probabilities`, a provider that can gives those of the values in a JSON reply.
    With `sharing`, the beginning that the messages say is shared is put in the provider's cache if that pays.
    `on_words` is given the whole text piece by piece on this loop, or none of it.
    `on_wait` is called whenever the call joins the queue, and `on_turn` when it leaves it. Its `seconds`
    stand still in between. Each try that fails or is refused gives `on_failed_try` the usage so far.
    A call that has left the queue gives `on_billed` the usage of all its tries, once and in the caller's
    own task, whether it returns, fails, runs out of time or is cancelled.
    """
    if is_local(model):
        reply_tokens = reply_tokens or LOCAL_REPLY_TOKENS
        concurrency = min(concurrency or LOCAL_CONCURRENCY, LOCAL_CONCURRENCY)
    wanted = Call(
        joined(messages),
        temperature,
        reply_tokens,
        reasoning_effort,
        sample,
        schema,
        sampling or {},
        tools,
        metadata or {},
        spare_images,
        probabilities,
        tier_of(model, service_tier),
        is_brief,
    )
    if service_tier == "flex":
        warn_unless_flex(model, label(model), wanted.tier)
    caller, context = asyncio.get_running_loop(), copy_context()
    turns: Turns | None = None

    def pass_on(piece: str) -> None:
        assert on_words
        caller.call_soon_threadsafe(on_words, piece, context=context)

    async def in_turn() -> Reply:
        nonlocal turns
        shared = await shared_client(model)
        visit = sharing and cache_visit(shared.prompt_cache, model, messages, wanted, sharing)
        words = WordRelay(pass_on) if on_words else None
        tries = Tries(model, shared, wanted, allowance, caller, words, visit)
        turns = Turns(tries, Place(shared.places(concurrency)), on_turn, on_wait, on_failed_try)
        try:
            return await _persist(turns, seconds)
        finally:
            turns.place.leave()

    try:
        return await in_background(in_turn())
    finally:
        if turns is not None and turns.has_had_one:
            on_billed(turns.tries.usage)


async def _persist(turns: Turns, seconds: float | None) -> Reply:
    retrying = AsyncRetrying(
        retry=retry_if_exception(lambda error: isinstance(error, Fault) and error.kind == "passing"),
        stop=stop_after_attempt(ATTEMPTS),
        wait=_backoff,
        reraise=True,
    )
    model, waiting_after = turns.tries.model, None

    async def attempt(deadline: asyncio.Timeout) -> Reply:
        nonlocal waiting_after
        waiting_after = None
        try:
            return await turns.next(deadline)
        except Fault as fault:
            waiting_after = fault
            turns.place.places.notice(fault)
            raise

    try:
        async with asyncio.timeout(seconds) as deadline:
            return await retrying(when_there_is_capacity, attempt, deadline)
    except Fault as fault:
        raise _explain(label(model), fault) from None
    except TimeoutError:
        outage = f"{label(model)} was still failing at the timeout: {waiting_after}"
        raise OutOfTime(ServiceError(outage) if waiting_after else None) from None


def _backoff(state: RetryCallState) -> float:
    fault = state.outcome and state.outcome.exception()
    asked = fault.retry_after if isinstance(fault, Fault) else 0.0
    doubling = BACKOFF_SECONDS * 2 ** (state.attempt_number - 1)
    return min(asked + doubling * random.uniform(0.5, 1.5), LONGEST_WAIT_SECONDS)


def _explain(model: str, fault: Fault) -> ServiceError:
    if fault.kind == "overflow":
        return ContextOverflowError(f"The prompt is too long for {model}: {fault}")
    if fault.kind == "filtered":
        return FilteredPromptError(f"The content filter of {model} stopped the call: {fault}")
    if fault.kind == "passing":
        return ServiceError(f"{model} failed {ATTEMPTS} times in a row: {fault}")
    error = RefusedRequestError if fault.kind == "refused" else ServiceError
    return error(f"The call to {model} failed: {fault}")
