"""Whether a run can afford one more call.

Parallel branches can't see each other's spending, so each gets a fixed share of what was left when they
started. That needs no shared counter, and so holds across resumes and workers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import BaseMessage

from ..models.prices import price
from ..models.tokens import estimate_tokens
from ..state.result import Limit, Usage, total_tokens
from ..state.settings import Model, Settings

REPLY_CEILING = 8192
"""Under a token or cost limit every reply needs a cap, and providers refuse one above the model's own."""
SHORTEST_REPLY = 16


class LimitReached(Exception):
    def __init__(self, limit: Limit) -> None:
        self.limit: Limit = limit


@dataclass(frozen=True)
class Allowance:
    reply_tokens: int | None
    set_by: Limit | None = None
    """The limit to name if the reply is cut off."""


def allowance(
    settings: Settings, spent: Usage, model: Model, prompt: Sequence[BaseMessage], place: int, among: int
) -> Allowance:
    """How long the reply may be for the call at `place` `among` parallel ones. Raises if there is no room."""
    if spent["calls"] + place >= settings.max_calls:
        raise LimitReached("calls")
    if settings.max_tokens is None and settings.max_cost is None:
        return Allowance(settings.reply_tokens)

    prompt_tokens = estimate_tokens(prompt)
    longest = settings.reply_tokens or REPLY_CEILING
    room: dict[Limit, int] = {}
    if settings.max_tokens is not None:
        room["tokens"] = (settings.max_tokens - total_tokens(spent)) // among - prompt_tokens
    if settings.max_cost is not None:
        room["cost"] = _affordable(model, prompt_tokens, longest, settings.max_cost, spent["cost"], among)
    limit = min(room, key=room.__getitem__)
    if room[limit] >= longest:
        return Allowance(longest)
    if room[limit] < SHORTEST_REPLY:
        raise LimitReached(limit)
    return Allowance(room[limit], limit)


def _affordable(
    model: Model, prompt: int, longest: int, budget: float, spent: float | None, among: int
) -> int:
    least, most = price(model, prompt, 0), price(model, prompt, longest)
    if spent is None or least is None or most is None:
        return 0
    share = (budget - spent) / among
    if most <= share:
        return longest
    return int(longest * (share - least) / (most - least)) if least < share else 0
