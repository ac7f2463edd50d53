"""The loop on which calls are made."""

import asyncio
import gc
import threading

from ripieno.background import in_background


async def test_work_that_fails_as_its_caller_gives_up_prints_nothing(caplog):
    begun, ended = threading.Event(), threading.Event()

    async def work():
        try:
            begun.set()
            await asyncio.sleep(60)
        finally:
            ended.set()
            raise ConnectionError("The server hung up too.")

    caller = asyncio.create_task(in_background(work()))
    await asyncio.to_thread(begun.wait)
    caller.cancel()
    await asyncio.to_thread(ended.wait)
    await in_background(asyncio.sleep(0))
    gc.collect()  # A failure that nobody has read is logged when its task is collected.

    assert caller.cancelled()
    assert not caplog.records
