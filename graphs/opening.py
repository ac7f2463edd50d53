"""How every graph begins: with the request, and the reading of files that don't fit the model's window."""

from functools import partial

from langgraph.graph import START, StateGraph

from ..nodes.begin import begin
from ..nodes.readers import gather, read
from ..runtime.needs import NeedsOf
from ..runtime.node import as_node
from ..runtime.shortcuts import Shortcuts
from ..state.settings import Settings
from ..state.state import Input, Output, State
from .compiling import Builder


def opening(
    schema: type[Settings],
    needs: NeedsOf,
    *,
    then: str,
    shortcuts: Shortcuts | None = None,
    beyond: dict[str, str] | None = None,
) -> Builder:
    """The caller adds the nodes `then` and `finish`. If `then` has a shortcut, that leads `beyond` it."""
    node = partial(as_node, schema=schema)
    graph = StateGraph(State, context_schema=schema, input_schema=Input, output_schema=Output)
    graph.add_node(
        "begin",
        node(partial(begin, needs, then), first=True, shortcuts=shortcuts),
        destinations={**(beyond or {then: "all fits"}), "read": "long files"},
    )
    graph.add_node("read", node(read, reads=True))
    graph.add_node(
        "gather",
        node(partial(gather, needs, then), reads=True),
        destinations={then: "all is read", "read": "reads again", "finish": "left unread"},
    )
    graph.add_edge(START, "begin")
    graph.add_edge("read", "gather")
    return graph
