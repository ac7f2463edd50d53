"""A warm interpreter that forks a supervisor for each connection. It never reads a job itself."""

import gc
import io
import os
import signal
import socket
import sys
from contextlib import ExitStack
from typing import NoReturn

from . import parcel
from .guards import Guards
from .preloading import import_all
from .supervisor import fresh_folder, supervise

EMPTY_JOB = {"code": "", "seconds": 60, "megabytes": 64, "characters": 0, "wants_outputs": False}


def serve(packages: list[str], package_folders: list[str], preload: list[str]) -> None:
    """Standard input is a socket that brings the connections. The server ends when it closes."""
    guards = Guards(packages, package_folders)
    sys.path[:] = [*(path for path in sys.path if path.startswith(sys.base_prefix)), *package_folders]
    guards.hide_unreadable_modules()
    import_all(["site", *preload])  # Every program is given its `exit` from `site`.
    sys.stdout.reconfigure(line_buffering=True, errors="replace")  # pyright: ignore[reportAttributeAccessIssue]
    with fresh_folder() as folder:  # Raises where the kernel lacks a guard.
        supervise(io.BytesIO(*parcel.pack(EMPTY_JOB)), folder, guards.apply)
    gc.freeze()  # Or each collection would copy the pages that the forks share.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    control = socket.socket(fileno=0)
    control.send(b"+")
    while connections := socket.recv_fds(control, 1, 1)[1]:
        if os.fork() == 0:
            control.detach()
            _answer(socket.socket(fileno=connections[0]), guards)
        os.close(connections[0])


def _answer(connection: socket.socket, guards: Guards) -> NoReturn:
    def confine() -> None:
        _reseed()
        guards.apply()

    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        connection.setblocking(True)
        with ExitStack() as afterwards:  # Removing a folder is slow, so the reply goes first.
            try:
                folder = afterwards.enter_context(fresh_folder())
                with connection.makefile("rb") as request:
                    outcome = supervise(request, folder, confine, connection.fileno())
            except Exception as error:
                outcome = {"failure": str(error)}
            for piece in parcel.pack(outcome):
                connection.sendall(piece)
            connection.close()
    finally:
        os._exit(0)


def _reseed() -> None:
    """A fork inherits its generators' states. Only the `random` module renews its own."""
    for name in ("numpy.random", "sympy.core.random"):
        if module := sys.modules.get(name):
            module.seed()
