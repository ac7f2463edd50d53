"""Reads a Chat Completions request. An option that can't be honoured is refused, never ignored."""

from bisect import bisect_right
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from ..models.tokens import text_tokens
from ..state.settings import Count
from .refusal import Refusal

MAX_MESSAGES = 2048

# Many clients always send these, at values that ask for nothing.
NEUTRAL: dict[str, list[Any]] = {
    "n": [1],
    "top_p": [1],
    "frequency_penalty": [0],
    "presence_penalty": [0],
    "logit_bias": [{}],
    "logprobs": [False],
    "store": [False],
    "tools": [[]],
    "tool_choice": ["none", "auto"],
    "parallel_tool_calls": [True, False],
    "modalities": [["text"]],
    "service_tier": ["auto", "default"],
}
LABELS = ("user", "metadata", "safety_identifier", "prompt_cache_key")
"""These have no bearing on an answer."""


class Text(BaseModel):
    type: Literal["text"]
    text: str


class Link(BaseModel):
    url: str


class Image(BaseModel):
    type: Literal["image_url"]
    image_url: Link


def _as_parts(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _as_list(stop: Any) -> Any:
    return [stop] if isinstance(stop, str) else stop


class Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant"]
    content: Annotated[list[Annotated[Text | Image, Field(discriminator="type")]], BeforeValidator(_as_parts)]
    tool_calls: Annotated[list[Any], Field(max_length=0)] | None = None
    function_call: None = None


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class NamedSchema(BaseModel):
    json_schema: dict[str, Any] = Field({"type": "object"}, alias="schema")
    description: str | None = None


class ResponseFormat(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: NamedSchema | None = None

    @model_validator(mode="after")
    def has_its_schema(self) -> Self:
        if self.type == "json_schema" and self.json_schema is None:
            raise ValueError("the type json_schema needs the field json_schema")
        return self

    def wanted(self) -> dict[str, Any] | None:
        if self.type != "json_schema" or self.json_schema is None:
            return None if self.type == "text" else {"type": "object"}
        about = {"description": self.json_schema.description} if self.json_schema.description else {}
        return about | self.json_schema.json_schema


class ChatRequest(BaseModel):
    model_config = ConfigDict(extra="allow")

    model: str
    messages: Annotated[list[Message], Field(min_length=1, max_length=MAX_MESSAGES)]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    temperature: float | None = None
    reasoning_effort: str | None = None
    response_format: ResponseFormat | None = None
    max_tokens: Count | None = None
    max_completion_tokens: Count | None = None
    stop: Annotated[Annotated[list[str], Field(max_length=4)] | None, BeforeValidator(_as_list)] = None

    @classmethod
    def read(cls, body: bytes) -> Self:
        try:
            request = cls.model_validate_json(body)
        except ValidationError as error:
            problem = error.errors()[0]
            param = ".".join(map(str, problem["loc"])) or None
            message = f"{param or 'The body'} is wrong. {problem['msg']:.300}."
            raise Refusal(400, "invalid_value", message, param=param) from None
        for name, value in (request.model_extra or {}).items():
            if value is not None and name not in LABELS and value not in NEUTRAL.get(name, []):
                message = f"Ripieno can't honour {name:.100}. Leave it out."
                raise Refusal(400, "unsupported_parameter", message, param=name[:100])
        return request

    def arguments(self) -> dict[str, Any]:
        """For `aask`. The images of all turns go with the question, which may be about any of them."""
        messages, images = [], []
        for message in self.messages:
            text = "\n".join(part.text for part in message.content if isinstance(part, Text))
            messages.append(("system" if message.role == "developer" else message.role, text))
            images += [part.image_url.url for part in message.content if isinstance(part, Image)]
        settings = self.model_dump(include={"temperature", "reasoning_effort"}, exclude_none=True)
        schema = self.response_format and self.response_format.wanted()
        return {"strategy": self.model, "messages": messages, "images": images, "schema": schema, **settings}

    def cut(self, answer: str) -> tuple[str, Literal["stop", "length"]]:
        """As much of the answer as was asked for, and why it ends there."""
        found = [answer.index(stop) for stop in self.stop or () if stop and stop in answer]
        answer = answer[: min(found, default=None)]
        limit = self.max_completion_tokens or self.max_tokens
        if limit is None or text_tokens(answer) <= limit:
            return answer, "stop"
        fits = bisect_right(range(len(answer)), limit, key=lambda length: text_tokens(answer[:length])) - 1
        return answer[:fits], "length"
