"""What a strategy may use on a request. What would fail later is refused before a call is paid for."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..methods.panels import require_usable
from ..methods.reasoning.table import METHODS
from ..models.names import default_model, label, require_model
from ..models.prices import price
from ..state.errors import InputError
from ..state.request import Request
from ..state.settings import Model, Settings
from ..state.state import Agent
from ..tools.checks import require_check
from ..tools.experts import is_model, require_experts
from ..tools.sandbox import require_sandbox


@dataclass(frozen=True)
class Needs:
    models: list[Model]
    sandbox: bool
    calls: int = 1
    """The fewest with which there can be a verdict."""

    def __or__(self, other: "Needs") -> "Needs":
        """For a strategy that can answer in either way."""
        return Needs(self.models + other.models, self.sandbox or other.sandbox, min(self.calls, other.calls))


NeedsOf = Callable[[Request, Settings], Needs]


def panel_needs(agents: Sequence[Agent], request: Request, settings: Settings) -> Needs:
    require_usable(agents, request, settings)
    named = [agent["model"] for agent in agents] + [settings.judge_model] * (len(agents) > 1)
    models = [model or settings.model or default_model() for model in named]
    methods = [METHODS[agent["method"]] for agent in agents]
    calls = sum(1 + method.prepares_in(1) for method in methods)
    return Needs(models, any(method.runs_program for method in methods), calls)


def conductor_needs(request: Request, settings: Settings) -> Needs:
    require_experts(settings.experts)
    models = [settings.model or default_model(), settings.expert_model, *settings.experts.values()]
    return Needs([model for model in models if is_model(model)], sandbox=settings.sandbox != "off")


def needs_within_budget(needs_of: NeedsOf, request: Request, settings: Settings) -> Needs:
    needs = needs_of(request, settings)
    if needs.calls > settings.max_calls:
        raise InputError(
            f"This strategy needs {needs.calls:,} calls for its first answer, but max_calls is "
            f"{settings.max_calls:,}. Raise max_calls, or use fewer samples or agents."
        )
    return needs


async def admit(needs_of: NeedsOf, request: Request, settings: Settings) -> Needs:
    """Raise InputError unless these settings can see the request through."""
    needs = needs_within_budget(needs_of, request, settings)
    for model in needs.models:
        await require_model(model, images=bool(request["images"]))
        if settings.max_cost is not None and await asyncio.to_thread(price, model, 1, 1) is None:
            raise InputError(f"No price is known for {label(model)}, so max_cost can't hold. Use max_tokens.")
    if needs.sandbox:
        await require_sandbox(settings)
    if check := request["check"] or settings.check:
        await require_check(check, settings, request["files"])
    return needs
