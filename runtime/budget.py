"""Whether a run can afford one more call.

Parallel branches can't see each other's spending, so each gets a fixed share of what was left when they
started. That needs no shared counter, and so holds across resumes and workers.
"""

from collections.abc import Sequence
from typing import NamedTuple

from langchain_core.messages import BaseMessage

from ..models.prices import highest_price
from ..models.tokens import estimate_tokens
from ..models.tries import SHORTEST_REPLY
from ..state.result import Usage, no_usage, total_tokens
from ..state.settings import Model, Settings
from ..state.state import Branch
from ..state.steps import Limit

ALONE = Branch(seat=0, place=0, branches=1)
_MILLION = 1_000_000


class LimitReached(Exception):
    def __init__(self, limit: Limit) -> None:
        self.limit: Limit = limit


class Allowance(NamedTuple):
    tokens: int
    """The longest reply that the budget can pay for."""
    set_by: Limit


def limits_spending(settings: Settings) -> bool:
    return settings.max_tokens is not None or settings.max_cost is not None


def allowance(
    settings: Settings,
    spent: Usage,
    model: Model,
    prompt: Sequence[BaseMessage],
    branch: Branch,
    used: Usage | None = None,
) -> Allowance | None:
    """What is left for this branch's call. Raises if that is too little.

    `spent` is the run's before the branches started, and `used` is this branch's since.
    """
    if spent["calls"] + branch["place"] >= settings.max_calls:
        raise LimitReached("calls")
    if not limits_spending(settings):
        return None
    prompt_tokens = estimate_tokens(prompt, model)
    options, used = [], used or no_usage()
    if settings.max_tokens is not None:
        share = (settings.max_tokens - total_tokens(spent)) // branch["branches"]
        options.append(Allowance(share - total_tokens(used) - prompt_tokens, "tokens"))
    if settings.max_cost is not None:
        dollars = 0.0 if spent["cost"] is None else (settings.max_cost - spent["cost"]) / branch["branches"]
        left = dollars - (used["cost"] or 0.0)
        options.append(Allowance(_affordable(model, settings.service_tier, prompt_tokens, left), "cost"))
    least = min(options)
    if least.tokens < SHORTEST_REPLY:
        raise LimitReached(least.set_by)
    return least


def _affordable(model: Model, tier: str | None, prompt_tokens: int, dollars: float) -> int:
    least, most = (highest_price(model, prompt_tokens, reply, wanted=tier) for reply in (0, _MILLION))
    if least is None or most is None or least > dollars:
        return 0
    return _MILLION if most <= dollars else int(_MILLION * (dollars - least) / (most - least))
