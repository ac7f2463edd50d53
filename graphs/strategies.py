"""Every strategy, by name."""

from functools import cache

from langgraph.types import Checkpointer

from ..state.errors import InputError
from . import auto, baselines, debate, meta
from .compiling import Graph
from .strategy import Strategy

STRATEGIES = {one.name: one for one in (auto.strategy, meta.strategy, debate.strategy, *baselines.strategies)}


def find_strategy(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise InputError(f"There is no strategy {name!r}. Use one of: {', '.join(STRATEGIES)}.")
    return STRATEGIES[name]


@cache
def compiled(name: str) -> Graph:
    return find_strategy(name).build()


def with_checkpointer(name: str, checkpointer: Checkpointer) -> Graph:
    return compiled(name).copy({"checkpointer": checkpointer})
