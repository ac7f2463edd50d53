"""Diverse Multi-Agent Debate: agents with different methods answer in parallel, round after round."""

from functools import partial

from ..methods.panels import Panel, diverse
from ..methods.reasoning.table import METHODS
from ..nodes.check import check
from ..nodes.debaters import open_round, prepare, solve
from ..nodes.interpreter import interpreter
from ..nodes.judge import judge
from .wiring import Strategy, Wiring


def add_round(wiring: Wiring, panel: Panel) -> None:
    """From "round" through one node per method to "judge", which the caller adds."""
    methods = [METHODS[name] for name in panel.methods]
    preparing = ["prepare"] if any(method.preparation for method in methods) else []
    wiring.node("round", partial(open_round, panel))
    wiring.route("round", *preparing, *panel.methods, "check")
    if preparing:
        wiring.node("prepare", prepare, then="round")
    for method in methods:
        wiring.node(method.name, solve, then="interpreter" if method.runs_program else "check")
    if any(method.runs_program for method in methods):
        wiring.node("interpreter", interpreter, then="check")
    wiring.node("check", check, then="judge", joins=True)


def add_debate(wiring: Wiring, panel: Panel, next_round: str = "round") -> None:
    add_round(wiring, panel)
    wiring.node("judge", partial(judge, panel))
    wiring.route("judge", "finish", instead={} if panel.one_round else {"round": next_round})


def debate_of(name: str, panel: Panel) -> Strategy:
    return Strategy(name, partial(add_debate, panel=panel), "round", panel.needs)


strategy = debate_of("debate", Panel(diverse))
build = strategy.build
graph = build()
