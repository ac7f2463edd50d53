"""Self-consistency with five samples through `ripieno serve`, against optillm's, both with default flags.

Install optillm in an environment of its own, and put its `optillm` on PATH. Without it there are no figures.
"""

import asyncio
import shutil
import sys
from functools import partial
from pathlib import Path

from openai import AsyncOpenAI

from . import Figure
from .model import ANSWER
from .timing import RIPIENO, loopback_model, serving, side_by_side

CONCURRENT = 50
OFFLINE = {"HF_HUB_OFFLINE": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "GRADIO_ANALYTICS_ENABLED": "False"}


def measure() -> list[Figure]:
    if not (optillm := shutil.which("optillm")):
        print(__doc__, file=sys.stderr)
        return []
    with (
        loopback_model(delay=2) as model,
        serving(RIPIENO, "serve") as ours,
        serving(optillm, "--base-url", model, HOME=str(Path.cwd()), **OFFLINE) as theirs,
    ):
        return asyncio.run(_measure(f"{ours}/v1", f"{theirs}/v1"))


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
        (f"the same at {CONCURRENT} at once: times its requests a second", ratios[1], "at least 4.5"),
    ]


async def _send(url: str, model: str, count: int) -> None:
    async with AsyncOpenAI(base_url=url, api_key="none", max_retries=0) as client:
        ask = partial(
            client.chat.completions.create, model=model, messages=[{"role": "user", "content": "Why?"}]
        )
        replies = await asyncio.gather(*(ask() for _ in range(count)))
    assert all(ANSWER in reply.choices[0].message.content for reply in replies)
