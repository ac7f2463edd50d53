"""The process in which `isolation` has files read. Jobs come on standard input, and replies go out."""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

from ..state.errors import RipienoError

_RESERVED_BYTES = 3_000_000_000
"""Address space that libraries may set aside without using it."""


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _end_with_parent(os.dup(2))
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # Libraries print warnings.
        os.dup2(nothing, stream)
    os.chdir(Path(sys.executable).anchor)  # Windows can't delete a folder that a process is in.
    jobs: SimpleQueue[tuple[bytes, int]] = SimpleQueue()
    threading.Thread(target=_receive, args=(requests, jobs), daemon=True).start()
    while True:
        _do(*jobs.get(), replies)


def _receive(requests: BinaryIO, jobs: SimpleQueue[tuple[bytes, int]]) -> None:
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:
        os._exit(0)  # The parent is gone.


def _do(job: bytes, memory: int, replies: BinaryIO) -> None:
    # On Windows, the process that the parent started may be only a launcher.
    replies.write(pickle.dumps((os.getpid(), time.process_time())))
    replies.flush()
    try:
        _bound(memory)
        function, *arguments = pickle.loads(job)
        reply = pickle.dumps(("returned", function(*arguments)))
    except BaseException as error:  # A panic in a library written in Rust is no `Exception`.
        reply = pickle.dumps(_failure(error))
    replies.write(reply)
    replies.flush()


def _failure(error: BaseException) -> tuple[str, Any]:
    if isinstance(error, MemoryError):
        return "memory", None
    if isinstance(error, RipienoError):
        return "raised", error
    return "crash", "".join(traceback.format_exception(error))


def _end_with_parent(pipe: int) -> None:
    """Linux signals when the pipe's other end closes, even if native code never lets our thread run."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def _bound(memory: int) -> None:
    """The parent watches our memory. This holds even if it is too busy to look."""
    if sys.platform == "linux":
        import resource

        most, ceiling = memory + _RESERVED_BYTES, resource.getrlimit(resource.RLIMIT_AS)[1]
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(resource.RLIMIT_AS, (most, ceiling))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
