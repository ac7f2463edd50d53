"""Reads the functions that a client offers the model, and which of them it may call."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from .exchange import Json
from .fields import UNSUPPORTED, wrong

MAX_TOOLS = 512


class Function(BaseModel):
    name: Annotated[str, Field(min_length=1)]
    description: str | None = None
    parameters: Json | None = None
    strict: bool | None = None

    def as_tool(self) -> Json:
        # To OpenAI no parameters mean an empty list of them, which Claude's client needs spelt out.
        empty = {} if self.parameters else {"parameters": {"type": "object", "properties": {}}}
        return {"type": "function", "function": self.model_dump(exclude_none=True) | empty}


class Tool(BaseModel):
    function: Function

    @model_validator(mode="before")
    @classmethod
    def of_either_api(cls, tool: Any) -> Any:
        """Chat Completions puts a function under `function`, and Responses beside `type`."""
        if not isinstance(tool, dict):
            return tool
        if tool.get("type", "function") != "function":
            raise wrong("type", "Only tools of the type function can be offered", UNSUPPORTED)
        return tool if "function" in tool else {"function": Function.model_validate(tool)}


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
        offered = {tool.function.name for tool in self.tools or ()}
        if any(tool.function.name not in offered for tool in self.tool_choice.tools or ()):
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
            binding["tool_choice"] = functions[0].name if len(functions) == 1 else "any"
        if self.parallel_tool_calls is False:
            binding["parallel_tool_calls"] = False
        return binding

    def _callable(self) -> list[Function]:
        offered = [] if self.tool_choice.mode == "none" else [tool.function for tool in self.tools or ()]
        if self.tool_choice.tools is None:
            return offered
        chosen = {tool.function.name for tool in self.tool_choice.tools}
        return [function for function in offered if function.name in chosen]
