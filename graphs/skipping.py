"""The way past `check` for a run that has none, and the labels of the edges that skip a node."""

from collections.abc import Callable
from typing import Any

from langgraph.types import Command

from ..runtime.run import Run
from ..state.state import State

NO_CHECK, NO_PROGRAM = "no check", "no program"


async def unless_checked(after_check: Callable[[State], str], run: Run) -> Command[Any] | None:
    return None if run.state["request"]["checked"] else Command(goto=after_check(run.state))
