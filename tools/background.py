"""One long-lived event loop, for clients that belong to a loop and for running async code from sync code."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

_starting = threading.Lock()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="ripieno", daemon=True).start()
    return loop


def _submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    with _starting:
        return asyncio.run_coroutine_threadsafe(work, _loop())


async def in_background(work: Coroutine[Any, Any, T]) -> T:
    """Await `work` on the background loop, from any loop. Cancelling the caller cancels the work."""
    return await asyncio.wrap_future(_submit(work))


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Block until `work` is done. Safe inside a running loop, as in a notebook."""
    future = _submit(work)
    try:
        return future.result()
    finally:
        future.cancel()
