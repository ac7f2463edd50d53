"""The part of a node's `Run` that spends: the one way to call a model, within the budgets and the timeout."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage

from ..clock import Clock
from ..models import gate
from ..models.call import Call, Sharing
from ..models.names import label
from ..models.sampling import for_call
from ..models.temperature import default_temperature
from ..state.errors import ContextOverflowError, ServiceError
from ..state.request import Request
from ..state.result import Usage, add_usage, no_usage, total_tokens
from ..state.settings import Model, Settings
from ..state.state import Branch, State
from ..state.steps import Limit
from .audience import Audience
from .budget import ALONE, Allowance, LimitReached, allowance
from .journal import Payment, paying
from .ledger import record
from .pictures import spare_images

Prompt = list[BaseMessage]

BRIEF_ROLES = ("plan", "comparer", "picker")
"""They answer nothing, and reply with a word or a list of words."""


@dataclass
class Caller(ABC):
    state: State
    settings: Settings
    branch: Branch = field(default_factory=ALONE.copy)
    announce: Callable[[dict[str, Any]], None] = lambda event: None
    audience: Audience = field(default_factory=lambda: Audience({}, None))
    clock: Clock = field(default_factory=Clock)
    """How long this node has worked."""
    usage: Usage = field(default_factory=no_usage)
    """What this node has spent."""
    limit: Limit | None = None
    """The limit that this node ran into."""
    blind: str | None = None
    """The model that this node gave text in place of the files' pictures."""

    @property
    @abstractmethod
    def follows_a_paper(self) -> bool:
        """Whether its call is a published method's, and so has that method's temperature."""

    @property
    def seconds(self) -> float:
        """How long the run has worked, this node included."""
        return self.state["seconds"] + self.clock.seconds

    @property
    def calls_left(self) -> int:
        return 0 if self.state["limits"] else max(self.settings.max_calls - self.state["usage"]["calls"], 0)

    def speaking(self, speaker: str) -> None:
        self.announce({"speaker": speaker, "round": self.state["round"]})

    def limit_against(self, prompt: Prompt, model: Model) -> Limit | None:
        """The limit that would refuse this call, if any."""
        try:
            allowance(self.settings, self.state["usage"], model, prompt, self.branch)
        except LimitReached as reached:
            return reached.limit
        return None

    @asynccontextmanager
    async def within_time(self) -> AsyncIterator[None]:
        """Abandons the work at the run's timeout. Its waits for a sandbox don't count."""
        deadline = None
        try:
            async with self.clock.timeout(self._seconds_left()) as deadline:
                yield
        except TimeoutError:
            if deadline and deadline.expired():
                raise LimitReached("time") from None
            raise

    def _seconds_left(self) -> float | None:
        left = self.settings.timeout and self.settings.timeout - self.seconds
        if left is not None and left <= 0:
            raise LimitReached("time")
        return left

    async def ask(
        self,
        role: str,
        speaker: str,
        model: Model,
        prompts: Iterable[Prompt],
        *,
        sampled: bool = False,
        schema: str | None = None,
        aloud: bool = False,
        probabilities: bool = False,
        shared: bool = False,
    ) -> gate.Reply:
        """Make one call within the budget, with the first of `prompts` that fits the model's window.

        `sampled` says that other calls of this run have the same prompt, and should differ in their replies.
        With `aloud`, the audience hears the reply as it is written.
        `shared` says that another call of this run will begin in the same way, on the same model.
        """
        self.speaking(speaker)
        settings, request = self.settings, self.state["request"]
        if (temperature := settings.temperature) is None:
            temperature = default_temperature(model, published=self.follows_a_paper, repeated=sampled)
        refused, overflow = None, None
        for prompt in prompts:
            if prompt == refused:
                continue
            call = Call.under(
                settings,
                model,
                prompt,
                role=role,
                speaker=speaker,
                temperature=temperature,
                sampling=for_call(settings.sampling, self.state["usage"]["calls"] + self.branch["place"]),
                is_brief=role in BRIEF_ROLES,
                sample=self.branch["seat"],
                schema=schema,
                probabilities=probabilities,
                spare_images=spare_images(request, prompt),
                sharing=Sharing(_question_key(request), is_expected=shared),
            )
            try:
                return await self._call(call, aloud)
            except ContextOverflowError as error:
                refused, overflow = prompt, error
        advice = "Ask a shorter question" + ", attach less" * bool(request["files"])
        raise ContextOverflowError(
            f"The prompt for {speaker} does not fit the model's context window, even when shortened. "
            f"{advice}, or use a model with a larger window. {overflow}"
        )

    async def _call(self, call: Call, aloud: bool) -> gate.Reply:
        seconds = self._seconds_left()
        allowed = allowance(
            self.settings, self.state["usage"], call.model, call.prompt, self.branch, used=self.usage
        )
        with self.clock.queued() as working:
            async with paying(call, self._what_else_shapes_it(), allowed) as payment:
                if reply := payment.reply:
                    self._count(reply.usage)
                else:
                    payment.working = working
                    reply = await self._send(call, payment, seconds, aloud)
        allowed = payment.allowed
        if reply.left_images_out:
            self.blind = label(call.model)
        if reply.flaw and self.audience.heard_as:
            raise _broken_off(reply, allowed)
        if allowed and reply.out_of_budget:
            self.limit = allowed.set_by
        return reply

    def _what_else_shapes_it(self) -> list[object]:
        """Beside a call's own fields. The round and the seat tell apart the samples of one prompt."""
        settings = self.settings
        asked = [settings.reply_tokens, settings.reasoning_effort, settings.sampling]
        return [self.state["round"], self.branch["seat"], *asked]

    async def _send(self, call: Call, payment: Payment, seconds: float | None, aloud: bool) -> gate.Reply:
        on_words = self.audience.hear if aloud and self.audience.takes_words else None
        try:
            reply = await payment.send(call, seconds, on_words)
        except gate.OutOfTime as late:
            if self.audience.heard_as:
                raise ServiceError("The reply broke off at the timeout. Raise it, or ask for less.") from None
            # With nothing to show, ending at the limit would record an outage as a question unanswered.
            if late.outage and not any(step.get("answer") for step in self.state["steps"]):
                raise late.outage from None
            self._count(no_usage())  # Its last try's tokens are unknown.
            raise LimitReached("time") from None
        finally:
            if total_tokens(payment.billed):  # A call that was only refused is no part of any budget.
                self._count(payment.billed)
                record(payment.billed)
        self._count(no_usage())  # A reply from the user's cache has no tokens.
        return reply

    def _count(self, usage: Usage) -> None:
        """A node makes one call, however many prompts that takes."""
        self.usage = {**add_usage(self.usage, usage), "calls": 1}


def _question_key(request: Request) -> int:
    """Rows of a batch may differ in nothing but their file or image."""
    return hash((request["question"], len(request["conversation"]), *request["files"], *request["images"]))


def _broken_off(reply: gate.Reply, allowed: Allowance | None) -> ServiceError:
    """Words that have gone out can't be taken back, so no second draft can follow them."""
    if reply.flaw != "cut off":
        return ServiceError(f"The reply broke off: it was {reply.flaw}.")
    limit = f"max_{allowed.set_by}" if allowed and reply.out_of_budget else "reply_tokens"
    return ServiceError(f"The reply broke off at the limit on its length. Raise {limit}, or ask for less.")
