"""What is asked and what is answered, whichever of OpenAI's two APIs carries it."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from langchain_core.messages import BaseMessage

from ..models.replies import ToolCall
from ..state.result import Usage
from .cutting import Bounds
from .refusal import Refusal

Json = dict[str, Any]
Finish = Literal["stop", "length", "tool_calls", "content_filter"]


@dataclass(frozen=True)
class Asked:
    strategy: str
    messages: list[BaseMessage]
    stream: bool
    settings: Json
    """Those that a caller may choose, other than the sampling."""
    sampling: Json
    schema: Json | None
    draft: str | None
    examples: list[Json] | None
    tools: Json | None
    """The keywords of LangChain's `bind_tools`, where the model may call the client's functions."""
    bounds: Bounds
    dispute_notice: bool | None
    """None leaves it to the operator."""


@dataclass(frozen=True)
class Answer:
    text: str
    finish: Finish
    usage: Usage
    outcome: Json
    """What Ripieno says beyond OpenAI's fields, such as the status."""
    tool_calls: tuple[ToolCall, ...] = ()
    notice: str = ""
    """The end of `text`, where that tells of doubts and remarks."""


class Presenter(Protocol):
    """Writes one reply in an API's shapes. A stream's parts are server-sent events."""

    def whole(self, answer: Answer) -> Json: ...

    def opening(self) -> str: ...

    def words(self, text: str) -> str: ...

    def closing(self, answer: Answer, unsent: str) -> str:
        """`unsent` is the end of the answer's text, which `words` was not given."""
        ...

    def failure(self, refusal: Refusal) -> str: ...
