"""What a node works with: the state, the settings, and the one way to call a model."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.messages import BaseMessage

from ..methods.context import Context
from ..models import gate
from ..models.names import default_model
from ..state.errors import ContextOverflowError
from ..state.result import Kind, Limit, Step, Usage, add_usage, no_usage
from ..state.settings import Model, Settings
from ..state.state import Job, State
from .budget import LimitReached, allowance

Update = dict[str, Any]
Prompt = list[BaseMessage]

TEMPERATURE = 0.1
SAMPLING_TEMPERATURE = 0.7


@dataclass
class Run:
    state: State
    settings: Settings
    job: Job | None = None
    announce: Callable[[dict[str, Any]], None] = lambda event: None
    usage: Usage = field(default_factory=no_usage)
    """What this node has spent."""
    limit: Limit | None = None
    """The limit that this node ran into."""
    waiting: bool = False
    """Whether a call is in flight."""

    @property
    def model(self) -> Model:
        return self.settings.model or default_model()

    @property
    def seat(self) -> int:
        return self.job["seat"] if self.job else 0

    def step(self, kind: Kind, speaker: str, text: str = "", **details: Any) -> Step:
        return Step(kind=kind, speaker=speaker, round=self.state["round"], text=text, **details)

    def this_round(self, *kinds: Kind) -> list[Step]:
        current = (step for step in self.state["steps"] if step["round"] == self.state["round"])
        return [step for step in current if not kinds or step["kind"] in kinds]

    def context(self) -> Context:
        return Context(self.state["request"], self.state.get("messages", [])[:-1])

    def prompts(self, write: Callable[[Context], Prompt]) -> Iterator[Prompt]:
        """The prompt in full, then as short as will do."""
        yield write(self.context())
        yield write(replace(self.context(), tight=True))

    def speaking(self, speaker: str) -> None:
        self.announce({"speaker": speaker, "round": self.state["round"]})

    async def ask(
        self, speaker: str, model: Model, prompts: Iterable[Prompt], *, sampled: bool = False
    ) -> gate.Reply:
        """Make one call within the budget, with the first of `prompts` that fits the model's window."""
        self.speaking(speaker)
        refused, overflow = None, None
        for prompt in prompts:
            try:
                if prompt != refused:
                    return await self._call(model, prompt, sampled)
            except ContextOverflowError as error:
                refused, overflow = prompt, error
        raise ContextOverflowError(
            f"The prompt for {speaker} does not fit the model's context window, even when shortened. "
            f"Ask a shorter question, or use a model with a larger window. {overflow}"
        )

    async def _call(self, model: Model, prompt: Prompt, sampled: bool) -> gate.Reply:
        settings = self.settings
        if settings.timeout and self.state["seconds"] >= settings.timeout:
            raise LimitReached("time")
        place, among = (self.job["place"], self.job["among"]) if self.job else (0, 1)
        allowed = allowance(settings, self.state["usage"], model, prompt, place, among)
        usual = SAMPLING_TEMPERATURE if sampled else TEMPERATURE
        self.waiting = True
        reply = await gate.call(
            model,
            prompt,
            temperature=usual if settings.temperature is None else settings.temperature,
            reply_tokens=settings.reply_tokens,
            allowance=allowed.tokens if allowed else None,
            reasoning_effort=settings.reasoning_effort,
            concurrency=settings.concurrency,
        )
        self.waiting = False
        self.usage = add_usage(self.usage, reply.usage)
        if allowed and reply.out_of_budget:
            self.limit = allowed.set_by
        return reply


def transcribe(reply: gate.Reply) -> str:
    """A reply as the transcript keeps it: one that can't be trusted says so."""
    return f"{reply.text}\n[This reply was {reply.flaw}.]".lstrip() if reply.flaw else reply.text


def fan_out(branches: Iterable[tuple[str, int]]) -> list[Job]:
    """Jobs for pairs of a node and a seat."""
    pairs = list(branches)
    return [Job(node=node, seat=seat, place=n, among=len(pairs)) for n, (node, seat) in enumerate(pairs)]
