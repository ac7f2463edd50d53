"""What the benchmarks share: a model with a fixed delay, a server before it, and timing side by side."""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from support.servers import Process, clean_environment, free_port, responds

ROOT = Path(__file__).parents[1]
RIPIENO = Path(sys.executable).with_name("ripieno")


@contextmanager
def loopback_model(delay: float) -> Iterator[str]:
    """Gives the URL of a model in another process, so that its work is not counted as ours.

    Meanwhile it is the default model, and the working folder and the saved runs are temporary.
    """
    command = [sys.executable, "-m", "benchmarks.model", str(delay)]
    with (
        subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as model,
        TemporaryDirectory() as folder,
        chdir(folder),
    ):
        try:
            assert model.stdout
            url = model.stdout.readline().strip()
            own = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "RIPIENO_MODEL": "openai:mock"}
            environment = clean_environment(RIPIENO_HOME=folder, **own)
            os.environ.clear()
            os.environ.update(environment)
            yield url
        finally:
            model.kill()


@contextmanager
def serving(*command: object, health: str = "health", **variables: str) -> Iterator[str]:
    """Runs a server that takes --host and --port, and gives its address."""
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    words, ready = [*command, "--host", "127.0.0.1", "--port", port], partial(responds, f"{address}/{health}")
    with Process(words, Path(f"{port}.log"), ready, env={**os.environ, **variables}):
        yield address


async def command(*words: object) -> str:
    """Gives its standard output."""
    done = await asyncio.to_thread(
        subprocess.run, list(map(str, words)), stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


async def at_once(work: Callable[[], Awaitable[object]], count: int) -> None:
    await asyncio.gather(*(work() for _ in range(count)))


async def side_by_side(
    *works: Callable[[], Awaitable[object]], repeats: int, warm_up: bool = True
) -> list[float]:
    """The median seconds of each work. They take turns. A work that returns a float has timed itself."""
    seconds: list[list[float]] = [[] for _ in works]
    for _ in range(repeats + warm_up):
        for times, work in zip(seconds, works, strict=True):
            started = time.perf_counter()
            own = await work()
            times.append(own if isinstance(own, float) else time.perf_counter() - started)
    return [median(times[warm_up:]) for times in seconds]
