"""Reads a request to /v1/responses."""

from typing import Annotated, Any, Literal, Self

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage
from pydantic import BaseModel, BeforeValidator, Field, model_validator

from ..methods.context import paragraphs
from ..state.settings import Count
from .body import NamedSchema, RequestBody, Verbosity
from .content import MAX_MESSAGES, SPEAKERS, Content, add_call, content_of
from .exchange import Asked, Json
from .functions import MAX_TOOLS, Function, Name, Tool, flat_name
from .responses_reply import ResponsesPresenter
from .validators import NOTHING_IS_STORED, UNSUPPORTED, one_of, refused, wrong

NotStored = Annotated[None, refused(NOTHING_IS_STORED)]


class Item(BaseModel):
    """On its own, it is a model's earlier thinking, which no later call needs."""

    def add_to(self, messages: list[BaseMessage]) -> None:
        pass


class MessageItem(Item):
    role: Literal["system", "developer", "user", "assistant"]
    content: Content

    def add_to(self, messages: list[BaseMessage]) -> None:
        messages.append(SPEAKERS[self.role](content=content_of(self.content)))


class FunctionCallItem(Item):
    call_id: str
    name: str
    namespace: str | None = None
    arguments: str = ""

    def add_to(self, messages: list[BaseMessage]) -> None:
        """A turn's words and its calls are separate items here, and one message to a provider."""
        turn = messages.pop() if messages and messages[-1].type == "ai" else AIMessage("")
        assert isinstance(turn, AIMessage)
        add_call(turn, self.call_id, flat_name(self.namespace, self.name), self.arguments)
        messages.append(turn)


class CallOutput(Item):
    call_id: str
    output: Content

    def add_to(self, messages: list[BaseMessage]) -> None:
        messages.append(ToolMessage(content_of(self.output), tool_call_id=self.call_id))


class Reference(Item):
    id: NotStored


ITEMS = {
    "message": MessageItem,
    "function_call": FunctionCallItem,
    "function_call_output": CallOutput,
    "reasoning": Item,
    "item_reference": Reference,
}


class Namespace(BaseModel):
    name: Name
    description: str | None = None
    tools: Annotated[list[Tool], Field(max_length=MAX_TOOLS)]

    def functions(self) -> list[Function]:
        """The first one carries the namespace's own description, so that it is paid for once."""
        functions = [tool.function.model_copy(update={"namespace": self.name}) for tool in self.tools]
        if functions and self.description:
            about = f"On all the tools of {self.name}: {self.description}"
            functions[0].description = paragraphs(functions[0].description or "", about)
        return functions


class WebSearch(BaseModel):
    """Codex always offers this. Beside functions it obliges the model to nothing, and is passed over."""

    def functions(self) -> list[Function]:
        return []


TOOLS = {"function": Tool, "namespace": Namespace, "web_search": WebSearch, "web_search_preview": WebSearch}


class Format(NamedSchema):
    type: Literal["text", "json_object", "json_schema"] = "text"


class TextOptions(BaseModel):
    format: Format | None = None
    verbosity: Verbosity | None = None


def _as_items(given: Any) -> Any:
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


class ResponsesRequest(RequestBody):
    previous_response_id: NotStored = None
    conversation: NotStored = None
    prompt: NotStored = None
    background: Annotated[None, refused("Nothing is stored here, so wait for the reply or stream it")] = None

    input: Annotated[
        list[Annotated[Item, one_of(ITEMS, default="message")]],
        Field(min_length=1, max_length=MAX_MESSAGES),
        BeforeValidator(_as_items),
    ]
    tools: (  # pyright: ignore[reportIncompatibleVariableOverride]
        Annotated[list[Annotated[Any, one_of(TOOLS, default="function")]], Field(max_length=MAX_TOOLS)] | None
    ) = None
    instructions: str | None = None
    text: TextOptions | None = None
    max_output_tokens: Count | None = None
    include: list[str] | None = None
    metadata: Json | None = None

    @model_validator(mode="after")
    def wants_no_logprobs(self) -> Self:
        if "message.output_text.logprobs" in (self.include or ()):
            raise wrong("include", "An answer has no log probabilities. Leave them out", UNSUPPORTED)
        return self

    @model_validator(mode="after")
    def does_not_rest_on_a_search(self) -> Self:
        """With no other tool, a search is what the caller is after."""
        if any(isinstance(tool, WebSearch) for tool in self.tools or ()) and not self._offered():
            raise wrong("tools", "There is no web search here. Offer one as a function", UNSUPPORTED)
        return self

    def asked(self) -> Asked:
        messages: list[BaseMessage] = [SystemMessage(self.instructions)] if self.instructions else []
        for item in self.input:
            item.add_to(messages)
        text = self.text or TextOptions()
        schema = text.format.described() if text.format and text.format.type != "text" else None
        return self._asked(messages, schema=schema, tokens=self.max_output_tokens, verbosity=text.verbosity)

    def presenter(self) -> ResponsesPresenter:
        repeated = {"model", "instructions", "temperature", "top_p", "max_output_tokens", "metadata", "text"}
        tools = [_repeated(tool) for tool in self.tools or () if not isinstance(tool, WebSearch)]
        return ResponsesPresenter(
            self.model_dump(mode="json", include=repeated, by_alias=True, exclude_unset=True)
            | {"tools": tools, "tool_choice": self.tool_choice.mode}
            | {"parallel_tool_calls": self.parallel_tool_calls is not False},
            {function.flat_name: function for function in self._offered() if function.namespace},
        )


def _repeated(tool: Tool | Namespace) -> Json:
    if isinstance(tool, Tool):
        return {"type": "function", **tool.function.model_dump(mode="json", exclude={"namespace"})}
    about = {"name": tool.name, "description": tool.description or ""}
    return {"type": "namespace", **about, "tools": [_repeated(one) for one in tool.tools]}
