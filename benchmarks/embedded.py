"""What the embedded model gains from batching parallel calls, and from a cached prefix."""

import asyncio
import time

from langchain_core.messages import HumanMessage

from ripieno.models import gate
from ripieno.models.call import Call

from . import Figure

PARALLEL = 4
SUBJECTS = ("a lighthouse", "a glacier", "an orchard", "a railway", "a harbour")


def measure() -> list[Figure]:
    return asyncio.run(_measure())


async def _measure() -> list[Figure]:
    await _call("Hello.", 1)
    alone = await _tokens_per_second(SUBJECTS[:1])
    together = await _tokens_per_second(SUBJECTS[1:])
    document = " ".join(f"Entry {number} of the log reports calm seas." for number in range(40))
    cold = await _seconds(f"{document} Was there a storm?")
    cached = await _seconds(f"{document} How were the seas?")
    return [
        (
            f"embedded model: tokens a second of {PARALLEL} calls at once, against one",
            together / alone,
            "above 1",
        ),
        ("embedded model: time to read a 450-token prompt, cached against cold", cached / cold, "below 1"),
    ]


async def _call(prompt: str, tokens: int) -> int:
    call = Call("local", [HumanMessage(prompt)], temperature=0, reply_tokens=tokens, concurrency=PARALLEL)
    return (await gate.send(call)).usage["output_tokens"]


async def _tokens_per_second(subjects: tuple[str, ...]) -> float:
    started = time.perf_counter()
    tokens = await asyncio.gather(
        *(_call(f"Tell a long story about {subject}.", 120) for subject in subjects)
    )
    return sum(tokens) / (time.perf_counter() - started)


async def _seconds(prompt: str) -> float:
    started = time.perf_counter()
    await _call(prompt, 1)
    return time.perf_counter() - started
