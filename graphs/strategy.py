"""A graph under a name, with what it needs."""

from collections.abc import Callable
from dataclasses import dataclass

from langgraph.types import Checkpointer

from ..runtime.needs import NeedsOf
from ..state.settings import Settings
from .compiling import Builder, Graph, compile_graph


@dataclass(frozen=True)
class Strategy:
    name: str
    builder: Callable[[type[Settings]], Builder]
    needs: NeedsOf

    def build(self, checkpointer: Checkpointer = None, *, schema: type[Settings] = Settings) -> Graph:
        """Compile the graph. A server passes a stricter `schema` to bound what its callers may set."""
        return compile_graph(self.builder(schema), self.name, checkpointer)
