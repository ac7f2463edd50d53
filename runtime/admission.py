"""Refuses what would fail later, before a call is paid for."""

import asyncio
from typing import NamedTuple

from ..documents.files import for_programs
from ..methods.notes import fewest_calls
from ..models.names import label, require_model
from ..models.prices import price
from ..state.errors import InputError
from ..state.request import Request
from ..state.settings import Settings
from ..state.state import Aside, Input
from ..tools.checks import require_check
from ..tools.sandbox import require_sandbox
from .journal import current_journal
from .needs import NeedsOf, needs_within_budget
from .request import read_request
from .showing import with_showing


class Admitted(NamedTuple):
    request: Request
    aside: Aside
    calls: int
    """The fewest with which there can be a verdict."""


async def admit(needs_of: NeedsOf, given: Input, settings: Settings) -> Admitted:
    """Raise InputError unless these settings can see the request through."""
    request, aside = await read_request(given, settings)
    needs = needs_within_budget(needs_of, request, settings)
    for model in needs.models:
        if not current_journal().is_rehearsal:
            await require_model(model, images=bool(request["images"]))
        if settings.max_cost is not None and await asyncio.to_thread(price, model, 1, 1) is None:
            raise InputError(f"No price is known for {label(model)}, so max_cost can't hold. Use max_tokens.")
    if request["files"]:
        request = await asyncio.to_thread(with_showing, request, needs, settings)
    if needs.sandbox:
        await require_sandbox(settings)
    if check := request["check"] or settings.check:
        await require_check(check, settings, await asyncio.to_thread(for_programs, request["files"]))
    return Admitted(request, aside, needs.calls + fewest_calls(request["showing"]))
