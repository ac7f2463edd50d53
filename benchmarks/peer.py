"""Self-consistency with five samples through `ripieno serve`, against optillm's.

Install optillm in an environment of its own, and put its `optillm` on PATH. Without it there are no figures.
"""

import asyncio
import shutil
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from openai import AsyncOpenAI

from support.servers import Process, clean_environment, free_port, responds

from . import Figure
from .timing import ANSWER, loopback_model, side_by_side

CONCURRENT = 50
OFFLINE = {"HF_HUB_OFFLINE": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "GRADIO_ANALYTICS_ENABLED": "False"}


def measure() -> list[Figure]:
    if not (optillm := shutil.which("optillm")):
        print(__doc__, file=sys.stderr)
        return []
    ripieno = Path(sys.executable).with_name("ripieno")
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        model = stack.enter_context(loopback_model(delay=2))
        environment = clean_environment(HOME=folder, OPENAI_BASE_URL=model, OPENAI_API_KEY="none", **OFFLINE)

        def serve(*command: object) -> str:
            port = free_port()
            ready = partial(responds, f"http://127.0.0.1:{port}/health")
            words = [*command, "--host", "127.0.0.1", "--port", port]
            stack.enter_context(Process(words, Path(folder, f"{port}.log"), ready, env=environment))
            return f"http://127.0.0.1:{port}/v1"

        # optillm has no limit on calls in flight, so ours is lifted to match.
        ours = serve(ripieno, "serve", "-m", "openai:mock", "--concurrency", 5 * CONCURRENT)
        return asyncio.run(_measure(ours, serve(optillm, "--base-url", model)))


async def _measure(ours: str, theirs: str) -> list[Figure]:
    ratios = []
    for count in (1, CONCURRENT):
        own, peer = await side_by_side(
            partial(_send, ours, "self-consistency", count),
            partial(_send, theirs, "self_consistency-mock", count),
            repeats=2,
        )
        ratios.append(peer / own)
    return [
        (
            "self-consistency through `serve` at 2 s a call: times faster than optillm",
            ratios[0],
            "at least 4",
        ),
        (f"the same at {CONCURRENT} at once: times its requests a second", ratios[1], "at least 3"),
    ]


async def _send(url: str, model: str, count: int) -> None:
    async with AsyncOpenAI(base_url=url, api_key="none", max_retries=0) as client:
        ask = partial(
            client.chat.completions.create, model=model, messages=[{"role": "user", "content": "Why?"}]
        )
        replies = await asyncio.gather(*(ask() for _ in range(count)))
    assert all(ANSWER in reply.choices[0].message.content for reply in replies)
