"""A two-round debate with a program agent, against the same chain of calls through the bare client."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import partial

from openai import AsyncOpenAI
from openai.types.chat import ChatCompletionMessageParam

from ripieno.graphs.debate import graph

from . import Figure
from .timing import ANSWER, loopback_model, side_by_side

QUESTION = "What is six times seven?"


def measure() -> list[Figure]:
    with loopback_model(delay=0.5) as url:
        os.environ.update(OPENAI_BASE_URL=url, OPENAI_API_KEY="none")
        return asyncio.run(_measure())


async def _measure() -> list[Figure]:
    async with AsyncOpenAI() as client:
        bare = partial(_bare_debate, client)
        one, one_bare = await side_by_side(_debate, bare, repeats=3)
        many, many_bare = await side_by_side(partial(_hundred, _debate), partial(_hundred, bare), repeats=3)
    return [
        (
            "one two-round debate at 0.5 s a call, against the bare `openai` client",
            one / one_bare,
            "at most 1.10",
        ),
        ("100 of those at once", many / many_bare, "at most 2"),
    ]


async def _hundred(work: Callable[[], Awaitable[None]]) -> None:
    await asyncio.gather(*(work() for _ in range(100)))


async def _debate() -> None:
    result = await graph.ainvoke({"question": QUESTION}, context={"model": "openai:mock", "concurrency": 300})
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
