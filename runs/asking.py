"""Asks a question in this process, and knows what was spent even if the run fails."""

import json
from functools import reduce
from typing import Any, cast

from .. import api
from ..graphs.strategies import with_checkpointer
from ..runtime.ledger import ledger
from ..state.errors import ServiceError
from ..state.result import Result, add_usage, no_extras, no_usage
from ..state.settings import Settings
from .failures import SpentBeforeFailing
from .unfinished import Thread


async def ask_here(question: str, *, strategy: str, thread: Thread | None = None, **arguments: Any) -> Result:
    """With a `thread`, the run is checkpointed there, and goes on from where it stopped."""
    with ledger() as spent:
        try:
            if thread and thread.has_begun:
                return await _resume(thread, strategy, arguments)
            if thread:
                arguments |= {"checkpointer": thread.saver, "thread_id": thread.id}
            result = await api.aask(question, strategy=strategy, **arguments)
        except ServiceError as error:
            raise SpentBeforeFailing(str(error), reduce(add_usage, spent, no_usage())) from error
    if arguments.get("data_class") and result["answer"] is not None:
        result["data"] = json.loads(result["candidates"][0]["answer"])  # A log holds JSON, and no object.
    return result


async def _resume(thread: Thread, strategy: str, arguments: dict[str, Any]) -> Result:
    settings = {name: one for name, one in arguments.items() if name in Settings.model_fields}
    if isinstance(settings.get("check"), str):
        del settings["check"]  # As source, a check is an input, and the checkpoints hold those.
    output = await with_checkpointer(strategy, thread.saver).ainvoke(
        None, {"configurable": {"thread_id": thread.id}}, context=Settings(**settings)
    )
    output.pop("messages", None)
    return cast(Result, no_extras() | output)
