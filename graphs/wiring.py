"""What all graphs have in common: their schemas, their first and last node, and their router."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer, Send

from ..nodes.begin import Needs, begin
from ..nodes.finish import finish
from ..runtime.node import Work, node
from ..runtime.run import Run
from ..state.result import Result
from ..state.settings import MAX_AGENTS, Settings
from ..state.state import Input, State

Graph = CompiledStateGraph[State, Any, Input, Result]


class Wiring:
    def __init__(self, schema: type[Settings]) -> None:
        self.schema = schema
        self.builder = StateGraph(State, context_schema=schema, input_schema=Input, output_schema=Result)

    def node(self, name: str, work: Work, *, then: str | None = None, joins: bool = False) -> None:
        """Add a node. One that `joins` waits for every branch, however long."""
        self.builder.add_node(name, node(work, self.schema), defer=joins)
        if then:
            self.builder.add_edge(name, then)

    def route(self, source: str, *targets: str, instead: Mapping[str, str] | None = None) -> None:
        """After `source`, go where it chose, or to the node that stands `instead` of that one."""

        def router(state: State) -> str | list[Send]:
            chosen = state["next"]
            return chosen if isinstance(chosen, str) else [Send(job["node"], job) for job in chosen]

        paths = {name: name for name in targets} | dict(instead or {})
        self.builder.add_conditional_edges(source, router, cast(dict[Hashable, str], paths))


@dataclass(frozen=True)
class Strategy:
    name: str
    wire: Callable[[Wiring], None]
    first: str
    needs: Callable[[Run], Needs]

    def build(self, checkpointer: Checkpointer = None, *, schema: type[Settings] = Settings) -> Graph:
        """Compile the graph. A server passes a stricter `schema` to bound what its callers may set."""
        wiring = Wiring(schema)
        builder = wiring.builder
        builder.add_node("begin", node(partial(begin, self.needs), schema, metered=False))
        self.wire(wiring)
        builder.add_node("finish", node(finish, schema, metered=False))
        builder.add_edge(START, "begin").add_edge("begin", self.first).add_edge("finish", END)
        # Under `invoke` each branch holds a thread, and Python's default pool has as few as five.
        return builder.compile(checkpointer, name=self.name).with_config(max_concurrency=MAX_AGENTS)
