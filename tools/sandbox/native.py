"""The client of the fork servers, which run programs in CPython under the kernel's guards."""

import asyncio
import atexit
import io
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any

from . import launch, packages, parcel, preloading
from .job import Job
from .launch import UnavailableError

MAX_SERVERS = 8
"""For different sets of packages. All further sets share one more, which has imported everything."""
START_SECONDS = 120


class ForkServer:
    """Blocks until the server has run an empty program under every guard."""

    def __init__(self, extras: tuple[str, ...], preload: tuple[str, ...]) -> None:
        if sys.platform != "linux":
            raise UnavailableError("it needs Linux")
        paths, folders = packages.locate(preloading.PACKAGES + extras)
        search = [packages.folder_of("landlock"), packages.folder_of("pyseccomp")]
        self.control, theirs = socket.socketpair()
        with theirs, tempfile.TemporaryFile() as log:
            self.process = subprocess.Popen(
                launch.command(
                    "forkserver", "serve", search, packages=paths, package_folders=folders, preload=preload
                ),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=log,
                cwd="/",
                env={**launch.ENVIRONMENT, "PATH": os.defpath, "TMPDIR": tempfile.gettempdir()},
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
                raise UnavailableError(reason or "its fork server didn't start")
        self.control.setblocking(False)
        atexit.register(self.stop)

    def stop(self) -> None:
        self.control.close()
        self.process.kill()
        self.process.wait()


_servers: dict[tuple[tuple[str, ...], tuple[str, ...]], asyncio.Future[ForkServer]] = {}


async def prepare(extras: tuple[str, ...], code: str = "") -> ForkServer:
    """A live server that has imported the packages that `code` names, so a plain program waits for none."""
    others = await asyncio.to_thread(packages.modules, extras) if extras else []
    key = (extras, preloading.modules_for(code, others))
    if key[1] and key not in _servers and len(_servers) >= MAX_SERVERS:
        key = (extras, preloading.every_module(others))
    known = _servers.get(key)
    if not known or (known.done() and (known.exception() or known.result().process.poll() is not None)):
        known = _servers[key] = asyncio.ensure_future(asyncio.to_thread(ForkServer, *key))
    return await asyncio.shield(known)


async def execute(job: Job, extras: tuple[str, ...]) -> dict[str, Any]:
    """Hanging up, as a cancelled or killed caller does, makes the supervisor kill the program."""
    server = await prepare(extras, job.source())
    loop = asyncio.get_running_loop()
    ours, theirs = socket.socketpair()
    with ours:
        ours.setblocking(False)
        with theirs:
            socket.send_fds(server.control, [b"+"], [theirs.fileno()])
        # A supervisor that has no room for the files says so and hangs up, before it has read them all.
        with suppress(ConnectionError):
            for piece in await asyncio.to_thread(job.pack) if job.files else job.pack():
                await loop.sock_sendall(ours, piece)
                await asyncio.sleep(0)  # Sending need never wait, and the loop has other work.
        reply = io.BytesIO()
        with suppress(ConnectionError):
            while chunk := await loop.sock_recv(ours, 1 << 18):
                reply.write(chunk)
    reply.seek(0)
    try:
        return parcel.unpack(reply)
    except ValueError:
        raise ConnectionError("the program's supervisor was killed") from None
