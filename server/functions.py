"""Reads the functions that a client offers the model, and which of them it may call."""

from hashlib import sha256
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from .exchange import Json
from .validators import UNSUPPORTED, wrong

MAX_TOOLS = 512
LONGEST_NAME = 64
"""OpenAI's limit on a function's name."""

Name = Annotated[str, Field(min_length=1)]


def flat_name(namespace: str | None, name: str) -> str:
    """The name by which the model knows a function. Few providers have namespaces."""
    if not namespace:
        return name
    joined = f"{namespace.removesuffix('__')}__{name}"
    if len(joined) <= LONGEST_NAME:
        return joined
    digest = sha256(joined.encode()).hexdigest()[:8]
    return f"_{digest}_{joined[len(digest) + 2 - LONGEST_NAME :]}"


class Function(BaseModel):
    name: Name
    namespace: str | None = None
    description: str | None = None
    parameters: Json | None = None
    strict: bool | None = None

    @property
    def flat_name(self) -> str:
        return flat_name(self.namespace, self.name)

    def as_tool(self) -> Json:
        # To OpenAI no parameters mean an empty list of them, which Claude's client needs spelt out.
        empty = {} if self.parameters else {"parameters": {"type": "object", "properties": {}}}
        given = self.model_dump(exclude_none=True, exclude={"namespace"})
        return {"type": "function", "function": given | empty | {"name": self.flat_name}}


class Tool(BaseModel):
    function: Function

    @model_validator(mode="before")
    @classmethod
    def of_either_api(cls, tool: Any) -> Any:
        """Chat Completions puts a function under `function`, and Responses beside `type`."""
        if not isinstance(tool, dict):
            return tool
        if tool.get("type", "function") != "function":
            raise wrong("type", "Only functions can be offered", UNSUPPORTED)
        return tool if "function" in tool else {"function": Function.model_validate(tool)}

    def functions(self) -> list[Function]:
        return [self.function]


class ToolChoice(BaseModel):
    mode: Literal["auto", "none", "required"] = "auto"
    tools: list[Tool] | None = None
    """Those that may be called. None means any."""


def _as_choice(given: Any) -> Any:
    if not isinstance(given, dict):
        if given not in (None, "auto", "none", "required"):
            raise ValueError("use auto, none, required, or an object that names a function")
        return {"mode": given or "auto"}
    if given.get("type") == "allowed_tools":
        return given.get("allowed_tools", given)
    return {"mode": "required", "tools": [Tool.model_validate(given)]}


class OffersTools(BaseModel):
    tools: Annotated[list[Tool], Field(max_length=MAX_TOOLS)] | None = None
    tool_choice: Annotated[ToolChoice, BeforeValidator(_as_choice)] = ToolChoice()
    parallel_tool_calls: bool | None = None

    @model_validator(mode="after")
    def chooses_what_is_offered(self) -> Self:
        offered = {function.flat_name for function in self._offered()}
        if len(self._offered()) > MAX_TOOLS:
            raise wrong("tools", f"Offer at most {MAX_TOOLS} functions")
        if len(offered) < len({(function.namespace, function.name) for function in self._offered()}):
            raise wrong("tools", "A function has the name of a namespace and its function, joined by __")
        if any(tool.function.flat_name not in offered for tool in self.tool_choice.tools or ()):
            raise wrong("tool_choice", "It names a function that is not among the tools")
        if self.tool_choice.mode == "required" and not self._callable():
            raise wrong("tool_choice", "It requires a call, but there are no tools")
        return self

    def binding(self) -> Json | None:
        """The keywords of LangChain's `bind_tools`, or None if nothing may be called."""
        functions = self._callable()
        if not functions:
            return None
        binding: Json = {"tools": [function.as_tool() for function in functions]}
        if self.tool_choice.mode == "required":
            # These are the spellings that LangChain takes for every provider.
            binding["tool_choice"] = functions[0].flat_name if len(functions) == 1 else "any"
        if self.parallel_tool_calls is False:
            binding["parallel_tool_calls"] = False
        return binding

    def _offered(self) -> list[Function]:
        return [function for tool in self.tools or () for function in tool.functions()]

    def _callable(self) -> list[Function]:
        offered = [] if self.tool_choice.mode == "none" else self._offered()
        if self.tool_choice.tools is None:
            return offered
        chosen = {tool.function.flat_name for tool in self.tool_choice.tools}
        return [function for function in offered if function.flat_name in chosen]
