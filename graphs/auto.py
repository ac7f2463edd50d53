"""The default: one cheap, diverse round, and the conductor only if that settles nothing."""

from ..methods.panels import Panel
from ..nodes.auto import fall_back, speakers, weigh
from ..nodes.conductor import Conductor
from ..nodes.writing import triage, writer
from .debate import add_round
from .meta import add_conductor
from .wiring import Strategy, Wiring

PANEL = Panel(speakers)
CONDUCTOR = Conductor(rounds=5, gives_up=True)


def wire(wiring: Wiring) -> None:
    add_round(wiring, PANEL)
    wiring.node("judge", weigh)
    wiring.route("judge", "triage", "round", "conductor", "finish")
    wiring.node("triage", triage)
    wiring.route("triage", "writer", "round", "conductor", "finish")
    wiring.node("writer", writer)
    wiring.route("writer", "conductor", "finish")
    add_conductor(wiring, CONDUCTOR, prefix="conductor's ", then="fallback")
    wiring.node("fallback", fall_back, then="finish")


strategy = Strategy("auto", wire, "round", lambda run: PANEL.needs(run) | CONDUCTOR.needs(run))
build = strategy.build
graph = build()
