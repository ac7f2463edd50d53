"""A graph under a name, with what it needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from ..runtime.needs import NeedsOf
from ..state.settings import MAX_AGENTS, Settings
from ..state.state import Input, Output, State

Builder = StateGraph[State, Any, Input, Output]
Graph = CompiledStateGraph[State, Any, Input, Output]


@dataclass(frozen=True)
class Strategy:
    name: str
    builder: Callable[[type[Settings]], Builder]
    needs: NeedsOf

    def build(self, checkpointer: Checkpointer = None, *, schema: type[Settings] = Settings) -> Graph:
        """Compile the graph. A server passes a stricter `schema` to bound what its callers may set."""
        # Under `invoke` each branch holds a thread, and Python's default pool has as few as five.
        return (
            self.builder(schema).compile(checkpointer, name=self.name).with_config(max_concurrency=MAX_AGENTS)
        )
