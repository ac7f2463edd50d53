"""Reads a request to /v1/chat/completions."""

from typing import Annotated, Literal, Self

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from pydantic import BaseModel, Field, model_validator

from ..state.settings import Count
from .body import NamedSchema, NoLogprobs, RequestBody
from .chat_reply import ChatPresenter
from .content import MAX_MESSAGES, SPEAKERS, Content, add_call, content_of
from .exchange import Asked, Json
from .validators import UNSUPPORTED, one_of, refused, wrong

_USE_TOOLS = "Use tools and tool_calls, which replaced it"
_TEXT_ONLY = "Replies are text only. Leave it out"


class ChatMessage(BaseModel):
    role: str
    content: Content
    name: str | None = None

    def message(self) -> BaseMessage:
        return SPEAKERS[self.role](content=content_of(self.content), name=self.name)


class CalledFunction(BaseModel):
    name: str
    arguments: str = ""


class ChatToolCall(BaseModel):
    id: str
    function: CalledFunction


class AssistantTurn(ChatMessage):
    content: Content = []
    refusal: str | None = None
    tool_calls: list[ChatToolCall] | None = None
    function_call: Annotated[None, refused(_USE_TOOLS)] = None

    def message(self) -> BaseMessage:
        turn = AIMessage(content_of(self.content) or self.refusal or "", name=self.name)
        for call in self.tool_calls or ():
            add_call(turn, call.id, call.function.name, call.function.arguments)
        return turn


class ToolTurn(ChatMessage):
    tool_call_id: str

    def message(self) -> BaseMessage:
        return ToolMessage(content_of(self.content), tool_call_id=self.tool_call_id, name=self.name)


TURNS = {**dict.fromkeys(SPEAKERS, ChatMessage), "assistant": AssistantTurn, "tool": ToolTurn}


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ResponseFormat(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: NamedSchema | None = None

    @model_validator(mode="after")
    def has_its_schema(self) -> Self:
        if self.type == "json_schema" and self.json_schema is None:
            raise wrong("json_schema", "The type json_schema needs it")
        return self

    def wanted(self) -> Json | None:
        if self.type == "json_schema" and self.json_schema:
            return self.json_schema.described()
        return None if self.type == "text" else {"type": "object"}


class ChatRequest(RequestBody):
    messages: Annotated[
        list[Annotated[ChatMessage, one_of(TURNS, key="role")]], Field(min_length=1, max_length=MAX_MESSAGES)
    ]
    stream_options: StreamOptions | None = None
    reasoning_effort: str | None = None
    response_format: ResponseFormat | None = None
    max_tokens: Count | None = None
    max_completion_tokens: Count | None = None

    n: Annotated[None, refused("A request is one run with one budget. Send a request for each answer", 1)] = (
        None
    )
    logprobs: NoLogprobs = None
    audio: Annotated[None, refused(_TEXT_ONLY)] = None
    modalities: Annotated[None, refused(_TEXT_ONLY, ["text"])] = None
    functions: Annotated[None, refused(_USE_TOOLS)] = None
    function_call: Annotated[None, refused(_USE_TOOLS, "none", "auto")] = None
    web_search_options: Json | None = None

    @model_validator(mode="after")
    def wants_no_search(self) -> Self:
        if self.web_search_options is not None:  # Even an empty object asks for one.
            raise wrong("web_search_options", "The web is not searched. Leave it out", UNSUPPORTED)
        return self

    def asked(self) -> Asked:
        return self._asked(
            [turn.message() for turn in self.messages],
            schema=self.response_format and self.response_format.wanted(),
            tokens=self.max_completion_tokens or self.max_tokens,
            effort=self.reasoning_effort,
        )

    def presenter(self) -> ChatPresenter:
        return ChatPresenter(self.model, bool(self.stream_options and self.stream_options.include_usage))
