"""How checkpoints and prompts grow over a conductor's rounds, and how many runs can wait at once."""

import asyncio
import json
import os
from os.path import commonprefix

from langgraph.checkpoint.sqlite import SqliteSaver

import ripieno
from ripieno.graphs.meta import graph
from ripieno.models.tokens import text_tokens
from support.openai_mock import OpenAIMock
from support.scripted import consult, final, program, role_of

from . import Figure

RUNS = 200


def measure() -> list[Figure]:
    with OpenAIMock() as model:
        os.environ.update(model.env, RIPIENO_MODEL="openai:mock")
        model.reply = lambda body: _endless(body, len(model.requests))
        short = _checkpoint_bytes(16)
        repeated = _repeated_share(model.requests)
        long = _checkpoint_bytes(160)
        shared = _shared_by_attempts(model)
        model.reply, model.delay = final(1), 3
        asyncio.run(_all_at_once())
    return [
        ("checkpoint bytes after 160 rounds, against 16", long / short, "at most 15"),
        ("share of a 16-round run's input tokens that are a prefix already sent", repeated, "at least 0.85"),
        ("share of each attempt's prompt about a long document that all attempts begin with", shared, ""),
        (f"share of {RUNS} concurrent runs with a call in flight at once", model.peak / RUNS, "1"),
    ]


def _endless(body: dict, call: int) -> str:
    """Turns and replies of about the length that GPT-4 wrote, each different from its first word."""
    if role_of([message["content"] for message in body["messages"]]) == "conductor":
        return consult("Analyst", f"{call}. " + "Examine this part of the problem. " * 15)
    return f"{call}. " + "Here is what I found in it. " * 30


def _checkpoint_bytes(rounds: int) -> int:
    with SqliteSaver.from_conn_string(":memory:") as saver:
        result = ripieno.ask("Why?", strategy="meta", rounds=rounds, max_calls=2 * rounds, checkpointer=saver)
        assert result["steps"][-1]["round"] == rounds
        return len(saver.conn.serialize())


def _shared_by_attempts(model: OpenAIMock) -> float:
    """The least share of any attempt, in a dispute that takes both methods to four attempts."""
    first = len(model.requests)
    model.reply = lambda body: f"{program('ans = 1 + 1')}\n{final(len(model.requests))}"
    lease = "".join(f"Clause {n}. The tenant keeps room {n} clean.\n" for n in range(1000))
    ripieno.ask("How many rooms?", files={"lease.txt": lease}, form="exact", max_calls=4)
    prompts = [json.dumps(request["messages"]) for request in model.requests[first:]]
    assert len(prompts) == 4
    return text_tokens(commonprefix(prompts)) / max(map(text_tokens, prompts))  # noqa: RUF071


def _repeated_share(requests: list[dict]) -> float:
    """Over every call of the run, the experts' too."""
    prompts = [json.dumps(request["messages"]) for request in requests]
    repeated = sum(
        max((text_tokens(commonprefix([prompt, earlier])) for earlier in prompts[:n]), default=0)  # noqa: RUF071
        for n, prompt in enumerate(prompts)
    )
    return repeated / sum(map(text_tokens, prompts))


async def _all_at_once() -> None:
    await asyncio.gather(*(graph.ainvoke({"question": "Why?"}) for _ in range(RUNS)))
