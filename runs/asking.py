"""Asks a question in this process, and knows what was spent even if the run fails."""

from typing import Any

from langgraph.checkpoint.memory import InMemorySaver

from .. import api
from ..graphs.strategies import compiled
from ..state.errors import ServiceError
from ..state.result import Result, no_usage
from .failures import SpentBeforeFailing


async def ask_here(question: str, *, strategy: str, **arguments: Any) -> Result:
    saver = InMemorySaver()
    try:
        return await api.aask(question, strategy=strategy, checkpointer=saver, thread_id="job", **arguments)
    except ServiceError as error:
        graph = compiled(strategy).copy({"checkpointer": saver})
        state = await graph.aget_state({"configurable": {"thread_id": "job"}})
        raise SpentBeforeFailing(str(error), state.values.get("usage") or no_usage()) from error
