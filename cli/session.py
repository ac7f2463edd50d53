"""Drives a saved run to its end, showing who is speaking."""

from typing import Any, cast

from langchain_core.runnables import RunnableConfig

from ..api import preflight
from ..graphs.strategies import find_strategy, with_checkpointer
from ..nodes.begin import admit
from ..runs.saved.store import SavedRun, Store, open_store
from ..state.errors import InputError
from ..state.result import Result, Stop, no_usage
from ..state.settings import Settings
from ..state.state import Input
from .terminal import note
from .transcript import outcome


async def start(strategy: str, given: dict[str, Any], settings: dict[str, Any]) -> Result:
    await preflight(strategy=strategy, **given, **settings)
    async with open_store() as store:
        return await _drive(store, await store.add(strategy, given["question"], settings), cast(Input, given))


async def carry_on(name: str | None, changes: dict[str, Any]) -> Result:
    async with open_store() as store:
        run = await store.find(name)
        if run.result is not None:
            note(f"Run {run.id} had already finished.")
            return run.result
        if await store.saver.aget_tuple(_thread(run)) is None:
            raise InputError(f"Run {run.id} was stopped before its first step. Ask the question again.")
        run.settings |= changes
        if request := (await _values(store, run)).get("request"):
            await admit(find_strategy(run.strategy).needs, request, Settings(**run.settings))
        return await _drive(store, run, None)


async def result_so_far(store: Store, run: SavedRun) -> Result:
    values = await _values(store, run)
    return Result(
        answer=values.get("answer"),
        status=values.get("status", "unanswered"),
        stop=cast(Stop, values.get("stop")),  # None until the run ends.
        usage=values.get("usage") or no_usage(),
        steps=values.get("steps", []),
    )


async def _values(store: Store, run: SavedRun) -> dict[str, Any]:
    return (await with_checkpointer(run.strategy, store.saver).aget_state(_thread(run))).values


async def _drive(store: Store, run: SavedRun, given: Input | None) -> Result:
    graph = with_checkpointer(run.strategy, store.saver)
    settings = Settings(**run.settings)
    with store.claim(run):
        await store.save(run)
        events = graph.astream(
            given, _thread(run), context=settings, stream_mode=["custom", "updates"], durability="sync"
        )
        try:
            async for mode, event in events:
                _show(mode, cast(dict[str, Any], event))
        except BaseException:
            note(f"Stopped. Continue with: ripieno resume {run.id}", style="yellow")
            raise
        run.result = await result_so_far(store, run)
        await store.save(run)
        return run.result


def _show(mode: str, event: dict[str, Any]) -> None:
    if mode == "custom":
        note(f"{event['round']:>2} {event['speaker']} …")
        return
    for update in event.values():
        steps = (update or {}).get("steps")
        for step in steps if isinstance(steps, list) else []:
            if said := outcome(step):
                note(f"{step['round']:>2} {step['speaker']} {said}", style="cyan")


def _thread(run: SavedRun) -> RunnableConfig:
    return {"configurable": {"thread_id": run.id}}
