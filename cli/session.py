"""Drives a saved run to its end, showing who is speaking."""

from typing import Any, cast

from ..api import preflight
from ..runs.saved.checkpoints import Checkpoints, open_checkpoints
from ..runs.saved.claims import Claims
from ..runs.saved.store import SavedRun, Store, open_store
from ..state.errors import InputError
from ..state.result import Result
from ..state.settings import Settings
from ..state.state import GRAPH_VERSION, Input
from ..tools.mcp.config import with_mcp
from .answer_printer import AnswerPrinter
from .terminal import note
from .transcript import outcome


def with_flags(saved: dict[str, Any], flags: dict[str, Any]) -> dict[str, Any]:
    """Tools were allowed for the servers of one file, and not for another's tools of the same names."""
    other_servers = "mcp" in flags and flags["mcp"] != saved.get("mcp")
    return {name: one for name, one in saved.items() if not (other_servers and name == "allow_tools")} | flags


async def start(
    strategy: str,
    given: dict[str, Any],
    settings: dict[str, Any],
    follows: list[str],
    words: AnswerPrinter | None,
) -> SavedRun:
    await preflight(strategy=strategy, **given, **settings)
    run = SavedRun(strategy, given["question"], settings, GRAPH_VERSION, follows)
    with open_store() as store, Claims(store.folder).on_run(run.id):
        store.add(run)
        async with open_checkpoints(store, run) as checkpoints:
            run.result = await _drive(checkpoints, given, words)
        store.save(run)
    return run


async def carry_on(name: str | None, changes: dict[str, Any], words: AnswerPrinter | None) -> SavedRun:
    with open_store() as store:
        run = store.find(name)
        if run.result is None:
            with Claims(store.folder).on_run(run.id):
                run = store.settled(run.id)
                if run.result is None:
                    run.settings = with_flags(run.settings, changes)
                    return await _finish(store, run, words, may_act_again="allow_tools" in changes)
    note(f"Run {run.id} had already finished.")
    return run


async def _finish(
    store: Store, run: SavedRun, words: AnswerPrinter | None, *, may_act_again: bool
) -> SavedRun:
    async with open_checkpoints(store, run) as checkpoints:
        given, can_go_on = await checkpoints.first_input(), await checkpoints.can_go_on()
        if not can_go_on and run.settings.get("allow_tools") and not may_act_again:
            raise InputError(
                f"An older Ripieno began run {run.id}, so it must start again, and could repeat what its "
                f"tools have already done. `ripieno show {run.id}` has the calls that it asked for. To let "
                "them be repeated, give --allow-tool again. Otherwise, ask a new question for what is left."
            )
        await preflight(strategy=run.strategy, **given, **run.settings)
        store.save(run)
        if can_go_on:
            given = None
        else:
            note(f"An older Ripieno began run {run.id}, so it starts again. Its transcript is kept.")
        run.result = await _drive(checkpoints, given, words)
    store.save(run)
    return run


async def _drive(
    checkpoints: Checkpoints, given: dict[str, Any] | None, words: AnswerPrinter | None
) -> Result:
    run = checkpoints.run
    events = checkpoints.graph().astream(
        cast(Input | None, given),
        checkpoints.thread(),
        context=Settings(**with_mcp(run.settings), on_words=words and words.listener()),
        stream_mode=["custom", "updates"],
        durability="sync",
    )
    try:
        async with checkpoints.counting_failed_calls():
            async for mode, event in events:
                if not (words and words.is_writing):  # Progress would break into them.
                    _show(mode, cast(dict[str, Any], event), is_answer_out=bool(words and words.has_begun))
                elif mode == "updates" and "write" in event:
                    words.end()  # The text is whole, but it may yet be examined.
    except BaseException:
        if words:
            words.end()
        note(f"Stopped. Continue with: ripieno resume {run.id}", style="yellow")
        raise
    if words:
        words.end()
    result = await checkpoints.result_so_far()
    # LangGraph ends a run in silence if its next node is not in the graph.
    if result["stop"] is None:
        raise InputError(f"Another version of Ripieno began run {run.id}. Finish it with that one.")
    return result


def _show(mode: str, event: dict[str, Any], *, is_answer_out: bool) -> None:
    if mode == "custom":
        note(f"{event['round']:>2} {event['speaker']} …")
        return
    for update in event.values():
        steps = (update or {}).get("steps")
        for step in steps if isinstance(steps, list) else []:
            if (said := outcome(step)) and not (is_answer_out and step["kind"] == "verdict"):
                note(f"{step['round']:>2} {step['speaker']} {said}", style="cyan")
