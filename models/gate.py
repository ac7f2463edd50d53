"""The one way to call a model. Retries, concurrency and usage live here and nowhere else."""

import asyncio
import random
from collections.abc import Sequence
from contextlib import suppress

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from pydantic import SecretStr
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from ..state.environment import variable
from ..state.errors import ContextOverflowError, InputError, ServiceError
from ..state.result import Usage, add_usage
from ..state.settings import Model
from ..tools.background import in_background
from .faults import Fault, classify
from .lines import Line, line_to
from .names import label
from .providers import is_local, local_client
from .quirks import Request, fit_messages, fit_model, quirks_behind
from .replies import Reply, find_flaw, is_glitch, read_text, read_usage

__all__ = ["Reply", "call"]

ATTEMPTS = 6
GLITCHES = 3
"""Empty or broken-off replies are paid for, so they get fewer attempts."""
BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60.0
CALL_SECONDS = 600.0
LOCAL_REPLY_TOKENS = 1024


async def call(
    model: Model,
    messages: Sequence[BaseMessage],
    *,
    temperature: float,
    reply_tokens: int | None,
    reasoning_effort: str | None,
    concurrency: int,
) -> Reply:
    """Get one reply, from any event loop. Raises ServiceError when the provider can't give one."""
    if is_local(model):
        reply_tokens = reply_tokens or LOCAL_REPLY_TOKENS
    request = Request(messages, temperature, reply_tokens, reasoning_effort)
    return await in_background(_call(model, request, concurrency, asyncio.get_running_loop()))


async def _call(model: Model, request: Request, concurrency: int, caller: asyncio.AbstractEventLoop) -> Reply:
    line = await line_to(model)
    retrying = AsyncRetrying(
        retry=retry_if_exception(lambda error: isinstance(error, Fault) and error.kind == "passing"),
        stop=stop_after_attempt(ATTEMPTS),
        wait=_backoff,
        reraise=True,
    )
    try:
        # The slot is held while waiting, so a provider that asks for less gets less.
        async with line.slots(concurrency):
            return await retrying(_Attempts(model, line, request, caller).next)
    except Fault as fault:
        raise _explain(label(model), fault) from None


class _Attempts:
    """The attempts of one call, and what they have used and learnt so far."""

    def __init__(self, model: Model, line: Line, request: Request, caller: asyncio.AbstractEventLoop) -> None:
        self.model, self.line, self.request, self.caller = model, line, request, caller
        self.quirks = line.quirks
        self.usage = Usage(calls=1, input_tokens=0, output_tokens=0, cost=0.0)
        self.glitches = 0

    async def next(self) -> Reply:
        message = await self._send_adapting()
        self.usage = add_usage(self.usage, read_usage(self.model, self.request.messages, message))
        text = read_text(message)
        flaw = find_flaw(message, text)
        if is_glitch(message, flaw):
            self.glitches += 1
            if self.glitches < GLITCHES:
                raise Fault("The reply was empty or broke off.", "passing")
        return Reply(text, self.usage, flaw)

    async def _send_adapting(self) -> AIMessage:
        while True:
            self.quirks |= self.line.quirks
            try:
                message = await self._send()
            except Fault as fault:
                if (suspected := quirks_behind(str(fault))) in self.quirks:
                    raise
                self.quirks |= suspected
            else:
                self.line.quirks |= self.quirks  # Remembered only now that they are shown to work.
                return message

    async def _send(self) -> AIMessage:
        chat = await self._chat()
        # The embedded model queues calls, and can't hang on a network.
        seconds = None if is_local(self.model) else _call_seconds()
        deadline = asyncio.timeout(seconds)
        try:
            sending = fit_model(chat, self.request, self.quirks).ainvoke(
                fit_messages(self.request.messages, self.quirks),
                {"tags": ["nostream"]},  # Keeps the call out of LangGraph's `messages` stream.
            )
            if chat is self.model:  # A user's own client may belong to the user's loop.
                sending = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(sending, self.caller))
            async with deadline:
                return await sending
        except Exception as error:
            keys = [value.get_secret_value() for value in vars(chat).values() if isinstance(value, SecretStr)]
            fault = classify(error, keys)
        if deadline.expired():
            fault = Fault(f"No reply within {seconds:g} s. RIPIENO_CALL_TIMEOUT sets this limit.", "passing")
        raise fault  # Out here it is not chained to the client's exception, which may hold the key.

    async def _chat(self) -> BaseChatModel:
        if not isinstance(self.model, str):
            return self.model
        if is_local(self.model):  # Its server may have died, and then starts again on another port.
            return await asyncio.to_thread(local_client, self.model)
        assert self.line.client
        return self.line.client


def _call_seconds() -> float:
    with suppress(ValueError):
        if (seconds := float(variable("RIPIENO_CALL_TIMEOUT") or CALL_SECONDS)) > 0:
            return seconds
    raise InputError("RIPIENO_CALL_TIMEOUT must be a positive number of seconds, such as 600.")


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
    return ServiceError(f"The call to {model} failed: {fault}")
