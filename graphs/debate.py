"""Diverse Multi-Agent Debate: agents with different methods answer in parallel, round after round."""

from functools import partial

from langgraph.graph import END

from ..methods.panels import Panel, diverse
from ..methods.reasoning.table import METHODS
from ..nodes.agents import attempt, open_round, open_round_at_once, prepare
from ..nodes.check import check
from ..nodes.examining import confronter
from ..nodes.finish import finish
from ..nodes.interpreter import interpreter
from ..nodes.judge import judge
from ..nodes.writer import chair
from ..runtime.needs import Needs, NeedsOf, panel_needs
from ..runtime.node import as_node
from ..state.request import Request
from ..state.settings import Settings
from .compiling import Builder
from .opening import opening
from .skipping import NO_CHECK, unless_checked
from .strategy import Strategy


def needs(panel: Panel, request: Request, settings: Settings) -> Needs:
    return panel_needs(panel.agents(request, settings), request, settings, chosen=panel.heeds_agents)


def builder(
    panel: Panel,
    schema: type[Settings],
    *,
    first: str = "round",
    next_round: str = "round",
    needs_of: NeedsOf | None = None,
) -> Builder:
    """A baseline may add a node of its own, `first` or before each `next_round`."""
    shortcuts = {
        "round": partial(open_round_at_once, panel),
        "check": partial(unless_checked, lambda _: "judge"),
    }
    node = partial(as_node, schema=schema, shortcuts=shortcuts)
    methods = [METHODS[name] for name in panel.methods]
    preparing = {"prepare": "prepares"} if any(method.preparation for method in methods) else {}
    agents = {**preparing, **dict.fromkeys(panel.methods, "solves")}
    checking = {"check": "", "judge": NO_CHECK}
    graph = opening(
        schema,
        needs_of or partial(needs, panel),
        then=first,
        shortcuts=shortcuts,
        beyond=agents if first == "round" else None,
    )
    graph.add_node(
        "round",
        node(partial(open_round, panel)),
        destinations=agents | dict.fromkeys(checking, "at a limit"),
    )
    if preparing:
        graph.add_node("prepare", node(prepare))
        graph.add_edge("prepare", "round")
    has_programs = any(method.runs_program for method in methods)
    for method in methods:
        graph.add_node(
            method.name,
            node(partial(attempt, panel=panel), then="interpreter" if has_programs else "check"),
            destinations=("interpreter",) if has_programs else checking,
        )
    if has_programs:
        graph.add_node("interpreter", node(interpreter, then="check"), destinations=checking)
    graph.add_node("check", node(check))
    has_own_step = next_round != "round"
    graph.add_node(
        "judge",
        node(partial(judge, panel, next_round=next_round), at_limit="finish"),
        destinations={"finish": "last round"}
        | dict.fromkeys(agents, "an invalid reply" if panel.one_round or has_own_step else "next round")
        | ({next_round: "next round"} if has_own_step else {})
        | ({"chair": "a text"} if panel.has_chair else {}),
    )
    if panel.has_chair:
        graph.add_node(
            "chair",
            node(chair, at_limit="finish"),
            destinations={"confronter": "one reply", "finish": "at a limit"},
        )
        graph.add_node("confronter", node(confronter))
        graph.add_edge("confronter", "finish")
    graph.add_node("finish", node(finish))

    graph.add_edge("check", "judge")
    graph.add_edge("finish", END)
    return graph


def debate_of(name: str, panel: Panel) -> Strategy:
    return Strategy(name, partial(builder, panel), partial(needs, panel))


strategy = debate_of("debate", Panel(diverse, has_chair=True))
build = strategy.build
graph = build()
