"""Makes a LangGraph node from an async function of a `Run`, for `invoke` and `ainvoke` alike."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any, cast

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph._internal._constants import CONFIG_KEY_READ_STATE
from langgraph._internal._runnable import RunnableCallable
from langgraph.errors import GraphBubbleUp
from langgraph.runtime import Runtime
from langgraph.types import Command

from ..background import wait_for
from ..state.errors import ContextOverflowError, InputError, ServiceError
from ..state.settings import Settings
from ..state.state import GRAPH_VERSION, Branch, State, Waiting
from .audience import Audience
from .budget import LimitReached
from .overflow import PutOff, RereadingRun
from .run import ALONE, Run, Update
from .shortcuts import Shortcuts, cut_short

Outcome = Update | Command[Any]
Work = Callable[[Run], Awaitable[Outcome]]

ON_ITS_OWN = "ripieno:on-its-own"
"""Tags a run that takes no settings from the config of a graph in whose node it was started."""


class BranchServiceError(ServiceError, GraphBubbleUp):
    """LangGraph lets the other branches finish before it raises this, so their calls are not paid twice."""


class BranchOverflowError(ContextOverflowError, BranchServiceError):
    pass


def as_node(
    work: Work,
    *,
    schema: type[Settings],
    then: str | Callable[[State], str] | None = None,
    at_limit: str | None = None,
    shortcuts: Shortcuts | None = None,
    first: bool = False,
    reads: bool = False,
) -> Runnable[Any, Outcome]:
    """`at_limit` is where a node that chooses its own way goes if a limit refuses its call.

    `then` is where any other node goes. It takes the place of an edge, which can't take `shortcuts`.
    While a node waits for the files to be read again, only those with `reads` do anything.
    """

    async def run_async(
        given: State | Branch, config: RunnableConfig, runtime: Runtime[Any], is_sync: bool = False
    ) -> Outcome:
        # A branch receives only its seat, and reads the rest as LangGraph's own ToolNode does.
        read_state = config.get("configurable", {}).get(CONFIG_KEY_READ_STATE)
        state, branch = (read_state(), cast(Branch, given)) if read_state else (cast(State, given), ALONE)
        configurable = {} if ON_ITS_OWN in config.get("tags", ()) else config.get("configurable", {})
        settings = _settings(runtime.context, configurable, schema)
        audience = Audience(config, settings.on_words)
        run = RereadingRun(
            state, settings, branch, runtime.stream_writer, audience, is_sync=is_sync, is_reading=reads
        )
        if first:
            return await leading_on(run, await work(run))
        if state.get("version") != GRAPH_VERSION:
            raise InputError("Another version of Ripieno began this run. Ask its question again.")
        if state["waiting"] and not reads:
            return {"passed_over": True}  # The waiting node will lead here again.
        name, seat = config.get("metadata", {})["langgraph_node"], branch["seat"] if read_state else None
        try:
            outcome = await _metered(work, run, at_limit, [] if reads else [Waiting(node=name, seat=seat)])
        except ServiceError as error:
            if branch["branches"] > 1:
                kind = BranchOverflowError if isinstance(error, ContextOverflowError) else BranchServiceError
                raise kind(str(error)) from error
            raise
        return await leading_on(run, outcome)

    async def leading_on(run: Run, outcome: Outcome) -> Outcome:
        if then and not isinstance(outcome, Command):
            outcome = Command(update=outcome, goto=then if isinstance(then, str) else then(run.state))
        return await cut_short(run, outcome, shortcuts or {}) if isinstance(outcome, Command) else outcome

    def run_sync(given: State | Branch, config: RunnableConfig, runtime: Runtime[Any]) -> Outcome:
        return wait_for(run_async(given, config, runtime, is_sync=True))

    return RunnableCallable(run_sync, run_async, trace=False)


async def _metered(work: Work, run: Run, at_limit: str | None, waiting: list[Waiting]) -> Outcome:
    """Do the work, and add what it spent to its update."""
    try:
        outcome = await work(run)
    except LimitReached as reached:
        run.limit = reached.limit
        outcome = Command(goto=at_limit) if at_limit else {}
    except PutOff as put_off:
        outcome = Command(update={"overflows": [put_off.file_tokens], "waiting": waiting}, goto="gather")
    spent: Update = {"seconds": run.seconds}
    if run.usage["calls"]:
        spent["usage"] = run.usage
    if run.limit:
        spent["limits"] = [run.limit]
    if run.blind:
        spent["blind"] = [run.blind]
    if isinstance(outcome, Command):
        return replace(outcome, update=(outcome.update or {}) | spent)
    return outcome | spent


def _settings(context: object, configurable: Mapping[str, Any], schema: type[Settings]) -> Settings:
    own = context if isinstance(context, schema) else schema(**_named_in(context, schema))
    if not (configured := _named_in(configurable, schema)):
        return own
    chosen = _named_in(own, schema)
    both = schema(**chosen | configured)
    if differing := [name for name in chosen if chosen[name] != getattr(both, name)]:
        raise InputError(
            f"The context and config['configurable'] differ on {differing[0]}. Give it only once."
        )
    return both


def _named_in(source: object, schema: type[Settings]) -> dict[str, Any]:
    """Inside a user's own graph the context and the config are theirs, and hold other things too."""
    if isinstance(source, Settings):
        return {name: getattr(source, name) for name in source.model_fields_set}
    if isinstance(source, Mapping):
        return {
            name: source[name] for name in schema.model_fields.keys() & source if source[name] is not None
        }
    return {name: one for name in schema.model_fields if (one := getattr(source, name, None)) is not None}
