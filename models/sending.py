"""One request to a provider, sent whole or as a stream."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import aclosing
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.runnables import Runnable, RunnableConfig
from pydantic import SecretStr

from ..threads import users_code
from .call import Call
from .clients import SharedClient
from .faults import Fault, classify
from .names import label
from .nulls import inviting_nulls
from .probabilities import can_give_probabilities
from .prompt_cache import CacheVisit
from .providers import is_local, local_client
from .quirks import Quirk, fit_messages, fit_to_stream, in_effect
from .structured import adds_nulls
from .tiers import Served, seconds_for, warn_unless_flex
from .users_cache import came_from_cache, is_cached, numbered
from .words import WordRelay


class Sending:
    def __init__(
        self,
        call: Call,
        shared: SharedClient,
        quirks: Quirk,
        words: WordRelay | None,
        visit: CacheVisit | None,
        may_stream: bool,
    ) -> None:
        self.model, self.shared, self.call, self.quirks, self.words = call.model, shared, call, quirks, words
        self.streamed = self.invited_nulls = self.asked_probabilities = False
        self.visit, self.may_stream = visit, may_stream
        self.is_marked = visit is not None and visit.changes_the_request
        self.is_from_users_cache = False
        self._chunks: list[Any] = []

    @property
    def received(self) -> AIMessage | None:
        """All that a stream brought, even if it then failed."""
        chunks = self._chunks
        return add_ai_message_chunks(*chunks) if len(chunks) > 1 else next(iter(chunks), None)

    async def reply(
        self, caller: asyncio.AbstractEventLoop, is_sound: Callable[[AIMessage], bool]
    ) -> AIMessage:
        """Raises a Fault. `is_sound` says whether the user's cache may keep a reply."""
        chat, call = await self._chat(), self.call
        # The embedded model queues calls, and can't hang on a network.
        seconds = None if is_local(self.model) else seconds_for(call.tier)
        deadline, served = asyncio.timeout(seconds), Served(call.tier)
        try:
            self.quirks = in_effect(chat, call, self.quirks)
            fitted = numbered(self.shared.fitted(chat, call, self.quirks), call.sample, is_sound)
            self.asked_probabilities = can_give_probabilities(chat) and not can_give_probabilities(fitted)
            sending = self._start(fitted, self._may_stream(chat, fitted))
            if chat is self.model:  # A user's own client may belong to the user's loop.
                with users_code():
                    sending = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(sending, caller))
            async with deadline:
                with served.listening():
                    message = await sending
            tier = served.name_in(message)
            if call.tier == "flex":
                warn_unless_flex(self.model, label(self.model), tier)
            self.is_from_users_cache = came_from_cache(fitted)
            if self.visit:
                self.visit.reply_has_begun()
            return message
        except Exception as error:
            keys = [value.get_secret_value() for value in vars(chat).values() if isinstance(value, SecretStr)]
            fault = classify(error, keys, call.tier)
        if deadline.expired():
            fault = Fault(f"No reply within {seconds:g} s. RIPIENO_CALL_TIMEOUT sets this limit.", "passing")
        raise fault  # Out here it is not chained to the client's exception, which may hold the key.

    def _start(self, fitted: BaseChatModel, may_stream: bool) -> Coroutine[Any, Any, AIMessage]:
        call, visit = self.call, self.visit if self.is_marked else None
        messages = fit_messages(visit.marked_prompt() if visit else call.prompt, self.quirks)
        options = visit.options() if visit else {}
        who = {"ripieno_role": call.role, "ripieno_speaker": call.speaker} if call.role else {}
        # The tag keeps the call out of LangGraph's `messages` stream.
        config = RunnableConfig(tags=["nostream"], metadata=who)
        self.invited_nulls = call.schema is not None and adds_nulls(fitted, call.schema)
        if self.invited_nulls:  # They must be taken out again, so no words can be passed on.
            messages, self.words = inviting_nulls(messages), None
        has_listeners = self.words or (self.visit and self.visit.leads)
        if has_listeners and may_stream and (streaming := fit_to_stream(fitted)):
            self.streamed = True
            if self.words:
                self.words.start_again(in_thinking=self.shared.habits.thinking.is_expected(label(self.model)))
            stream = self._with_tools(streaming).astream(messages, config, **options)
            return self._stream(stream, asyncio.get_running_loop())
        return self._with_tools(fitted).ainvoke(messages, config, **options)

    async def _stream(self, stream: Any, gate_loop: asyncio.AbstractEventLoop) -> AIMessage:
        """For a user's own client, this runs on the user's loop."""
        visit = self.visit
        async with aclosing(stream):
            async for chunk in stream:
                self._chunks.append(chunk)
                if self.words:
                    self.words.add(chunk.text)
                # A stream may open with an empty chunk before the prompt has been read.
                if visit and chunk.content:
                    gate_loop.call_soon_threadsafe(visit.reply_has_begun)
                    visit = None
        message = self.received
        assert message is not None  # LangChain raises an error for a stream with nothing in it.
        return message

    def _with_tools(self, chat: BaseChatModel) -> Runnable[Any, AIMessage]:
        return chat.bind_tools(**self.call.tools) if self.call.tools else chat

    def _may_stream(self, chat: BaseChatModel, fitted: BaseChatModel) -> bool:
        """A stream would pass the user's cache by, and they may have turned streams off for a reason."""
        turned_off = chat is self.model and chat.disable_streaming is True
        return self.may_stream and not (turned_off or is_cached(fitted) or Quirk.NO_STREAM in self.quirks)

    async def _chat(self) -> BaseChatModel:
        if not isinstance(self.model, str):
            return self.model
        if is_local(self.model):  # Its server may have died, and then starts again on another port.
            return await asyncio.to_thread(local_client, self.model)
        assert self.shared.client
        return self.shared.client
