"""The papers' baselines. Each is a debate with a particular panel."""

from ..methods.panels import Panel, fixed, like_minded, samples
from ..methods.reasoning.table import BASELINES, DEBATERS
from ..methods.self_contrast import ANGLES
from ..nodes.baselines import contrast, pick, pick_needs, picked
from .debate import add_debate, debate_of
from .wiring import Strategy, Wiring

CONTRASTED = fixed(*ANGLES, until_agreed=True)


def wire_self_contrast(wiring: Wiring) -> None:
    add_debate(wiring, CONTRASTED, next_round="contrast")
    wiring.node("contrast", contrast)
    wiring.route("contrast", "round", "finish")


def wire_meta_reasoning(wiring: Wiring) -> None:
    wiring.node("pick", pick)
    wiring.route("pick", "round", "finish")
    add_debate(wiring, Panel(picked, one_round=True))


strategies = [
    *(debate_of(name, fixed(name, one_round=True)) for name in DEBATERS | BASELINES),
    debate_of("mad", Panel(like_minded)),
    debate_of("self-consistency", Panel(samples, one_round=True, plurality=True)),
    debate_of("self-refine", fixed("self-refine")),
    Strategy("self-contrast", wire_self_contrast, "round", CONTRASTED.needs),
    Strategy("meta-reasoning", wire_meta_reasoning, "pick", pick_needs),
]
