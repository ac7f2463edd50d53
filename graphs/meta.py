"""Meta-Prompting: a conductor consults fresh-eyed experts and a Python interpreter until it can answer."""

from functools import partial

from langgraph.graph import END

from ..nodes.check import check
from ..nodes.conductor import Conductor
from ..nodes.expert import expert
from ..nodes.finish import finish
from ..nodes.interpreter import interpreter
from ..runtime.needs import conductor_needs
from ..runtime.node import as_node
from ..state.settings import Settings
from .compiling import Builder
from .opening import opening
from .strategy import Strategy


def builder(schema: type[Settings]) -> Builder:
    node = partial(as_node, schema=schema)
    graph = opening(schema, conductor_needs, then="conductor")
    graph.add_node(
        "conductor",
        node(Conductor(then="finish").turn, at_limit="finish"),
        destinations={
            "expert": "consults",
            "conductor": "format error",
            "check": "answers",
            "finish": "done",
        },
    )
    graph.add_node("expert", node(expert))
    graph.add_node("interpreter", node(interpreter))
    graph.add_node("check", node(check))
    graph.add_node("finish", node(finish))

    graph.add_edge("expert", "interpreter")
    graph.add_edge("interpreter", "conductor")
    graph.add_edge("check", "conductor")
    graph.add_edge("finish", END)
    return graph


strategy = Strategy("meta", builder, conductor_needs)
build = strategy.build
graph = build()
