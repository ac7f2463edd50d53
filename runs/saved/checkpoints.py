"""What a saved run's checkpoints hold.

A graph can't go on from another version's checkpoints, so each version works on a thread of its own.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import reduce
from typing import Any, cast

import aiosqlite
from langchain_core.runnables import RunnableConfig
from langgraph._internal._constants import NULL_TASK_ID
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START

from ...graphs.compiling import Graph
from ...graphs.strategies import with_checkpointer
from ...runtime.ledger import ledger
from ...state.errors import InputError, RipienoError
from ...state.result import Result, Usage, add_usage, no_extras, no_usage, subtract_usage, total_tokens
from ...state.state import GRAPH_VERSION
from ..upgrades.checks import upgraded_check
from .attachments import Attachments
from .database import FILE_NAME, PATIENCE
from .serializer import AttachmentSerializer
from .store import SavedRun, Store


class Checkpoints:
    def __init__(self, run: SavedRun, saver: AsyncSqliteSaver) -> None:
        self.run = run
        self.saver = saver

    def graph(self) -> Graph:
        return with_checkpointer(self.run.strategy, self.saver)

    def thread(self, version: int = GRAPH_VERSION) -> RunnableConfig:
        name = self.run.id if version == self.run.version else f"{self.run.id}-{version}"
        return {"configurable": {"thread_id": name}}

    async def can_go_on(self) -> bool:
        """Whether this version of the graphs has worked on the run."""
        return await self.saver.aget_tuple(self.thread()) is not None

    async def first_input(self) -> dict[str, Any]:
        """The question and attachments that the run began with."""
        run = self.run
        if run.version > GRAPH_VERSION:
            raise InputError(f"A newer Ripieno began run {run.id}. Upgrade to continue it.")
        inputs = [one async for one in self.saver.alist(self.thread(run.version), filter={"source": "input"})]
        if not inputs:
            raise InputError(f"Run {run.id} was stopped before its first step. Ask the question again.")
        given = inputs[-1].checkpoint["channel_values"][START]
        return given | {"check": upgraded_check(given["check"])} if given.get("check") else given

    @asynccontextmanager
    async def counting_failed_calls(self) -> AsyncIterator[None]:
        """A node that raises saves nothing, so what it was billed is added to the run's usage here."""
        before = await self._usage()
        with ledger() as bills:
            try:
                yield
            except (RipienoError, asyncio.CancelledError):
                lost = subtract_usage(reduce(add_usage, bills, before), await self._usage())
                if total_tokens(lost) > 0 and (last := await self.saver.aget_tuple(self.thread())):
                    lost["calls"] = max(lost["calls"], 0)
                    # A write of no task is part of the state at once, and leaves the nodes to be resumed.
                    earlier = [write[1:] for write in last.pending_writes or () if write[0] == NULL_TASK_ID]
                    await self.saver.aput_writes(last.config, [*earlier, ("usage", lost)], NULL_TASK_ID)
                raise

    async def _usage(self) -> Usage:
        return (await self.graph().aget_state(self.thread())).values.get("usage") or no_usage()

    async def result_so_far(self) -> Result:
        """The steps and usage are those of every version that worked on the run."""
        graph = self.graph()
        updates: list[dict[str, Any]] = []
        for version in range(self.run.version, GRAPH_VERSION):
            if last := await self.saver.aget_tuple(self.thread(version)):
                # Calls that ended beside a failed one. LangGraph would drop those whose node is gone.
                written = [{channel: value} for _, channel, value in last.pending_writes or ()]
                updates += [(await graph.aget_state(last.config)).values, *written]
        values = (await graph.aget_state(self.thread())).values
        usages, steps = [], []
        for update in (*updates, values):
            if isinstance(update.get("usage"), dict):
                usages.append(update["usage"])
            if isinstance(update.get("steps"), list):
                steps += update["steps"]
        # An unfinished run lacks these, and its stop is None.
        result = {"answer": None, "status": "unanswered", "confidence": None, "doubts": [], "remarks": []}
        result |= {"stop": None, "candidates": [], "explanation": "", **no_extras()}
        result |= {name: values[name] for name in result.keys() & values.keys()}
        return cast(Result, result | {"usage": reduce(add_usage, usages or [no_usage()]), "steps": steps})


@asynccontextmanager
async def open_checkpoints(store: Store, run: SavedRun) -> AsyncIterator[Checkpoints]:
    serializer = AttachmentSerializer(Attachments(store.folder), run.id)
    async with aiosqlite.connect(store.folder / FILE_NAME, timeout=PATIENCE) as connection:
        yield Checkpoints(run, AsyncSqliteSaver(connection, serde=serializer))
