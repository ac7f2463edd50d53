"""The default: one cheap, diverse round, and the conductor only if that settles nothing."""

from ..nodes.auto import speakers, weigh
from ..nodes.conductor import Conductor
from ..nodes.panels import Panel
from .debate import add_round
from .meta import add_conductor
from .wiring import Strategy, Wiring

PANEL = Panel(speakers)
CONDUCTOR = Conductor(rounds=5)


def wire(wiring: Wiring) -> None:
    add_round(wiring, PANEL)
    wiring.node("judge", weigh)
    wiring.route("judge", "round", "conductor", "finish")
    add_conductor(wiring, CONDUCTOR, prefix="conductor's ")


strategy = Strategy("auto", wire, "round", lambda run: PANEL.needs(run) | CONDUCTOR.needs(run))
build = strategy.build
graph = build()
