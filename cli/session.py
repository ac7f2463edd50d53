"""Drives a saved run to its end, showing who is speaking."""

from typing import Any, cast

from ..api import preflight
from ..graphs.strategies import with_checkpointer
from ..runs.saved.checkpoints import first_input, result_so_far, thread_of
from ..runs.saved.store import SavedRun, Store, open_store
from ..state.errors import InputError
from ..state.settings import Settings
from ..state.state import Input
from .terminal import note
from .transcript import outcome


async def start(strategy: str, given: dict[str, Any], settings: dict[str, Any]) -> SavedRun:
    await preflight(strategy=strategy, **given, **settings)
    async with open_store() as store:
        return await _drive(store, await store.add(strategy, given["question"], settings), cast(Input, given))


async def carry_on(name: str | None, changes: dict[str, Any]) -> SavedRun:
    async with open_store() as store:
        run = await store.find(name)
        if run.result is not None:
            note(f"Run {run.id} had already finished.")
            return run
        run.settings |= changes
        given = await first_input(store, run)
        await preflight(strategy=run.strategy, **given, **run.settings)
        if await store.saver.aget_tuple(thread_of(run)):
            return await _drive(store, run, None)
        note(f"An older Ripieno began run {run.id}, so it starts again. Its transcript is kept.")
        return await _drive(store, run, cast(Input, given))


async def _drive(store: Store, run: SavedRun, given: Input | None) -> SavedRun:
    graph = with_checkpointer(run.strategy, store.saver)
    settings = Settings(**run.settings)
    with store.claim(run):
        await store.save(run)
        events = graph.astream(
            given, thread_of(run), context=settings, stream_mode=["custom", "updates"], durability="sync"
        )
        try:
            async for mode, event in events:
                _show(mode, cast(dict[str, Any], event))
        except BaseException:
            note(f"Stopped. Continue with: ripieno resume {run.id}", style="yellow")
            raise
        result = await result_so_far(store, run)
        # LangGraph ends a run in silence if its next node is not in the graph.
        if result["stop"] is None:
            raise InputError(f"Another version of Ripieno began run {run.id}. Finish it with that one.")
        run.result = result
        await store.save(run)
        return run


def _show(mode: str, event: dict[str, Any]) -> None:
    if mode == "custom":
        note(f"{event['round']:>2} {event['speaker']} …")
        return
    for update in event.values():
        steps = (update or {}).get("steps")
        for step in steps if isinstance(steps, list) else []:
            if said := outcome(step):
                note(f"{step['round']:>2} {step['speaker']} {said}", style="cyan")
