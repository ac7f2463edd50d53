"""A user's own experts: other models, LangChain tools and functions."""

import inspect
import json
from collections.abc import Mapping
from typing import Any, TypeGuard

from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp

from ..background import call_user_function
from ..state.environment import redact
from ..state.errors import InputError, ServiceError
from ..state.settings import Model

PYTHON = "Expert Python"


def title(name: str) -> str:
    """The name as the conductor writes it."""
    return name if name.lower().startswith("expert ") else f"Expert {name}"


def find_expert(experts: Mapping[str, Any], name: str) -> Any | None:
    return next((expert for own, expert in experts.items() if _key(own) == _key(name)), None)


def is_python(name: str) -> bool:
    return _key(name).rstrip("0123456789 ") == _key(PYTHON)


def is_model(expert: object) -> TypeGuard[Model]:
    return isinstance(expert, str | BaseChatModel)


def require_experts(experts: Mapping[str, Any]) -> None:
    for name, expert in experts.items():
        if not (is_model(expert) or isinstance(expert, BaseTool) or callable(expert)):
            raise InputError(f"The expert {name!r} must be a model, a LangChain tool or a function.")
        if is_python(name) and not is_model(expert):
            raise InputError(f"{PYTHON} is built in: it can be given a model. Give yours another name.")


def describe(expert: object) -> str:
    """What the conductor is told of an expert."""
    if is_model(expert):
        return "another language model"
    if not isinstance(expert, BaseTool):
        return " ".join((inspect.getdoc(expert) or "a function that receives your instruction").split())
    if _takes_text(expert):
        return expert.description
    return f"{expert.description} Its instruction is a JSON object of: {json.dumps(expert.args)}"


async def consult(expert: Any, instruction: str) -> str:
    """A tool's or function's reply. Its complaint about the instruction goes back to the conductor."""
    try:
        if isinstance(expert, BaseTool):
            arguments = instruction if _takes_text(expert) else json.loads(instruction)
            return str(await call_user_function(expert.ainvoke, arguments))
        return str(await call_user_function(expert, instruction))
    except (ServiceError, GraphBubbleUp):
        raise
    except Exception as error:
        return redact(f"This expert failed. {type(error).__name__}: {error}")


def _takes_text(tool: BaseTool) -> bool:
    return len(tool.args) <= 1 and all(kind.get("type", "string") == "string" for kind in tool.args.values())


def _key(name: str) -> str:
    return " ".join(title(name).replace("_", " ").replace("-", " ").casefold().split())
