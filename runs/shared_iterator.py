"""An iterator that blocks, read by many workers."""

import asyncio
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Generic, TypeVar

T = TypeVar("T")


class SharedIterator(Generic[T]):
    """Each trip to a thread reads several items, since on a busy loop a trip is slow."""

    def __init__(self, items: Iterator[T], *, at_a_time: int) -> None:
        self._items, self._at_a_time = items, at_a_time
        self._read, self._reading = deque[T](), asyncio.Lock()

    async def next(self) -> T | None:
        """None once there are no more."""
        if not self._read:
            async with self._reading:
                if not self._read:
                    self._read += await asyncio.to_thread(list, islice(self._items, self._at_a_time))
        return self._read.popleft() if self._read else None
