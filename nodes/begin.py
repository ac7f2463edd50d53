"""The first node: refuses what would fail later, before a call is paid for, and starts afresh."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from langchain_core.messages import HumanMessage
from langgraph.types import Overwrite

from ..models.names import label, require_model
from ..models.prices import price
from ..runtime.request import read_request
from ..runtime.run import Run, Update
from ..state.errors import InputError
from ..state.result import no_usage
from ..state.settings import Model, Settings
from ..state.state import Request, State
from ..tools.checks import require_check
from ..tools.sandbox import require_sandbox


@dataclass(frozen=True)
class Needs:
    """What a strategy may use on a request."""

    models: list[Model]
    sandbox: bool

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(self.models + other.models, self.sandbox or other.sandbox)


async def admit(needs: Callable[[Run], Needs], request: Request, settings: Settings) -> None:
    """Raise InputError unless these settings can see the request through."""
    needed = needs(Run(cast(State, {"request": request, "steps": [], "round": 0}), settings))
    for model in needed.models:
        await require_model(model, images=bool(request["images"]))
        if settings.max_cost is not None and await asyncio.to_thread(price, model, 1, 1) is None:
            raise InputError(f"No price is known for {label(model)}, so max_cost can't hold. Use max_tokens.")
    if needed.sandbox:
        await require_sandbox(settings)
    if check := request["check"] or settings.check:
        await require_check(check, settings, request["files"])


async def begin(needs: Callable[[Run], Needs], run: Run) -> Update:
    request = await read_request(run.state, run.settings)
    await admit(needs, request, run.settings)
    return {
        "request": request,
        "messages": [HumanMessage(request["question"])] if run.state.get("question") else [],
        "round": 0,
        "panel": [],
        "answer": None,
        "status": "unanswered",
        "stop": None,
        "limits": Overwrite([]),
        "seconds": Overwrite(0.0),
        "usage": Overwrite(no_usage()),
        "steps": Overwrite([]),
    }
