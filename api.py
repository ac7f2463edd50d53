"""Ask a question with any strategy, in one call."""

import asyncio
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from typing import Any, Unpack, cast
from uuid import uuid4

from langchain_core.messages import BaseMessage, MessageLikeRepresentation, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.constants import TAG_NOSTREAM
from pydantic import BaseModel

from .documents.files import take_in, with_origins
from .documents.paths import describe_left_out, read_bytes, read_paths
from .documents.saving import save_outputs
from .graphs.compiling import Graph
from .graphs.strategies import compiled, find_strategy, with_checkpointer
from .runtime.admission import admit
from .runtime.node import ON_ITS_OWN
from .runtime.shape import is_data_class
from .state.attachment import Attachment
from .state.errors import InputError
from .state.request import SharedPlan
from .state.result import Result, no_extras
from .state.settings import SettingKeywords, Settings
from .state.state import Input
from .tools.mcp.config import read_mcp, with_mcp

__all__ = ["aask", "ask", "preflight", "read_mcp", "save_outputs"]

AnyPath = str | PathLike[str]
Files = Mapping[str, str | bytes | PathLike[str] | Attachment] | Sequence[AnyPath] | AnyPath
"""Names with their contents, or the paths of files and folders."""


class Keywords(SettingKeywords, total=False):
    """The inputs besides the question, and where a conversation is kept."""

    preamble: str | None
    messages: Sequence[MessageLikeRepresentation] | None
    images: Sequence[str] | None
    files: Files | None
    check: str | Callable[..., Any] | None
    system: str | None
    schema: dict[str, Any] | type[BaseModel] | None
    choices: Sequence[str] | None
    draft: str | None
    examples: Sequence[Mapping[str, Any]] | None
    checkpointer: BaseCheckpointSaver[Any] | None
    thread_id: str | None


def ask(question: str | None = None, *, strategy: str = "auto", **keywords: Unpack[Keywords]) -> Result:
    """Answer a question.

    The keywords are the other inputs (`messages`, `images`, `files`, `check`, `system`, `schema`,
    `choices`, `draft`, `examples`, `preamble`), any settings, and a `checkpointer` with a `thread_id` to
    keep the conversation.
    """
    graph, given, config, settings = prepare(question, strategy, **keywords)
    return _completed(graph.invoke(given, config, context=settings), settings)


async def aask(
    question: str | None = None, *, strategy: str = "auto", **keywords: Unpack[Keywords]
) -> Result:
    """`ask`, for async code."""
    if files := keywords.get("files"):
        keywords["files"] = await asyncio.to_thread(_opened, files, keywords.get("checkpointer"))
    if keywords.get("mcp"):
        keywords = cast(Keywords, await asyncio.to_thread(with_mcp, keywords))
    graph, given, config, settings = prepare(question, strategy, **keywords)
    return _completed(await graph.ainvoke(given, config, context=settings), settings)


async def preflight(
    question: str | None = None, *, strategy: str = "auto", **keywords: Unpack[Keywords]
) -> int:
    """Raise the `InputError` that `aask` would, without calling a model. Gives the fewest calls needed."""
    _, given, _, settings = prepare(question, strategy, **keywords)
    return (await admit(find_strategy(strategy).needs, given, settings)).calls


def prepare(
    question: str | None,
    strategy: str,
    *,
    preamble: str | None = None,
    messages: Sequence[MessageLikeRepresentation] | None = None,
    images: Sequence[str] | None = None,
    files: Files | None = None,
    check: str | Callable[..., Any] | None = None,
    system: str | None = None,
    schema: Any = None,
    choices: Sequence[str] | None = None,
    draft: str | None = None,
    examples: Sequence[Mapping[str, Any]] | None = None,
    shared_plan: SharedPlan | None = None,
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    thread_id: str | None = None,
    **settings: Any,
) -> tuple[Graph, Input, RunnableConfig, Settings]:
    settings = with_mcp(settings)
    if callable(check):
        settings["check"], check = check, None
    if is_data_class(schema):
        settings["data_class"], schema = schema, None
    fields = {
        "question": question,
        "preamble": preamble,
        "messages": _conversation(messages) if messages else None,
        "images": images,
        "files": None if files is None else _opened(files, checkpointer),
        "check": check,
        "system": system,
        "schema": schema,
        "choices": choices,
        "draft": draft,
        "examples": examples,
        "shared_plan": shared_plan,
    }
    given = cast(Input, {name: value for name, value in fields.items() if value is not None})
    config = RunnableConfig(tags=[ON_ITS_OWN, TAG_NOSTREAM])
    if checkpointer is None:
        if thread_id is not None:
            raise InputError("A thread_id keeps a conversation only with a checkpointer. Give both.")
        return compiled(strategy), given, config, Settings(**settings)
    config["configurable"] = {"thread_id": thread_id or str(uuid4())}
    return with_checkpointer(strategy, checkpointer), given, config, Settings(**settings)


def _completed(output: Any, settings: Settings) -> Result:
    if "__interrupt__" in output:
        raise InputError(
            "A tool or a check called interrupt(), and `ask` can't wait for a person. Invoke a graph with a "
            "checkpointer, and resume it with Command(resume=…)."
        )
    output.pop("messages", None)
    result = cast(Result, output | {name: one for name, one in no_extras().items() if name not in output})
    if settings.data_class and result["answer"] is not None:
        # Not from `answer`, which for a draft may have a fence or words around the value.
        result["data"] = settings.data_class.model_validate_json(result["candidates"][0]["answer"])
    return result


def _opened(files: Files, checkpointer: object) -> dict[str, Any]:
    """Paths are opened here and never in a graph, whose input may come from a server's caller."""
    if isinstance(files, Mapping):
        return {name: read_bytes(one) if isinstance(one, PathLike) else one for name, one in files.items()}
    paths = list(files) if isinstance(files, Iterable) and not isinstance(files, str) else [files]
    if not all(isinstance(path, str | PathLike) for path in paths):
        raise InputError("files must be paths, or a dictionary from names to contents.")
    contents, left_out, origins = read_paths(paths)
    if left_out:
        warnings.warn(describe_left_out(left_out), stacklevel=4)
    # On a thread, a file's path tells whether it replaces an earlier one of its name.
    return contents if checkpointer is None else with_origins(take_in(contents), origins)


def _conversation(messages: Sequence[MessageLikeRepresentation]) -> list[BaseMessage]:
    with suppress(ValueError, LookupError, TypeError, NotImplementedError):
        if not isinstance(messages, str | Mapping):
            return convert_to_messages(messages)
    raise InputError('messages must be a list of items like {"role": "user", "content": "…"}.')
