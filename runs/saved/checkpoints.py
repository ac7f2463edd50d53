"""What a saved run's checkpoints hold.

A graph can't go on from another version's checkpoints, so each version works on a thread of its own.
"""

from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START

from ...graphs.strategies import with_checkpointer
from ...state.errors import InputError
from ...state.result import Result, Stop, add_usage, no_usage
from ...state.state import GRAPH_VERSION
from .store import SavedRun, Store


def thread_of(run: SavedRun, version: int = GRAPH_VERSION) -> RunnableConfig:
    return {"configurable": {"thread_id": run.id if version == run.version else f"{run.id}-{version}"}}


async def first_input(store: Store, run: SavedRun) -> dict[str, Any]:
    """The question and attachments that the run began with."""
    if run.version > GRAPH_VERSION:
        raise InputError(f"A newer Ripieno began run {run.id}. Upgrade to finish it.")
    inputs = [one async for one in store.saver.alist(thread_of(run, run.version), filter={"source": "input"})]
    if not inputs:
        raise InputError(f"Run {run.id} was stopped before its first step. Ask the question again.")
    return inputs[-1].checkpoint["channel_values"][START]


async def result_so_far(store: Store, run: SavedRun) -> Result:
    """The steps and usage are those of every version that worked on the run."""
    graph = with_checkpointer(run.strategy, store.saver)
    updates: list[dict[str, Any]] = []
    for version in range(run.version, GRAPH_VERSION):
        if last := await store.saver.aget_tuple(thread_of(run, version)):
            # Calls that ended beside a failed one. LangGraph would drop those whose node is gone.
            written = [{channel: value} for _, channel, value in last.pending_writes or ()]
            updates += [(await graph.aget_state(last.config)).values, *written]
    values = (await graph.aget_state(thread_of(run))).values
    usage, steps = no_usage(), []
    for update in (*updates, values):
        if isinstance(update.get("usage"), dict):
            usage = add_usage(usage, update["usage"])
        if isinstance(update.get("steps"), list):
            steps += update["steps"]
    return Result(
        answer=values.get("answer"),
        status=values.get("status", "unanswered"),
        stop=cast(Stop, values.get("stop")),  # None until the run ends.
        candidates=values.get("candidates", []),
        explanation=values.get("explanation", ""),
        data=values.get("data"),
        disputed_fields=values.get("disputed_fields", []),
        sources=values.get("sources", []),
        outputs=values.get("outputs", {}),
        usage=usage,
        steps=steps,
    )
