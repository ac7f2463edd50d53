"""Serves a review's page on loopback, until the command is told to end."""

import os
import secrets
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

import uvicorn

from ...runs.drafts import PRIVATE
from ...state.errors import InputError
from ..review import Review
from .app import create_app
from .desk import Desk
from .updating import Updater
from .writer import write_apart

SHUTDOWN_SECONDS = 5
_DOOR = "open-review.html"


def serve(
    review: Review,
    port: int,
    *,
    in_browser: bool,
    on_ready: Callable[[str], None],
    on_remark: Callable[[str], None],
) -> None:
    """`on_ready` is given the page's address. The caller writes the output once more afterwards."""
    secret = secrets.token_hex(16)
    with _listen(port) as listener, Updater(partial(write_apart, review.path), on_remark) as updater:
        app = create_app(Desk(review, updater), secret)
        server = uvicorn.Server(
            uvicorn.Config(
                app,
                log_level="error",
                ws="none",
                lifespan="off",
                proxy_headers=False,
                timeout_graceful_shutdown=SHUTDOWN_SECONDS,
            )
        )
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/{secret}/"
        opening = _opened(address, review.folder) if in_browser and _has_browser() else nullcontext()
        with _ending_quietly(server), opening:
            on_ready(address)
            server.run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            f"Can't listen on port {port}: {os.strerror(error.errno or 0)}. Choose another --port."
        ) from None
    # Otherwise a reply's body waits 40 ms for its headers to be acknowledged. Connections inherit it.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _ending_quietly(server: uvicorn.Server) -> Iterator[None]:
    """uvicorn raises a signal again once it has stopped, which would end us before the output is written."""
    signals = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Under nohup, a hang-up stays ignored.
    before = {
        one: signal.signal(one, lambda *_: setattr(server, "should_exit", True))
        for one in signals
        if signal.getsignal(one) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for one, handler in before.items():
            signal.signal(one, handler)


def _has_browser() -> bool:
    """With no display, Python would start a text browser in the terminal."""
    return sys.platform in ("darwin", "win32") or any(
        map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )


@contextmanager
def _opened(address: str, folder: Path) -> Iterator[None]:
    """Every user can read a browser's arguments, so it is given a private file that leads to the address.

    The file is in the batch's folder, since a browser in a sandbox has a temporary folder of its own.
    """
    door = folder / _DOOR
    try:
        door.unlink(missing_ok=True)
        door.touch(PRIVATE, exist_ok=False)
        door.write_text(
            f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">', encoding="utf-8"
        )
    except OSError as error:
        raise InputError(f"Can't write in {folder}: {error.strerror}.") from None
    # Some browsers' commands return only when their window is closed.
    threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()
    try:
        yield
    finally:
        door.unlink(missing_ok=True)
