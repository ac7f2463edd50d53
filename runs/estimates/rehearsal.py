"""Runs one row through its graph, with a stand-in for each reply, and notes the calls that it would make."""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from typing import Any, NamedTuple, cast

from ... import api
from ...models.call import Call
from ...models.replies import Reply
from ...models.sight import billed_tokens, image_urls
from ...models.tokens import MESSAGE_TOKENS, likely_tokens
from ...runtime.budget import Allowance
from ...runtime.journal import Journal, Payment
from ...state.result import usage_of
from ...state.steps import Step
from ..jobs import SampleJob
from .stand_ins import StandIns


class RehearsedCall(NamedTuple):
    call: Call
    input_tokens: int
    output_tokens: int


class _Rehearsal(Journal):
    """A journal that has a reply to every call, so that none reaches a model."""

    is_rehearsal = True

    def __init__(self, stand_ins: StandIns) -> None:
        super().__init__([], lambda line: None, {})
        self.calls: list[RehearsedCall] = []
        self._stand_ins = stand_ins

    @asynccontextmanager
    async def paying(self, call: Call, name: str, allowed: Allowance | None) -> AsyncIterator[Payment]:
        text = self._stand_ins.reply(call)
        self.calls.append(made := RehearsedCall(call, _prompt_tokens(call), likely_tokens(text)))
        usage = usage_of(1, made.input_tokens, made.output_tokens, None)
        yield Payment(None, Reply(text, usage, None))


async def rehearse(job: SampleJob, fetched: dict[str, Any], kind: str) -> list[RehearsedCall]:
    """The calls that the job takes if its plan says `kind`, and its first answers agree and pass."""
    arguments: dict[str, Any] = job.arguments() | fetched | {"on_words": None, "max_cost": None}
    if arguments.get("sandbox") == "e2b":
        arguments["sandbox"] = "local"  # Which needs no key, and costs nothing.
    if callable(job.check):
        arguments["check"] = lambda answer: True  # The user's own may act on what it is given.
    graph, given, config, settings = api.prepare(job.question, **arguments)
    rehearsal = _Rehearsal(StandIns(job, kind))
    with rehearsal.attempt():
        states = cast(Any, graph.astream(given, config, context=settings, stream_mode="values"))
        async with aclosing(states):
            async for state in states:
                if _finds_fault(state.get("steps", ())):
                    break
    return rehearsal.calls


def _finds_fault(steps: Sequence[Step]) -> bool:
    """Whether the run would go on only because its answers are made up."""
    kinds = {step["kind"] for step in steps}
    is_doubted = {"plan", "agent"} <= kinds and any(step.get("doubts") for step in steps)
    return is_doubted or any("invalid" in step or step.get("passed") is False for step in steps)


def _prompt_tokens(call: Call) -> int:
    images = sum(billed_tokens(call.model, url) for each in call.prompt for url in image_urls(each))
    texts = sum(MESSAGE_TOKENS + likely_tokens(each.text) for each in call.prompt)
    return images + texts + likely_tokens(call.schema or "")
