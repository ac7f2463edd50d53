"""The `local` sandbox: picks an executor and queues programs for it. Runs on the background loop."""

import asyncio
import os
from typing import Any

from ...state.errors import InputError, ServiceError
from . import native, packages

# A program's clock starts when it gets a core, so waiting costs it nothing.
_cores = asyncio.Semaphore(
    len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
)


async def require() -> None:
    try:
        await native.server(await asyncio.to_thread(packages.extra_names))
    except native.UnavailableError as error:
        raise InputError(str(error)) from None


async def execute(job: Any) -> dict[str, Any]:
    forks = await native.server(await asyncio.to_thread(packages.extra_names), job.code)
    async with _cores:
        try:
            return await native.execute(await asyncio.to_thread(job.encode), forks)
        except OSError as error:
            raise ServiceError(f"The local sandbox failed: {error}.") from None
