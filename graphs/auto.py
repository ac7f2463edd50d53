"""The default: a plan, then a writer or independent attempts, and the conductor for what stays open."""

from dataclasses import replace
from functools import partial

from langgraph.graph import END

from ..methods.panels import Panel, in_turn
from ..methods.reasoning.table import METHODS
from ..nodes.agents import attempt, open_round, open_round_at_once, prepare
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
from ..state.state import State
from .compiling import Builder
from .opening import opening
from .skipping import NO_CHECK, NO_PROGRAM, unless_checked
from .strategy import Strategy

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
AFTER_PROGRAMS = {"answering": "check", "calculating": "write", "conducting": "conductor"}
AFTER_CHECK = {"answering": "decide", "conducting": "conductor"}


def needs(request: Request, settings: Settings) -> Needs:
    # Twice over, since even a single agent takes several seats, and so may need the judge's model.
    panel = panel_needs(2 * in_turn(request, settings), request, settings, chosen=True)
    both = replace(panel | conductor_needs(request, settings), checks_drafts=True)
    return replace(both, computes=panel.computes) if settings.agents else both


def after_attempts(state: State) -> str:
    """It goes by the panel and not by a reply, so that all of a round's branches lead to the same node."""
    has_programmer = any(METHODS[agent["method"]].runs_program for agent in state["panel"])
    return "interpreter" if has_programmer else after_programs(state)


def after_programs(state: State) -> str:
    return AFTER_PROGRAMS[state["stage"]]


def after_check(state: State) -> str:
    return AFTER_CHECK[state["stage"]]


def _drawn(routes: dict[str, str]) -> dict[str, str]:
    return {node: stage for stage, node in routes.items()}


def builder(schema: type[Settings]) -> Builder:
    shortcuts = {
        "round": partial(open_round_at_once, PANEL, node="attempt"),
        "check": partial(unless_checked, after_check),
    }
    node = partial(as_node, schema=schema, shortcuts=shortcuts)
    agents, checking = ("attempt", "prepare"), {"check": "a check", "decide": NO_CHECK}
    graph = opening(schema, needs, then="plan")
    graph.add_node(
        "plan",
        node(plan, at_limit="decide"),
        destinations={
            "write": "a text or code",
            "witness": "recalled facts",
            "calculate": "a text with figures",
            **dict.fromkeys(agents, "an exact answer"),
            "round": "at a limit",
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
            "decide": NO_CHECK,
        },
    )
    graph.add_node("draft", node(take_draft, then="check"), destinations=checking)
    graph.add_node("witness", node(witness, then="check"), destinations=checking)
    graph.add_node(
        "round",
        node(partial(open_round, PANEL, node="attempt")),
        destinations={"attempt": "at once", "prepare": "prepares", **dict.fromkeys(checking, "at a limit")},
    )
    graph.add_node("prepare", node(prepare))
    graph.add_node(
        "attempt",
        node(attempt, then=after_attempts),
        destinations={"interpreter": "a program", **dict.fromkeys(checking, NO_PROGRAM)},
    )
    graph.add_node(
        "interpreter",
        node(interpreter, then=after_programs),
        destinations={**_drawn(AFTER_PROGRAMS), "decide": NO_CHECK},
    )
    graph.add_node("check", node(check, then=after_check), destinations=_drawn(AFTER_CHECK))
    graph.add_node(
        "decide",
        node(decide),
        destinations={
            "finish": "settled",
            **dict.fromkeys(agents, "one more"),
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
    graph.add_edge("calculate", "interpreter")
    graph.add_edge("expert", "interpreter")
    graph.add_edge("finish", END)
    return graph


strategy = Strategy("auto", builder, needs)
build = strategy.build
graph = build()
