"""An iterator that blocks, read by many workers."""

import asyncio
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Generic, TypeVar

T = TypeVar("T")


class SharedIterator(Generic[T]):
    """One trip to a thread serves all who are waiting, since on a busy loop each trip is slow."""

    def __init__(self, items: Iterator[T]) -> None:
        self._items, self._read = items, deque[T]()
        self._reading, self._waiting = asyncio.Lock(), 0

    async def next(self) -> T | None:
        """None once there are no more."""
        if not self._read:
            self._waiting += 1
            async with self._reading:
                if not self._read:
                    self._read += await asyncio.to_thread(list, islice(self._items, self._waiting))
            self._waiting -= 1
        return self._read.popleft() if self._read else None
