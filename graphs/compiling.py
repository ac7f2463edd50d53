"""Compiles a graph so that its own limits hold however it is run, in place of LangChain's defaults."""

from collections.abc import Sequence
from typing import Any, cast

from langchain_core.runnables import RunnableConfig, get_config_list
from langchain_core.runnables.config import DEFAULT_RECURSION_LIMIT
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from ..background import refuse_to_block_the_loop
from ..state.settings import MAX_AGENTS
from ..state.state import Input, Output, State

Builder = StateGraph[State, Any, Input, Output]
Graph = CompiledStateGraph[State, Any, Input, Output]

LIMITS = RunnableConfig(
    recursion_limit=10_000,  # Rounds and budgets end a run long before.
    max_concurrency=MAX_AGENTS,  # Under `invoke` each branch holds a thread, and Python's pool may have five.
)


def compile_graph(builder: Builder, name: str, checkpointer: Checkpointer) -> Graph:
    graph = builder.compile(checkpointer, name=name)
    graph.__class__ = _KeepingItsLimits  # LangGraph has no way to name the class that it compiles to.
    return graph.with_config(LIMITS)


class _KeepingItsLimits(Graph):
    """`invoke` and its kin all go through `stream` or `astream`."""

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().stream(input, _without_default_limit(config), **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().astream(input, _without_default_limit(config), **options)

    def batch(self, inputs: list[Any], config: Any = None, **options: Any) -> Any:
        return super().batch(inputs, self._for_each(inputs, config), **options)

    def batch_as_completed(self, inputs: Sequence[Any], config: Any = None, **options: Any) -> Any:
        return super().batch_as_completed(inputs, self._for_each(inputs, config), **options)

    def _for_each(self, inputs: Sequence[Any], config: Any) -> list[RunnableConfig]:
        """LangChain sizes a batch's threads by the call's config, and never looks at the graph's."""
        refuse_to_block_the_loop()
        own = RunnableConfig(max_concurrency=(self.config or {}).get("max_concurrency"))
        return [own | one for one in get_config_list(config, len(inputs))]


def _without_default_limit(config: RunnableConfig | None) -> RunnableConfig | None:
    """A chain or a batch fills in LangChain's limit of 25 steps, which would cut a long run off."""
    if config is None or config.get("recursion_limit") != DEFAULT_RECURSION_LIMIT:
        return config
    return cast(RunnableConfig, {key: one for key, one in config.items() if key != "recursion_limit"})
