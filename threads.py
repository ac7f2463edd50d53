"""Runs users' code on threads of its own.

A loop has only a few. Slow checks and tools would queue for them, and those that call Ripieno would hold
the very threads that their calls need.
"""

import asyncio
import inspect
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

MOST_THREADS = 1000

_is_users_code = ContextVar("is_users_code", default=False)


@cache
def _users_threads(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MOST_THREADS, thread_name_prefix="ripieno-user")


class LoopThreads(ThreadPoolExecutor):
    """A loop's default executor. Work from users' async code, such as a sync tool's `ainvoke`, goes apart."""

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        threads = _users_threads(os.getpid()) if _is_users_code.get() else super()
        return threads.submit(fn, *args, **kwargs)


@contextmanager
def users_code() -> Iterator[None]:
    marked = _is_users_code.set(True)
    try:
        yield
    finally:
        _is_users_code.reset(marked)


async def call_user_function(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call a sync or async function without letting it block or end the loop."""

    def call() -> Any:
        try:
            return function(*args, **kwargs)
        except StopIteration as error:  # A future can't carry it, and would never finish.
            raise RuntimeError(repr(error)) from error

    try:
        result = await asyncio.wrap_future(_users_threads(os.getpid()).submit(copy_context().run, call))
        with users_code():
            return await result if inspect.isawaitable(result) else result
    except SystemExit as error:
        raise RuntimeError(repr(error)) from error
