"""The papers' baselines. Each is a debate with a particular panel."""

from dataclasses import replace
from functools import partial

from ..methods.panels import Panel, fixed, like_minded, samples, usual
from ..methods.reasoning.table import BASELINES, DEBATERS
from ..methods.self_contrast import ANGLES
from ..nodes.baselines import contrast, pick
from ..runtime.needs import Needs
from ..runtime.node import as_node
from ..state.request import Request
from ..state.settings import Settings
from . import debate
from .compiling import Builder
from .debate import debate_of
from .strategy import Strategy

CONTRASTED = fixed(*ANGLES, until_agreed=True)
PICKED = Panel(usual, heeds_agents=False, seated_earlier=True, one_round=True)


def self_contrast(schema: type[Settings]) -> Builder:
    graph = debate.builder(CONTRASTED, schema, next_round="contrast")
    return graph.add_node("contrast", as_node(contrast, schema=schema)).add_edge("contrast", "round")


def pick_needs(request: Request, settings: Settings) -> Needs:
    """The pick, and then one of the methods."""
    return replace(debate.needs(PICKED, request, settings), calls=2, computes=False)


def meta_reasoning(schema: type[Settings]) -> Builder:
    graph = debate.builder(PICKED, schema, first="pick", needs_of=pick_needs)
    return graph.add_node("pick", as_node(pick, schema=schema)).add_edge("pick", "round")


strategies = [
    *(debate_of(name, fixed(name, one_round=True)) for name in DEBATERS | BASELINES),
    debate_of("mad", Panel(like_minded)),
    debate_of("self-consistency", Panel(samples, one_round=True, plurality=True)),
    debate_of("self-refine", fixed("self-refine")),
    Strategy("self-contrast", self_contrast, partial(debate.needs, CONTRASTED)),
    Strategy("meta-reasoning", meta_reasoning, pick_needs),
]
