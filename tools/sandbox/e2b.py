"""The `e2b` sandbox: a new cloud machine for each program, with no internet. Runs on the background loop."""

import asyncio
import atexit
import io
import json
import math
import mimetypes
from contextlib import suppress
from functools import cache
from typing import Any

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_exponential_jitter

from ...clock import Stopwatch
from ...state.environment import access, dotenv, redact
from ...state.errors import InputError, ServiceError
from . import launch, parcel
from .job import Job
from .workspace import MAX_OUTPUT_BYTES

KEY = "E2B_API_KEY"
ENDPOINTS = {"api_url": "E2B_API_URL", "sandbox_url": "E2B_SANDBOX_URL", "domain": "E2B_DOMAIN"}
AT_ONCE = 16
ATTEMPTS = 3
BACKOFF_SECONDS = 1.0
# The SDK then waits as E2B asks, or for half a minute in all. Its default is under a second.
CREATION_RETRIES = 10
SPARE_SECONDS = 60  # For the transfers and the supervisor, on top of the program's own time.
UPLOAD_BYTES_A_SECOND = 500_000  # Large files get more time, enough for a slow line.
FOLDER = "/tmp/ripieno"
MODULES = (
    "figures.py",
    "harness.py",
    "imports.py",
    "limits.py",
    "observer.py",
    "parcel.py",
    "supervisor.py",
    "workspace.py",
)
# The machine is the confinement. A process of its own keeps the program clear of the notebook's kernel.
MAIN = """
from sandbox.parcel import pack
from sandbox.supervisor import fresh_folder, supervise
with fresh_folder() as folder:
    line, *files = pack(supervise(open("job", "rb"), folder, confine=lambda: None))
with open("outputs", "wb") as outputs:
    outputs.writelines(files)
print(line.decode(), end="")
"""
CELL = f"""
import subprocess, sys
print(subprocess.check_output(
    [sys.executable, "-X", "utf8", "-c", {MAIN!r}], cwd={FOLDER!r}, text=True,
    env={{"PATH": "/usr/local/bin:/usr/bin:/bin", **{launch.ENVIRONMENT!r}}},
))
"""

_slots = asyncio.Semaphore(AT_ONCE)
_alive: dict[str, dict[str, Any]] = {}


class _MachineFailed(Exception):
    """It expired, vanished or was too busy. The program gets another."""


async def require() -> None:
    await asyncio.to_thread(_options)


async def execute(job: Job, working: Stopwatch) -> dict[str, Any]:
    """`working` runs while the program has a machine."""
    options = await asyncio.to_thread(_options)
    sdk = await asyncio.to_thread(_sdk)
    replacing = AsyncRetrying(
        retry=retry_if_exception_type(_MachineFailed),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential_jitter(BACKOFF_SECONDS, jitter=BACKOFF_SECONDS),
        reraise=True,
    )
    async with _slots:
        try:
            return await replacing(_run_on_new_machine, job, options, working)
        except Exception as error:  # The SDK's errors have no common base.
            reason = redact(str(error) or type(error).__name__, [options["api_key"]])[:500]
            advice = f" Check {KEY}." if isinstance(error, sdk.AuthenticationException) else ""
            raise ServiceError(f"E2B failed: {reason.rstrip('.')}.{advice}") from None


async def _run_on_new_machine(job: Job, options: dict[str, Any], working: Stopwatch) -> dict[str, Any]:
    uploads = await asyncio.to_thread(_uploads, job)
    upload_seconds = sum(len(upload["data"]) for upload in uploads) // UPLOAD_BYTES_A_SECOND
    seconds = math.ceil(job.seconds) + SPARE_SECONDS + upload_seconds
    creation = asyncio.ensure_future(_create(seconds, options))
    try:
        # Shielded, since a machine that is being created when the caller gives up must be killed too.
        machine = await asyncio.shield(creation)
        working.start()
        try:
            await machine.files.write_files(uploads, request_timeout=SPARE_SECONDS + upload_seconds)
            return await _reply(machine, await machine.run_code(CELL, timeout=seconds))
        except (_sdk().SandboxException, _sdk().ServiceBusyException) as error:
            raise _MachineFailed(str(error)) from None
    finally:
        working.stop()
        await asyncio.shield(_kill(creation))


async def _reply(machine: Any, execution: Any) -> dict[str, Any]:
    """The cell prints the reply's line. The files are too large to print, so they are fetched."""
    if execution.error:
        raise RuntimeError(f"the program's supervisor raised {execution.error.name}")
    reply, files = json.loads("".join(execution.logs.stdout)), io.BytesIO()
    if any(reply["files"].values()):
        async with await machine.files.read(f"{FOLDER}/outputs", format="stream") as chunks:
            async for chunk in chunks:
                files.write(chunk)
                if files.tell() > MAX_OUTPUT_BYTES:  # The program may have put anything there.
                    break
    files.seek(0)
    return {**reply, "files": parcel.split(files, reply["files"])}


async def _create(seconds: int, options: dict[str, Any]) -> Any:
    machine = await _sdk().AsyncSandbox.create(
        timeout=seconds, allow_internet_access=False, retries=CREATION_RETRIES, **options
    )
    _alive[machine.sandbox_id] = options
    return machine


async def _kill(creation: asyncio.Future[Any]) -> None:
    with suppress(Exception):  # A machine that can't be killed expires, and its result still stands.
        machine = await creation
        await machine.kill(retries=2)
        del _alive[machine.sandbox_id]


@atexit.register
def _kill_survivors() -> None:
    """After Ctrl-C, the process ends before the background loop has cleared up."""
    for machine, options in list(_alive.items()):
        with suppress(Exception):
            _sdk().Sandbox.kill(machine, request_timeout=2, retries=0, **options)


def _uploads(job: Job) -> list[dict[str, Any]]:
    modules = [
        {"path": f"{FOLDER}/sandbox/{name}", "data": (launch.FOLDER / name).read_bytes()} for name in MODULES
    ]
    return [*modules, {"path": f"{FOLDER}/job", "data": b"".join(job.pack())}]


def _options() -> dict[str, Any]:
    found = {option: access(KEY, name) for option, name in ENDPOINTS.items()}
    keys = {key for key, _ in found.values()}
    # They differ when .env names an endpoint, and then only its own key may be sent.
    key = keys.pop() if len(keys) == 1 else dotenv().get(KEY)
    if not key:
        raise InputError(f"The e2b sandbox needs a key. Set {KEY}, or set sandbox to local.")
    # In debug mode the SDK would neither create nor kill a machine.
    return {"api_key": key, "debug": False, **{option: endpoint for option, (_, endpoint) in found.items()}}


@cache
def _sdk() -> Any:
    import e2b_code_interpreter

    mimetypes.guess_type("job")  # Reads its tables now, not on the loop during the first upload.
    return e2b_code_interpreter
