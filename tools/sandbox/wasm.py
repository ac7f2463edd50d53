"""The client of the WebAssembly executor, which starts a worker process for each program."""

import asyncio
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any

from filelock import FileLock

from ...state.environment import cache_folder
from ...state.errors import InputError
from . import launch, packages
from .job import Job
from .launch import UnavailableError

PACKAGES = ("sympy", "pytest")
WARM_UP = Job("import sympy, pytest", files={}, seconds=600, megabytes=1024, characters=1000)
ENVIRONMENT = {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}  # Windows needs it.

_commands: dict[tuple[str, ...], asyncio.Future[list[str]]] = {}


async def prepare(extras: tuple[str, ...], code: str = "") -> list[str]:
    """The command that starts a worker."""
    known = _commands.get(extras)
    if not known or (known.done() and known.exception()):
        known = _commands[extras] = asyncio.ensure_future(asyncio.to_thread(_install, extras))
    return await asyncio.shield(known)


async def execute(job: Job, extras: tuple[str, ...]) -> dict[str, Any]:
    worker = await asyncio.to_thread(_start, await prepare(extras))
    try:
        return await asyncio.to_thread(_exchange, worker, job)
    finally:
        worker.kill()


def _install(extras: tuple[str, ...]) -> list[str]:
    """Copy the packages to a folder of their own, where the guest's Python compiles them once."""
    try:
        runtime = metadata.version("pyeryx")
    except metadata.PackageNotFoundError:
        raise UnavailableError("it needs pyeryx, which needs Python 3.12") from None
    for path in map(Path, packages.locate(extras).paths):
        if (wheel := path / "WHEEL").is_file() and "-none-any" not in wheel.read_text(encoding="utf-8"):
            raise InputError(
                f"Programs run in WebAssembly here, which can't load the compiled code of {path.stem}. "
                f"Name only pure-Python packages in {packages.VARIABLE}, or set sandbox to e2b."
            )
    paths = packages.locate(PACKAGES + extras).paths  # Their .dist-info folders name their versions.
    folder = (
        cache_folder().absolute() / "wasm" / hashlib.sha256(repr([runtime, paths]).encode()).hexdigest()[:16]
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        if not folder.exists():
            (draft := Path(scratch, "packages")).mkdir()
            for path in map(Path, paths):
                if path.is_dir():
                    shutil.copytree(
                        path, draft / path.name, ignore=shutil.ignore_patterns("__pycache__", "tests")
                    )
                else:
                    shutil.copy(path, draft)
            if (outcome := _exchange(_start(_command(draft, writable=True)), WARM_UP)).get("report") != "{}":
                raise UnavailableError(f"it failed to import its packages ({outcome})")
            draft.rename(folder)
    return _command(folder, writable=False)


def _command(folder: Path, writable: bool) -> list[str]:
    search = [packages.folder_of("pyeryx")]
    return launch.command("wasm_worker", "work", search, packages=str(folder), writable=writable)


def _start(command: list[str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=ENVIRONMENT
    )


def _exchange(worker: subprocess.Popen[bytes], job: Job) -> dict[str, Any]:
    assert worker.stdin and worker.stdout
    with worker:
        # Its input stays open meanwhile: the worker takes the end of it for this process's death.
        worker.stdin.write(job.encode())
        worker.stdin.flush()
        reply = worker.stdout.read()
    if not reply:
        raise ConnectionError(f"its WebAssembly worker ended with status {worker.returncode}")
    return json.loads(reply)
