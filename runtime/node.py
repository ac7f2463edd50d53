"""Makes a LangGraph node from an async function of a `Run`, for `invoke` and `ainvoke` alike."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, cast

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph._internal._constants import CONFIG_KEY_READ_STATE
from langgraph._internal._runnable import RunnableCallable
from langgraph.errors import GraphBubbleUp
from langgraph.runtime import Runtime

from ..background import wait_for
from ..state.errors import ContextOverflowError, ServiceError
from ..state.settings import Settings
from ..state.state import Job, State
from .budget import LimitReached
from .run import Run, Update

Work = Callable[[Run], Awaitable[Update]]


class BranchServiceError(ServiceError, GraphBubbleUp):
    """LangGraph lets the other branches finish before it raises this, so their calls are not paid twice."""


class BranchOverflowError(ContextOverflowError, BranchServiceError):
    pass


def node(work: Work, schema: type[Settings], *, metered: bool = True) -> Runnable[Any, Update]:
    async def run_async(given: State | Job, config: RunnableConfig, runtime: Runtime[Any]) -> Update:
        # A branch receives only its job, and reads the rest as LangGraph's own ToolNode does.
        read_state = config.get("configurable", {}).get(CONFIG_KEY_READ_STATE)
        state, job = (read_state(), cast(Job, given)) if read_state else (cast(State, given), None)
        run = Run(state, _settings(runtime.context, schema), job, runtime.stream_writer)
        try:
            return await (_metered(work, run) if metered else work(run))
        except ServiceError as error:
            if job and job["among"] > 1:
                kind = BranchOverflowError if isinstance(error, ContextOverflowError) else BranchServiceError
                raise kind(str(error)) from error
            raise

    def run_sync(given: State | Job, config: RunnableConfig, runtime: Runtime[Any]) -> Update:
        return wait_for(run_async(given, config, runtime))

    return RunnableCallable(run_sync, run_async, trace=False)


async def _metered(work: Work, run: Run) -> Update:
    """Do the work within the run's limits, and add what it spent to its update."""
    started, before = time.monotonic(), run.state["seconds"]
    deadline = asyncio.timeout(run.settings.timeout and run.settings.timeout - before)
    update: Update = {"next": "finish"} if run.job is None else {}
    try:
        async with deadline:
            update = await work(run)
    except LimitReached as reached:
        run.limit = reached.limit
    except TimeoutError:
        if not deadline.expired():
            raise
        run.limit = "time"
        run.usage["calls"] += run.waiting
    update["seconds"] = before + time.monotonic() - started
    if run.usage["calls"]:
        update["usage"] = run.usage
    if run.limit:
        update["limits"] = [run.limit]
    return update


def _settings(context: object, schema: type[Settings]) -> Settings:
    if isinstance(context, schema):
        return context
    if context is None:
        return schema()
    # Inside a user's own graph the context is theirs: take what it names of our settings.
    named = context.get if isinstance(context, Mapping) else lambda name: getattr(context, name, None)
    return schema(**{name: named(name) for name in schema.model_fields if named(name) is not None})
