"""The one way to call a model. Retries, concurrency and usage go through here and nowhere else."""

import asyncio
import random
from collections.abc import Sequence

from langchain_core.messages import BaseMessage
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from ..background import in_background
from ..state.errors import ContextOverflowError, ServiceError
from ..state.settings import Model
from .clients import shared_client
from .faults import Fault, RefusedRequestError
from .names import label
from .providers import is_local
from .quirks import Call
from .replies import Reply
from .tries import Tries

__all__ = ["Reply", "call"]

ATTEMPTS = 6
BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60.0
LOCAL_REPLY_TOKENS = 1024


async def call(
    model: Model,
    messages: Sequence[BaseMessage],
    *,
    temperature: float,
    reply_tokens: int | None,
    reasoning_effort: str | None,
    concurrency: int,
    allowance: int | None = None,
    sample: int = 0,
) -> Reply:
    """Get one reply, from any event loop. Raises ServiceError when the provider can't give one.

    `allowance` is the most output tokens that the budget can afford. `sample` tells apart calls
    with the same prompt.
    """
    if is_local(model):
        reply_tokens = reply_tokens or LOCAL_REPLY_TOKENS
    wanted = Call(messages, temperature, reply_tokens, reasoning_effort, sample)
    return await in_background(_call(model, wanted, concurrency, allowance, asyncio.get_running_loop()))


async def _call(
    model: Model, wanted: Call, concurrency: int, allowance: int | None, caller: asyncio.AbstractEventLoop
) -> Reply:
    shared = await shared_client(model)
    retrying = AsyncRetrying(
        retry=retry_if_exception(lambda error: isinstance(error, Fault) and error.kind == "passing"),
        stop=stop_after_attempt(ATTEMPTS),
        wait=_backoff,
        reraise=True,
    )
    try:
        # The slot is held while waiting, so a provider that asks for less gets less.
        async with shared.slots(concurrency):
            return await retrying(Tries(model, shared, wanted, allowance, caller).next)
    except Fault as fault:
        raise _explain(label(model), fault) from None


def _backoff(state: RetryCallState) -> float:
    fault = state.outcome and state.outcome.exception()
    asked = fault.retry_after if isinstance(fault, Fault) else 0.0
    doubling = BACKOFF_SECONDS * 2 ** (state.attempt_number - 1)
    return min(asked + doubling * random.uniform(0.5, 1.5), LONGEST_WAIT_SECONDS)


def _explain(model: str, fault: Fault) -> ServiceError:
    if fault.kind == "overflow":
        return ContextOverflowError(f"The prompt is too long for {model}: {fault}")
    if fault.kind == "passing":
        return ServiceError(f"{model} failed {ATTEMPTS} times in a row: {fault}")
    error = RefusedRequestError if fault.kind == "refused" else ServiceError
    return error(f"The call to {model} failed: {fault}")
