"""What the benchmarks share: a model with a fixed delay, and timing side by side."""

import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from support.scripted import final, program

ANSWER = "42"
# Whichever method reads it, this reply gives the answer.
REPLY = f"{'Some reasoning. ' * 30}\n{program('ans = 6 * 7')}\n{final(ANSWER)}"


@contextmanager
def loopback_model(delay: float) -> Iterator[str]:
    """The URL of a model in another process, so that its work is not counted as ours."""
    command = [sys.executable, "-m", "support.openai_mock", "--delay", str(delay), "--reply", REPLY]
    tests = Path(__file__).parents[1] / "tests"
    with subprocess.Popen(command, cwd=tests, stdout=subprocess.PIPE, text=True) as model:
        try:
            assert model.stdout
            yield model.stdout.readline().strip()
        finally:
            model.kill()


async def side_by_side(*works: Callable[[], Awaitable[object]], repeats: int) -> list[float]:
    """The median seconds of each work. They take turns, after one turn to warm up."""
    seconds: list[list[float]] = [[] for _ in works]
    for _ in range(repeats + 1):
        for times, work in zip(seconds, works, strict=True):
            started = time.perf_counter()
            await work()
            times.append(time.perf_counter() - started)
    return [median(times[1:]) for times in seconds]
