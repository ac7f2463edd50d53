"""Runs several copies of one loop at once."""

from collections.abc import Callable, Coroutine
from typing import Any

MAX_WORKERS = 1000


async def run_workers(count: int, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """The first error cancels the other workers, and is raised as itself and not in a group."""
    import asyncio  # `ripieno --help` reads this module, and has no need of it.

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(count):
                group.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
