"""The `local` sandbox: picks an executor and queues programs for it. Runs on the background loop."""

import asyncio
from types import ModuleType
from typing import Any

from ...clock import Stopwatch
from ...state.environment import load_dotenv
from ...state.errors import InputError, ServiceError
from ..cores import CORES
from . import native, packages, wasm
from .job import Job
from .launch import UnavailableError

EXECUTORS = {"Landlock with seccomp": native, "WebAssembly": wasm}

_cores = asyncio.Semaphore(CORES)
_chosen: dict[tuple[str, ...], ModuleType] = {}


async def require() -> None:
    await load_dotenv()
    await _choose(packages.extra_names())


async def execute(job: Job, working: Stopwatch) -> dict[str, Any]:
    """Starts `working` when the program has a core."""
    await load_dotenv()
    extras = packages.extra_names()
    executor = await _choose(extras)
    try:
        await executor.prepare(extras, job.source())
        async with _cores:
            working.start()
            try:
                return await executor.execute(job, extras)
            except ConnectionError:
                # A program changes nothing outside itself, so one lost with its executor can run again.
                await asyncio.sleep(0.1)
                return await executor.execute(job, extras)
    except (OSError, UnavailableError) as error:
        raise ServiceError(f"The local sandbox failed: {error}.") from None


async def _choose(extras: tuple[str, ...]) -> ModuleType:
    if extras in _chosen:
        return _chosen[extras]
    reasons = []
    for name, executor in EXECUTORS.items():
        try:
            await executor.prepare(extras)
        except (OSError, UnavailableError) as error:
            reasons.append(f"{name}: {error}.")
        else:
            return _chosen.setdefault(extras, executor)
    raise InputError(
        f"No local sandbox works here. {' '.join(reasons)} Use Python 3.12 or later, or Linux 5.13 or later "
        "with libseccomp, or set sandbox to e2b or off."
    )
