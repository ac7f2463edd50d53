"""The client of the WebAssembly executor, which starts a worker process for each program."""

import asyncio
import hashlib
import io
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
from . import launch, packages, parcel
from .job import Job
from .launch import UnavailableError

PACKAGES = ("sympy", "pytest")
WARM_UP = Job("import sympy, pytest", files={}, seconds=600, megabytes=1024, characters=1000)
ENVIRONMENT = {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}  # Windows needs it.

_folders: dict[tuple[str, ...], asyncio.Future[Path]] = {}


async def prepare(extras: tuple[str, ...], code: str = "") -> Path:
    """The folder of the packages that a worker is given."""
    known = _folders.get(extras)
    if not known or (known.done() and known.exception()):
        known = _folders[extras] = asyncio.ensure_future(asyncio.to_thread(_install, extras))
    return await asyncio.shield(known)


async def execute(job: Job, extras: tuple[str, ...]) -> dict[str, Any]:
    worker = await asyncio.to_thread(_Worker, await prepare(extras), writable=False)
    try:
        return await asyncio.to_thread(worker.exchange, job)
    finally:
        worker.process.kill()


def _install(extras: tuple[str, ...]) -> Path:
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
            if (outcome := _Worker(draft, writable=True).exchange(WARM_UP)).get("report") != "{}":
                raise UnavailableError(f"it failed to import its packages ({outcome})")
            draft.rename(folder)
    return folder


class _Worker:
    def __init__(self, folder: Path, writable: bool) -> None:
        search = [packages.folder_of("pyeryx")]
        # The worker removes it too, in case this process is killed.
        self.inbox = tempfile.TemporaryDirectory(prefix="ripieno-", ignore_cleanup_errors=True)
        command = launch.command(
            "wasm_worker", "work", search, packages=str(folder), writable=writable, inbox=self.inbox.name
        )
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=ENVIRONMENT
        )

    def exchange(self, job: Job) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        with self.inbox, self.process:
            # Its input stays open meanwhile: the worker takes the end of it for this process's death.
            self.process.stdin.writelines(job.pack())
            self.process.stdin.flush()
            reply = self.process.stdout.read()
        try:
            return parcel.unpack(io.BytesIO(reply))
        except ValueError:
            status = self.process.returncode
            raise ConnectionError(f"its WebAssembly worker ended with status {status}") from None
