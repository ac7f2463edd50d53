"""The client of the fork servers, which run programs in CPython under the kernel's guards."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import tempfile
from typing import Any

from ...state.errors import ServiceError
from . import launch, packages

# Each mix of these that programs name gets a server, so a plain program never waits for an import.
PRELOADED = ("numpy", "sympy", "pytest")
START_SECONDS = 120
# Numerical libraries reserve memory for each thread, and a thread pool doesn't survive a fork.
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "PATH": os.defpath,
}


class UnavailableError(ServiceError):
    """This executor can't start here."""


class ForkServer:
    """Blocks until the server has run an empty program under every guard."""

    def __init__(self, extras: tuple[str, ...], preload: tuple[str, ...]) -> None:
        if sys.platform != "linux":
            raise UnavailableError("it needs Linux")
        paths, folders = packages.locate(PRELOADED + extras)
        search = [packages.folder_of("landlock"), packages.folder_of("pyseccomp")]
        self.control, theirs = socket.socketpair()
        with theirs, tempfile.TemporaryFile() as log:
            self.process = subprocess.Popen(
                launch.command(
                    "forkserver", "serve", search, packages=paths, package_folders=folders, preload=preload
                ),
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                stderr=log,
                cwd="/",
                env={**ENVIRONMENT, "TMPDIR": tempfile.gettempdir()},
                start_new_session=True,  # Ctrl-C is for Ripieno, which then hangs up.
            )
            theirs.close()
            self.control.settimeout(START_SECONDS)
            try:
                ready = self.control.recv(1)
            except TimeoutError:
                ready = None
            if not ready:
                self.stop()
                log.seek(0)
                reason = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise UnavailableError(f"Its fork server didn't start ({reason or 'no reason given'}).")
        self.control.setblocking(False)

    def stop(self) -> None:
        self.control.close()
        self.process.kill()
        self.process.wait()


_servers: dict[tuple[tuple[str, ...], tuple[str, ...]], asyncio.Future[ForkServer]] = {}


async def server(extras: tuple[str, ...], code: str = "") -> ForkServer:
    """The live server that suits `code`, started if need be."""
    key = (extras, tuple(name for name in PRELOADED if name in code))
    known = _servers.get(key)
    if not known or (known.done() and (known.exception() or known.result().process.poll() is not None)):
        known = _servers[key] = asyncio.ensure_future(asyncio.to_thread(ForkServer, *key))
    return await asyncio.shield(known)


async def execute(job: bytes, forks: ForkServer) -> dict[str, Any]:
    """Hanging up, as a cancelled or killed caller does, makes the supervisor kill the program."""
    loop = asyncio.get_running_loop()
    ours, theirs = socket.socketpair()
    with ours:
        ours.setblocking(False)
        with theirs:
            socket.send_fds(forks.control, [b"+"], [theirs.fileno()])
        await loop.sock_sendall(ours, job)
        reply = bytearray()
        while chunk := await loop.sock_recv(ours, 1 << 16):
            reply += chunk
    if not reply:
        raise ConnectionError("the program's supervisor was killed")
    return json.loads(reply)
