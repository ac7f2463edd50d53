"""The tries of one call: each is fitted to the model and to what is left of the allowance."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from math import inf
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.runnables import Runnable, RunnableConfig
from pydantic import SecretStr

from ..state.result import Usage, add_usage, total_tokens
from ..state.settings import Model
from .clients import SharedClient
from .faults import Fault, classify
from .finishes import ended_early, finish_of
from .providers import call_seconds, is_local, local_client
from .quirks import (
    Call,
    Quirk,
    fit_messages,
    fit_to_stream,
    quirks_behind,
    refuses_cap,
    speaks_of_schema,
    stand_in_cap,
)
from .replies import Reply, find_fault, find_flaw, is_glitch, read_text, read_tool_calls
from .samples import came_from_cache, is_cached, numbered
from .sampling import complained_of, identity
from .sight import sees, without_images
from .usage import read_usage
from .words import WordRelay

GLITCHES = 3
"""Empty or broken-off replies are paid for, so they get fewer attempts."""
LEAKS = 2
"""After this many streams in a row that held its thinking, a model is not streamed. One may be chance."""
SHORTEST_REPLY = 16
AMPLE_ALLOWANCE = 256_000
"""From here on, an allowance sends no cap of its own."""


class Tries:
    def __init__(
        self,
        model: Model,
        shared: SharedClient,
        call: Call,
        allowance: int | None,
        caller: asyncio.AbstractEventLoop,
        words: WordRelay | None,
    ) -> None:
        self.model, self.shared, self.call, self.caller = model, shared, call, caller
        self.allowance, self.words = allowance, words
        self.sampling = {
            name: value
            for name, value in call.sampling.items()
            if identity(name, value) not in shared.refused_sampling
        }
        self.quirks = Quirk.NONE
        self.refused_cap = self.overflowing_cap = inf
        self.usage = Usage(calls=1, input_tokens=0, output_tokens=0, cost=0.0)
        self.schema = None if hash(call.schema) in shared.refused_schemas else call.schema
        self.glitches = 0
        self.left_images_out = bool(call.spare_images) and not sees(model)
        self.cached = False
        """Whether the last reply came from the user's cache, and so cost nothing."""
        chat = shared.client if isinstance(model, str) else model
        self.stand_in = None if chat is None else stand_in_cap(chat)

    @property
    def _heard(self) -> bool:
        """Whether words have gone out, so that no other try can take this one's place."""
        return self.words is not None and self.words.begun

    @property
    def _is_blind(self) -> bool:
        return bool(self.call.spare_images) and (self.left_images_out or Quirk.NO_IMAGES in self.quirks)

    @property
    def _messages(self) -> Sequence[BaseMessage]:
        call = self.call
        return without_images(call.messages, call.spare_images) if self._is_blind else call.messages

    async def next(self) -> Reply:
        try:
            reply = await self._next()
        except Fault as fault:
            raise Fault(f"The reply broke off. {fault}", "lasting") if self._heard else fault from None
        if self._is_blind:
            reply = replace(reply, left_images_out=True)
        if self.words and self._heard:
            self.shared.leaks = 0 if self.words.end(reply.text) else self.shared.leaks + 1
        return reply

    async def _next(self) -> Reply:
        message, cap = await self._send_adapting()
        set_by_budget = self._is_allowance(cap)
        if not self.cached:
            self.usage = add_usage(self.usage, read_usage(self.model, self._messages, message))
        fault = find_fault(self.call.messages, message)
        if fault and fault.kind != "passing":
            raise fault
        text = read_text(message)
        if self.call.tools and (calls := read_tool_calls(message)) and not fault:
            cut_off = finish_of(message) == "out of tokens"
            return Reply(text, self.usage, "cut off" if cut_off else None, cut_off and set_by_budget, calls)
        flaw = find_flaw(message, text)
        out_of_budget = set_by_budget and (flaw == "empty" or finish_of(message) == "out of tokens")
        if fault or is_glitch(message):
            self.glitches += 1
            affordable = (left := self._left()) is None or left >= SHORTEST_REPLY
            if self.glitches < GLITCHES and affordable:
                raise fault or Fault("The reply was empty or garbled.", "passing")
            if fault:
                raise Fault(str(fault), "lasting")
            out_of_budget = self.glitches < GLITCHES
        return Reply(text, self.usage, flaw, out_of_budget)

    def _is_sound(self, message: AIMessage) -> bool:
        return not (find_fault(self.call.messages, message) or is_glitch(message))

    def _left(self) -> int | None:
        left = None if self.allowance is None else self.allowance - total_tokens(self.usage)
        return left if left is not None and left < AMPLE_ALLOWANCE else None

    def _cap(self) -> int | None:
        """None in place of a cap that is too large: the model's own bound is then the lower."""
        cap = min(filter(None, (self.call.reply_tokens or self.stand_in, self._left())), default=None)
        too_large = min(self.refused_cap, self.shared.refused_cap, self.overflowing_cap)
        if cap is None or cap < too_large:
            return cap
        # Where None would bring back a client's far lower stand-in, half of what was refused is tried.
        half = int(too_large) // 2
        return half if self.stand_in and half > self.stand_in else None

    def _is_allowance(self, cap: int | None) -> bool:
        return cap is not None and cap == self._left() and cap != self.call.reply_tokens

    async def _send_adapting(self) -> tuple[AIMessage, int | None]:
        while True:
            self.quirks |= self.shared.quirks
            if self.call.temperature in self.shared.refused_temperatures:
                self.quirks |= Quirk.NO_TEMPERATURE
            cap = self._cap()
            try:
                call = replace(self.call, reply_tokens=cap, schema=self.schema, sampling=self.sampling)
                message = await self._send(call)
            except Fault as fault:
                if self._heard or not self._adapt(fault, cap):
                    raise
            else:
                self._remember()
                return message, cap

    def _adapt(self, fault: Fault, cap: int | None) -> bool:
        """Whether the fault showed something else to try."""
        if cap and fault.kind == "overflow" and (self._is_allowance(cap) or self._may_count_cap(fault)):
            self.overflowing_cap = cap
        elif cap and fault.kind in ("refused", "lasting") and refuses_cap(str(fault)):
            self.refused_cap = cap
        elif fault.status in (None, 400, 422) and (names := complained_of(self.sampling, str(fault))):
            self.sampling = {name: value for name, value in self.sampling.items() if name not in names}
        elif (suspected := quirks_behind(str(fault))) not in self.quirks:
            self.quirks |= suspected
        elif self.schema and self._may_refuse_schema(fault):
            self.schema = None  # The prompt asks for the same in words.
        elif self.call.spare_images and not self._is_blind and fault.kind == "refused":
            # The server doesn't say that it takes none, so this holds for this call alone.
            self.left_images_out, self.schema = True, self.call.schema
        elif self.words and Quirk.NO_STREAM not in self.quirks and _may_refuse_stream(fault):
            self.quirks |= Quirk.NO_STREAM
        elif self.words and fault.status is None and fault.kind == "passing":
            self.words = None  # Perhaps the server sent no stream, or perhaps the connection only broke.
        else:
            return False
        return True

    def _may_refuse_schema(self, fault: Fault) -> bool:
        is_bad_request = fault.status in (400, 422) and fault.kind not in ("overflow", "filtered")
        return is_bad_request or speaks_of_schema(str(fault))

    def _may_count_cap(self, overflow: Fault) -> bool:
        """Servers such as vLLM count the cap against the window. What room is left is then below the cap."""
        return overflow.status in (400, 422) and not is_local(self.model)

    def _remember(self) -> None:
        """Adaptations are kept only once they are shown to work."""
        shared, temperature = self.shared, self.call.temperature
        shared.quirks |= self.quirks & ~Quirk.NO_TEMPERATURE
        shared.refused_cap = min(shared.refused_cap, self.refused_cap)
        if self.schema != self.call.schema and hash(self.call.schema) not in shared.refused_schemas:
            shared.refused_schemas.append(hash(self.call.schema))
        dropped = (
            identity(name, one) for name, one in self.call.sampling.items() if name not in self.sampling
        )
        shared.refused_sampling.extend([one for one in dropped if one not in shared.refused_sampling])
        if Quirk.NO_TEMPERATURE in self.quirks and temperature not in shared.refused_temperatures:
            shared.refused_temperatures.append(temperature)

    async def _send(self, call: Call) -> AIMessage:
        chat = await self._chat()
        # The embedded model queues calls, and can't hang on a network.
        seconds = None if is_local(self.model) else call_seconds()
        deadline = asyncio.timeout(seconds)
        try:
            fitted = numbered(self.shared.fitted(chat, call, self.quirks), call.sample, self._is_sound)
            messages = fit_messages(self._messages, self.quirks)
            # The tag keeps the call out of LangGraph's `messages` stream.
            config = RunnableConfig(tags=["nostream"], metadata=dict(call.metadata))
            if self.words and self._may_stream(chat, fitted) and (streaming := fit_to_stream(fitted)):
                sending = _streamed(_with_tools(streaming, call), messages, config, self.words)
            else:
                sending = _with_tools(fitted, call).ainvoke(messages, config)
            if chat is self.model:  # A user's own client may belong to the user's loop.
                sending = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(sending, self.caller))
            async with deadline:
                message = await sending
            self.cached = came_from_cache(fitted)
            return message
        except Exception as error:
            keys = [value.get_secret_value() for value in vars(chat).values() if isinstance(value, SecretStr)]
            fault = classify(error, keys)
        if deadline.expired():
            fault = Fault(f"No reply within {seconds:g} s. RIPIENO_CALL_TIMEOUT sets this limit.", "passing")
        raise fault  # Out here it is not chained to the client's exception, which may hold the key.

    def _may_stream(self, chat: BaseChatModel, fitted: BaseChatModel) -> bool:
        """A stream would pass the user's cache by, and they may have turned streams off for a reason."""
        turned_off = chat is self.model and chat.disable_streaming is True
        return not (
            turned_off or is_cached(fitted) or Quirk.NO_STREAM in self.quirks or self.shared.leaks >= LEAKS
        )

    async def _chat(self) -> BaseChatModel:
        if not isinstance(self.model, str):
            return self.model
        if is_local(self.model):  # Its server may have died, and then starts again on another port.
            return await asyncio.to_thread(local_client, self.model)
        assert self.shared.client
        return self.shared.client


def _may_refuse_stream(fault: Fault) -> bool:
    return fault.status in (400, 403, 422, 501) and "stream" in str(fault).lower()


def _with_tools(chat: BaseChatModel, call: Call) -> Runnable[Any, AIMessage]:
    return chat.bind_tools(**call.tools) if call.tools else chat


async def _streamed(
    chat: Runnable[Any, AIMessage], messages: list[BaseMessage], config: RunnableConfig, words: WordRelay
) -> AIMessage:
    words.start_again()
    chunks: list[Any] = []
    async with aclosing(cast(Any, chat.astream(messages, config))) as stream:
        async for chunk in stream:
            chunks.append(chunk)
            words.add(chunk.text)
    message = add_ai_message_chunks(*chunks) if len(chunks) > 1 else chunks[0]
    if ended_early(message):
        raise ConnectionError("The stream ended before the reply did.")
    return message
