"""Reads a file in another process, so that one which exhausts or crashes a parser harms nothing else."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from ..state.errors import InputError, ServiceError
from ..tools.cores import CORES
from . import limits

Returned = TypeVar("Returned")

_LOOK_EVERY = 0.02
"""Seconds."""
_KEPT_BYTES = 400_000_000
"""A worker that has grown past this is not kept, as a process seldom gives memory back."""
_PATIENCE = 5
"""The limit is on the processor's time. A worker that only waits gets this many times as long."""
# Unlike `multiprocessing`, this neither forks nor runs the user's main script again.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.worker import serve; serve()"
# Libraries would otherwise reserve address space for every core.
_FRUGAL = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


class ReaderStoppedError(InputError):
    """The file took its reader past a limit, or crashed it."""


def contained(function: Callable[..., Returned], name: str, data: bytes, *more: Any) -> Returned:
    """`function(name, data, *more)`, within the memory and time that a file of this size is allowed.

    It blocks, and may be called from any thread. The function must be one that can be imported.
    """
    memory, seconds = limits.memory_for(len(data)), limits.seconds_for(len(data))
    with _pool.places:
        worker = _pool.take()
        try:
            outcome, value = worker.run(pickle.dumps((function, name, data, *more)), memory, seconds)
        except BaseException:
            _pool.end(worker)
            raise
        if outcome in ("returned", "raised") and worker.peak < _KEPT_BYTES:
            _pool.idle.append(worker)
        else:
            _pool.end(worker)
    if outcome == "returned":
        return value
    if outcome == "raised":
        raise value
    cause = {
        "memory": f"takes more than {memory // 10**6:,} MB of memory to read",
        "time": f"takes more than {seconds:,.0f} seconds to read",
        "crash": "crashed the program that reads it",
    }[outcome]
    error = ReaderStoppedError(f"{name} {cause}, so it may be damaged. Save it again, or split it.")
    if value:
        error.add_note(value)  # The reader's traceback, for whoever reports it.
    raise error


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *(str(Path(folder).absolute()) for folder in sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, **_FRUGAL},
            start_new_session=True,  # Ctrl-C is ours to handle, and no fault of the file.
        )
        self.pipes = cast(list[IO[bytes]], [self.process.stdin, self.process.stdout, self.process.stderr])
        self.peak = 0
        self._passed_limit: str | None = None

    def run(self, job: bytes, memory: int, seconds: float) -> tuple[str, Any]:
        jobs, replies, _ = self.pipes
        done, watch = threading.Event(), None
        try:
            pickle.dump((job, memory), jobs)
            jobs.flush()
            pid, spent = pickle.load(replies)
            watch = threading.Thread(
                target=self._watch, args=(done, pid, spent, memory, seconds), daemon=True
            )
            watch.start()
            reply = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            reply = None
        finally:
            done.set()
        if watch is None:
            self.process.kill()
            said = self.pipes[2].read().decode(errors="replace").strip().rpartition("\n")[2]
            raise ServiceError(f"The process that reads files did not start. {said}".strip())
        watch.join()
        return (self._passed_limit, None) if self._passed_limit else reply or ("crash", None)

    def _watch(self, done: threading.Event, pid: int, spent: float, memory: int, seconds: float) -> None:
        # Looks are counted, since the clock runs on while a laptop sleeps.
        for looks in count(1):
            if done.wait(_LOOK_EVERY):
                return
            import psutil

            with suppress(psutil.Error):
                process = psutil.Process(pid)
                self.peak = max(self.peak, process.memory_info().rss)
                used = max(sum(process.cpu_times()[:2]) - spent, looks * _LOOK_EVERY / _PATIENCE)
                if self.peak > memory or used > seconds:
                    self._passed_limit = "memory" if self.peak > memory else "time"
                    self.process.kill()
                    return


class _Pool:
    def __init__(self) -> None:
        # With two at least, one slow file doesn't hold up everyone else's.
        self.places = threading.Semaphore(max(CORES, 2))
        self.idle: list[_Worker] = []
        self.workers: set[_Worker] = set()

    def take(self) -> _Worker:
        with suppress(IndexError):
            while (worker := self.idle.pop()).process.poll() is not None:
                self.end(worker)
            return worker
        try:
            self.workers.add(worker := _Worker())
        except OSError as error:
            raise ServiceError(f"The process that reads files did not start: {error.strerror}.") from None
        return worker

    def end(self, worker: _Worker) -> None:
        self.workers.discard(worker)
        worker.process.kill()
        worker.process.wait()
        for pipe in worker.pipes:
            with suppress(OSError):
                pipe.close()

    def end_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self.end(self.idle.pop())

    def disown(self) -> None:
        """A forked copy of us must neither talk to our workers nor keep them alive."""
        with Path(os.devnull).open("r+b") as nothing:
            for pipe in (pipe for worker in self.workers for pipe in worker.pipes):
                os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)
        for worker in self.workers:
            worker.process.returncode = 0
        self.__init__()


_pool = _Pool()
atexit.register(_pool.end_idle)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_pool.disown)
