"""A two-round debate with a program agent, against the same chain of calls through the bare client."""

import asyncio
from functools import partial
from typing import Any

from openai import AsyncOpenAI
from openai.types.chat import ChatCompletionMessageParam

from ripieno.graphs.debate import graph

from . import Figure
from .model import ANSWER
from .timing import at_once, loopback_model, side_by_side

QUESTION = "What is six times seven?"


def measure() -> list[Figure]:
    with loopback_model(delay=0.5):
        return asyncio.run(_measure())


async def _measure() -> list[Figure]:
    async with AsyncOpenAI() as client:
        bare = partial(_bare_debate, client)
        one, one_bare = await side_by_side(_debate, bare, repeats=3)
        many, many_bare, batched = await side_by_side(
            partial(at_once, _debate, 100),
            partial(at_once, bare, 100),
            partial(asyncio.to_thread, _in_a_batch, 100),
            repeats=5,
        )
    return [
        (
            "one two-round debate at 0.5 s a call, against the bare `openai` client",
            one / one_bare,
            "at most 1.05",
        ),
        ("100 of those at once", many / many_bare, "at most 1.4"),
        ("the same with `graph.batch`", batched / many_bare, ""),
    ]


async def _debate() -> None:
    _require_whole(await graph.ainvoke({"question": QUESTION}))


def _in_a_batch(count: int) -> None:
    for result in graph.batch([{"question": QUESTION}] * count):
        _require_whole(result)


def _require_whole(result: dict[str, Any]) -> None:
    programs = [step["answer"] for step in result["steps"] if step["kind"] == "program"]
    assert (result["usage"]["calls"], programs) == (8, [ANSWER] * 2)


async def _bare_debate(client: AsyncOpenAI) -> None:
    async def agent(history: list[ChatCompletionMessageParam], calls: int) -> str:
        text = ""
        for _ in range(calls):
            reply = await client.chat.completions.create(model="mock", messages=history)
            text = reply.choices[0].message.content or ""
            history += [{"role": "assistant", "content": text}, {"role": "user", "content": "Go on."}]
        return text

    histories: list[list[ChatCompletionMessageParam]] = [
        [{"role": "user", "content": QUESTION}] for _ in range(3)
    ]
    for _ in range(2):
        replies = await asyncio.gather(*map(agent, histories, (1, 2, 1)))
        for history in histories:
            history[-1] = {"role": "user", "content": "\n".join(replies[1:])}
