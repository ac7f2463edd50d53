"""Runs a tool's call within the operator's settings. It is slow to import, so no client waits for that."""

import asyncio
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, cast

from mcp.types import CallToolResult

from ...api import preflight
from ...graphs.strategies import compiled
from ...models.clients import shared_client
from ...models.providers import is_local
from ...runtime.ledger import ledger
from ...state.errors import InputError, ServiceError
from ...state.result import Result, add_usage, no_extras
from ...state.settings import Settings
from ...state.state import Input
from ..policy import callers_settings, operator_settings
from .inputs import open_inputs
from .replies import answered, describe_cost
from .tools import Arguments

DEFAULT_LIMITS = {"timeout": 300, "max_tokens": 1_000_000}
"""An agent calls with nobody watching, so these hold where the operator set none."""
_CALLERS_SETTINGS = {"form", "max_calls", "max_cost", "timeout"}


class Consultant:
    def __init__(self, flags: dict[str, Any], folders: Sequence[Path]) -> None:
        operator = operator_settings(**flags)
        if operator.mcp and operator.mcp.allow_tools:
            raise InputError(
                "This server tells its clients that it changes nothing, so it can't call a tool that does. "
                "Start it without --allow-tool and RIPIENO_ALLOW_TOOLS."
            )
        unset = {name: limit for name, limit in DEFAULT_LIMITS.items() if getattr(operator, name) is None}
        self._settings = callers_settings(operator.model_copy(update=unset), trusted=False)
        self._folders, self._graph = folders, compiled("auto")

    async def warm_up(self) -> None:
        """Raises what a plain question would, and imports the model's provider ahead of the first call."""
        settings = self._settings()
        await preflight("Can this server answer?", **dict(settings))
        if settings.model and not is_local(settings.model):
            await shared_client(settings.model)

    async def consult(self, asked: Arguments, on_progress: Callable[[str], None]) -> CallToolResult:
        settings = self._settings(**{name: asked[name] for name in asked.keys() & _CALLERS_SETTINGS})
        given, remarks = await asyncio.to_thread(open_inputs, asked, self._folders)
        with ledger() as bills:
            try:
                result = await self._run(given, settings, on_progress)
            except ServiceError as error:
                if not bills:
                    raise
                spent = describe_cost(reduce(add_usage, bills))
                raise ServiceError(f"{error}\nSpent before that: {spent}.") from None
        return answered(result, remarks, is_draft="draft" in given)

    async def _run(self, given: Input, settings: Settings, on_progress: Callable[[str], None]) -> Result:
        state: dict[str, Any] = {}
        async for mode, event in self._graph.astream(
            given, context=settings, stream_mode=["custom", "values"]
        ):
            if mode == "custom":
                on_progress(f"Waiting for {cast(dict[str, Any], event)['speaker']}")
            else:
                state = cast(dict[str, Any], event)
        return cast(Result, no_extras() | state)
