"""Meta-Prompting: a conductor consults fresh-eyed experts and a Python interpreter until it can answer."""

from ..nodes.check import check
from ..nodes.conductor import Conductor, error
from ..nodes.expert import expert
from ..nodes.interpreter import interpreter
from .wiring import Strategy, Wiring


def add_conductor(wiring: Wiring, conductor: Conductor, prefix: str = "", then: str = "finish") -> None:
    """`prefix` tells this interpreter and check from a debate's in the same graph. `then` follows it."""
    wiring.node("conductor", conductor.turn)
    wiring.route("conductor", "expert", "error", instead={"check": f"{prefix}check", "finish": then})
    wiring.node("expert", expert, then=f"{prefix}interpreter")
    wiring.node(f"{prefix}interpreter", interpreter, then="conductor")
    wiring.node("error", error, then="conductor")
    wiring.node(f"{prefix}check", check, then="conductor")


CONDUCTOR = Conductor()
strategy = Strategy("meta", lambda wiring: add_conductor(wiring, CONDUCTOR), "conductor", CONDUCTOR.needs)
build = strategy.build
graph = build()
