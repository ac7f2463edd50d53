"""The default: a plan, then a writer or independent attempts, and the conductor for what stays open."""

from dataclasses import replace
from functools import partial

from langgraph.graph import END

from ..methods.panels import Panel, in_turn
from ..nodes.agents import attempt, open_round, prepare
from ..nodes.check import check
from ..nodes.compare import compare
from ..nodes.conductor import Conductor
from ..nodes.decide import decide
from ..nodes.draft import take_draft
from ..nodes.examining import confronter, examiner
from ..nodes.expert import expert
from ..nodes.finish import finish
from ..nodes.interpreter import interpreter
from ..nodes.plan import plan
from ..nodes.testing import arbiter, lint, tester, trial
from ..nodes.witness import witness
from ..nodes.writer import calculate, write
from ..runtime.needs import Needs, conductor_needs, panel_needs
from ..runtime.node import as_node
from ..state.request import Request
from ..state.settings import Settings
from ..state.state import Stage, State
from .opening import opening
from .strategy import Builder, Strategy

PANEL = Panel(in_turn, seated_earlier=True)
CONDUCTOR = Conductor(then="decide", rounds=5, gives_up=True)
CROSS_CHECKS = {
    lint: "code",
    tester: "it parses",
    trial: "it has tests",
    arbiter: "a test failed",
    examiner: "a text from files",
    confronter: "others have replied",
}


def needs(request: Request, settings: Settings) -> Needs:
    # Twice over, since even a single agent takes several seats, and so may need the judge's model.
    panel = panel_needs(2 * in_turn(request, settings), request, settings, chosen=True)
    both = replace(panel | conductor_needs(request, settings), checks_drafts=True)
    return replace(both, computes=panel.computes) if settings.agents else both


def stage(state: State) -> Stage:
    return state["stage"]


def after_programs(state: State) -> str:
    """With no check, its node would only cost a step."""
    return "unchecked" if stage(state) == "answering" and not state["request"]["checked"] else stage(state)


def builder(schema: type[Settings]) -> Builder:
    node = partial(as_node, schema=schema)
    graph = opening(schema, needs, then="plan")
    graph.add_node(
        "plan",
        node(plan, at_limit="decide"),
        destinations={
            "write": "a text or code",
            "witness": "recalled facts",
            "calculate": "a text with figures",
            "round": "an exact answer",
            "conductor": "the user's experts",
            "decide": "out of time",
            "finish": "a batch's template",
        },
    )
    graph.add_node("calculate", node(calculate))
    graph.add_node(
        "write",
        node(write, at_limit="decide"),
        destinations={
            "check": "written",
            "draft": "the user has one",
            "witness": "a council",
            "calculate": "it crashed",
            "decide": "at a limit",
        },
    )
    graph.add_node("draft", node(take_draft))
    graph.add_node("witness", node(witness))
    graph.add_node(
        "round",
        node(partial(open_round, PANEL, node="attempt")),
        destinations={"attempt": "at once", "prepare": "prepares", "check": "at a limit"},
    )
    graph.add_node("prepare", node(prepare))
    graph.add_node("attempt", node(attempt))
    graph.add_node("interpreter", node(interpreter))
    graph.add_node("check", node(check))
    graph.add_node(
        "decide",
        node(decide),
        destinations={
            "finish": "settled",
            "round": "one more",
            "compare": "the same?",
            "write": "write again",
            "conductor": "still open",
            "witness": "other drafts",
            **{work.__name__: label for work, label in CROSS_CHECKS.items()},
        },
    )
    graph.add_node("compare", node(compare))
    for work in CROSS_CHECKS:
        graph.add_node(work.__name__, node(work)).add_edge(work.__name__, "decide")
    graph.add_node(
        "conductor",
        node(CONDUCTOR.turn, at_limit="decide"),
        destinations={
            "expert": "consults",
            "conductor": "format error",
            "check": "answers",
            "write": "has the facts",
            "decide": "done",
        },
    )
    graph.add_node("expert", node(expert))
    graph.add_node("finish", node(finish))

    graph.add_edge("prepare", "round")
    graph.add_edge("compare", "decide")
    graph.add_edge("draft", "check")
    graph.add_edge("witness", "check")
    graph.add_edge("attempt", "interpreter")
    graph.add_edge("calculate", "interpreter")
    graph.add_edge("expert", "interpreter")
    graph.add_conditional_edges(
        "interpreter",
        after_programs,
        {"answering": "check", "unchecked": "decide", "calculating": "write", "conducting": "conductor"},
    )
    graph.add_conditional_edges("check", stage, {"answering": "decide", "conducting": "conductor"})
    graph.add_edge("finish", END)
    return graph


strategy = Strategy("auto", builder, needs)
build = strategy.build
graph = build()
