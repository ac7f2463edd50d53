"""Spares a run the steps in which nothing would be spent, since each of LangGraph's takes a while.

A node that leads to such a step does that step's work itself, and goes on to where it would have led.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any, cast, get_type_hints

from langgraph.channels import DeltaChannel
from langgraph.types import Command, Overwrite

from ..state.state import State
from .run import Run, Update

Shortcut = Callable[[Run], Awaitable[Command[Any] | None]]
"""Gives what a node would, or None if that needs its step. It may write no key that has a reducer."""
Shortcuts = Mapping[str, Shortcut]
"""By the name of the node that each stands in for."""

_CHANNELS = {
    name: hint.__metadata__[0]
    for name, hint in get_type_hints(State, include_extras=True).items()
    if hasattr(hint, "__metadata__")
}


async def cut_short(run: Run, command: Command[Any], shortcuts: Shortcuts) -> Command[Any]:
    while isinstance(command.goto, str) and (shortcut := shortcuts.get(command.goto)):
        update = command.update or {}
        if not (onward := await shortcut(replace(run, state=_updated(run.state, update)))):
            break
        command = Command(update=update | (onward.update or {}), goto=onward.goto)
    return command


def _updated(state: State, update: Update) -> State:
    """The state as the next node would find it."""
    return cast(State, state | {name: _reduced(name, state.get(name), new) for name, new in update.items()})


def _reduced(name: str, old: Any, new: Any) -> Any:
    if isinstance(new, Overwrite):
        return new.value
    channel = _CHANNELS.get(name)
    if isinstance(channel, DeltaChannel):
        return channel.reducer(old or [], [new])
    return channel(old, new) if callable(channel) and not isinstance(channel, type) else new
