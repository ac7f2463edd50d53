"""Who hears an answer as it is given: the setting `on_words`, and LangGraph's `messages` stream."""

from collections.abc import Callable
from functools import cached_property
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.ai import UsageMetadata
from langchain_core.runnables import RunnableConfig
from langgraph.constants import TAG_NOSTREAM
from langgraph.graph.message import push_message
from langgraph.pregel._messages import StreamMessagesHandler, StreamMessagesHandlerV2, graph_namespace

from ..state.result import Usage, total_tokens


class Audience:
    def __init__(self, config: RunnableConfig, on_words: Callable[[str], Any] | None) -> None:
        self._config, self._on_words = config, on_words
        self.heard_as: str | None = None
        """The id of the message, once its first words have gone out."""

    @property
    def takes_words(self) -> bool:
        return self._on_words is not None or self._takes_chunks

    def hear(self, words: str) -> None:
        self.heard_as = self.heard_as or str(uuid4())
        if self._takes_chunks:
            push_message(AIMessageChunk(content=words, id=self.heard_as), state_key=None)
        if self._on_words:
            self._on_words(words)

    def conclude(
        self, text: str, metadata: dict[str, Any], usage: Usage, streamed_as: str | None
    ) -> AIMessage:
        """Gives the answer as a message, of which the stream is sent what it has not heard."""
        about: dict[str, Any] = {
            "response_metadata": metadata | {"usage": usage},
            "usage_metadata": _as_langchain_counts(usage),
        }
        message = AIMessage(text, id=streamed_as or str(uuid4()), **about)
        if streamed_as and self._takes_chunks:
            last = AIMessageChunk(content="", id=streamed_as, chunk_position="last", **about)
            push_message(last, state_key=None)
        elif self._streams:
            push_message(message, state_key=None)
        return message

    @cached_property
    def _streams(self) -> list[StreamMessagesHandler]:
        """A parent graph's stream hears its subgraphs only if it asked to."""
        if TAG_NOSTREAM in self._config.get("tags", ()):
            return []
        handlers = getattr(self._config.get("callbacks"), "handlers", ())
        streams = [one for one in handlers if isinstance(one, StreamMessagesHandler)]
        place = graph_namespace(self._config.get("metadata", {})) if streams else ()
        return [one for one in streams if one.subgraphs or place in ((), one.parent_ns)]

    @cached_property
    def _takes_chunks(self) -> bool:
        # LangGraph's event protocol drops chunks, and would then take the whole message for a repeat.
        return bool(self._streams) and not any(
            isinstance(one, StreamMessagesHandlerV2) for one in self._streams
        )


def _as_langchain_counts(usage: Usage) -> UsageMetadata:
    """A thread that an older release began has no details."""
    return UsageMetadata(
        input_tokens=usage["input_tokens"],
        output_tokens=usage["output_tokens"],
        total_tokens=total_tokens(usage),
        input_token_details={
            "cache_read": usage.get("cached_tokens", 0),
            "cache_creation": usage.get("cache_write_tokens", 0),
        },
        output_token_details={"reasoning": usage.get("reasoning_tokens", 0)},
    )
