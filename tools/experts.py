"""A user's own experts: other models, LangChain tools and functions."""

import inspect
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeGuard, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.errors import GraphBubbleUp

from ..state.environment import redact
from ..state.errors import InputError, ServiceError
from ..state.settings import Model
from ..threads import call_user_function

PYTHON = "Expert Python"


def title(name: str) -> str:
    """The name as the conductor writes it."""
    return name if name.lower().startswith("expert ") else f"Expert {name}"


def name_key(name: str) -> str:
    """What is the same in all the ways of writing a name, as in get_stock, getStock and Get Stock."""
    return re.sub(r"[\s_\\`-]", "", title(name)[len("Expert ") :].casefold())


def find_expert(experts: Mapping[str, Any], name: str) -> Any | None:
    return next((expert for own, expert in experts.items() if name_key(own) == name_key(name)), None)


def is_python(name: str) -> bool:
    return name_key(name).rstrip("0123456789") == name_key(PYTHON)


def is_model(expert: object) -> TypeGuard[Model]:
    return isinstance(expert, str | BaseChatModel)


def require_experts(experts: Mapping[str, Any]) -> None:
    for name, expert in experts.items():
        if not (is_model(expert) or isinstance(expert, BaseTool) or callable(expert)):
            raise InputError(f"The expert {name!r} must be a model, a LangChain tool or a function.")
        if is_python(name) and not is_model(expert):
            raise InputError(f"{PYTHON} is built in: it can be given a model. Give yours another name.")
        if _needs_arguments(expert):
            raise InputError(
                f"The expert {name!r} must take one argument, the instruction. For several, make it a "
                "LangChain tool with @tool."
            )


def describe(expert: object) -> str:
    """What an expert is for."""
    if is_model(expert):
        return "another language model"
    if isinstance(expert, BaseTool):
        return expert.description
    return " ".join((inspect.getdoc(expert) or "a function that receives your instruction").split())


def schema_of(expert: object) -> str | None:
    """A LangChain tool's arguments, as a JSON Schema. None for whatever takes the instruction as it is."""
    if not isinstance(expert, BaseTool):
        return None
    schema = convert_to_openai_tool(expert)["function"].get("parameters", {})
    fields = list(schema.get("properties", {}).values())
    takes_text = len(fields) == 1 and fields[0].keys() <= {"type", "title", "description", "default"}
    if takes_text and fields[0].get("type", "string") == "string":
        return None
    return json.dumps(schema, ensure_ascii=False, default=str)


async def consult(expert: Any, given: str | dict[str, Any]) -> str:
    """A tool's or function's reply. Its complaint about what it was given goes back to the conductor."""
    try:
        if isinstance(expert, BaseTool):
            return str(await call_user_function(expert.ainvoke, _unwrapped(given, expert)))
        return str(await call_user_function(expert, given))
    except (ServiceError, GraphBubbleUp):
        raise
    except Exception as error:
        return redact(f"This expert failed. {type(error).__name__}: {error}")


def _unwrapped(given: str | dict[str, Any], tool: BaseTool) -> str | dict[str, Any]:
    """Beside tools that take JSON, a conductor may well write {"query": "…"} for one that takes a text."""
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        if (arguments := json.loads(cast(str, given))).keys() == tool.args.keys():
            return arguments
    return given


def _needs_arguments(expert: Any) -> bool:
    if not inspect.isfunction(expert):
        return False
    try:
        inspect.signature(expert, follow_wrapped=False).bind("an instruction")
    except TypeError:
        return True
    return False
