"""One long-lived event loop, for clients that belong to a loop and for running async code from sync code."""

import asyncio
import os
import sys
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from .garbage import InFlight
from .state.errors import InputError
from .threads import LoopThreads

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

T = TypeVar("T")

_THREAD = "ripieno-loop"

_starting = threading.Lock()
_in_flight = InFlight()


def _new_loop() -> asyncio.AbstractEventLoop:
    loop = new_event_loop()
    loop.set_default_executor(LoopThreads())
    return loop


@cache
def _loop() -> tuple[asyncio.AbstractEventLoop, int]:
    """The loop, and the id of the process in which it runs."""
    loop = _new_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD, daemon=True).start()
    return loop, os.getpid()


def _submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    with _starting:
        loop, owner = _loop()
    if owner != os.getpid():
        # The child has no loop, and shares its parent's connections: it would hang or read another's reply.
        work.close()
        raise InputError(
            "This process was forked after Ripieno had been used. Start processes with "
            'multiprocessing.get_context("spawn"), or use threads, graph.batch or aask.'
        )
    return asyncio.run_coroutine_threadsafe(_never_logged(work), loop)


async def _never_logged(work: Coroutine[Any, Any, T]) -> T:
    """If work fails just as its caller gives up, nobody reads the failure, and asyncio would print it."""
    if task := asyncio.current_task():
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return await work


async def in_background(work: Coroutine[Any, Any, T]) -> T:
    """Await `work` on the background loop, from any loop. Cancelling the caller cancels the work."""
    with _in_flight:
        if threading.current_thread().name == _THREAD:
            return await work
        return await asyncio.wrap_future(_submit(work))


def refuse_to_block_the_loop(work: Coroutine[Any, Any, Any] | None = None) -> None:
    if threading.current_thread().name == _THREAD:
        if work:
            work.close()
        raise InputError(
            "In an async check or tool, `ask`, `invoke` and `batch` would hang. "
            "Await `aask` or `ainvoke`, or make it a plain function."
        )


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Block until `work` is done. Safe inside a running loop, as in a notebook."""
    refuse_to_block_the_loop(work)
    future = _submit(work)
    try:
        return future.result()
    finally:
        future.cancel()


def run_to_its_end(work: Coroutine[Any, Any, T]) -> T:
    """Like `wait_for`, but on a loop of its own, and Ctrl-C is raised only once `work` has tidied up."""
    refuse_to_block_the_loop(work)
    loop, ended = _new_loop(), threading.Event()
    task = loop.create_task(work)

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))
            ended.set()

    threading.Thread(target=run, daemon=True).start()
    return _result_of(task, ended)


def run_as_a_command(work: Coroutine[Any, Any, T]) -> T:
    """Like `run_to_its_end`, but on the background loop, so that its calls need not change threads.

    It is for work that has the process to itself, since all other calls wait whenever it blocks.
    """

    ended = threading.Event()

    async def start() -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        task.add_done_callback(lambda _: ended.set())
        return task

    return _result_of(wait_for(start()), ended)


def _result_of(task: asyncio.Task[T], ended: threading.Event) -> T:
    def wait() -> None:
        while not ended.wait(0.1):  # On Windows, Ctrl-C can't interrupt a wait that has no end.
            pass

    try:
        wait()
    except BaseException:
        with suppress(RuntimeError):  # The loop has just closed.
            task.get_loop().call_soon_threadsafe(task.cancel)
        wait()
        raise
    return task.result()
