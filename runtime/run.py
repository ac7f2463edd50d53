"""What a node works with: the state, the settings, and the one way to call a model."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage
from langgraph.types import Send

from ..answers.evidence.record import Evidence, gather, standing, votes_in
from ..answers.forms.form import Form
from ..answers.forms.table import form_of
from ..documents.files import for_programs, source_of
from ..methods.context import Context
from ..methods.notes import final_notes
from ..methods.repairs import seats_to_repair
from ..models import gate
from ..models.faults import FilteredPromptError
from ..models.names import default_model, label
from ..models.sampling import for_call
from ..models.temperature import default_temperature
from ..state.errors import ContextOverflowError, InputError, ServiceError
from ..state.request import Request
from ..state.result import Usage, add_usage, no_usage
from ..state.settings import Model, Settings
from ..state.state import Branch, State
from ..state.steps import Heading, Limit, Plan, Refusal, Step
from .audience import Audience
from .budget import Allowance, LimitReached, allowance
from .ledger import record
from .pictures import spare_images

Update = dict[str, Any]
Prompt = list[BaseMessage]
_T = TypeVar("_T")

ALONE = Branch(seat=0, place=0, branches=1)
REFUSALS: dict[Refusal, type[ServiceError]] = {
    "overflow": ContextOverflowError,
    "filter": FilteredPromptError,
}
"""What stops one prompt and says nothing of the others, by the name that a step's `refused` gives it."""


@dataclass
class Run:
    state: State
    settings: Settings
    branch: Branch = field(default_factory=ALONE.copy)
    announce: Callable[[dict[str, Any]], None] = lambda event: None
    audience: Audience = field(default_factory=lambda: Audience({}, None))
    own_prompt: bool = False
    """Set by a call that is no paper's, and that is made before there is a plan to show it."""
    started: float = field(default_factory=time.monotonic)
    """When this node began, moved on by the time that its calls spent in the queue."""
    usage: Usage = field(default_factory=no_usage)
    """What this node has spent."""
    limit: Limit | None = None
    """The limit that this node ran into."""
    blind: str | None = None
    """The model that this node gave text in place of the files' pictures."""

    @property
    def model(self) -> Model:
        return self.settings.model or default_model()

    @property
    def model_in_charge(self) -> Model:
        """`judge_model`, once `auto` has handed a question on."""
        return (self.state["escalated"] and self.settings.judge_model) or self.model

    @property
    def plan(self) -> Plan | None:
        return next((step for step in reversed(self.state["steps"]) if step["kind"] == "plan"), None)

    @property
    def is_auto(self) -> bool:
        return self.plan is not None

    @property
    def outlasts_a_refused_round(self) -> bool:
        """Whether earlier rounds left something to go on with: a verdict, or attempts that `auto` weighs."""
        heard = any(step["kind"] == "agent" and "refused" not in step for step in self.state["steps"])
        return self.state["ending"]["answer"] is not None or (self.is_auto and heard)

    @property
    def form(self) -> Form:
        request = self.state["request"]
        data_class = self.settings.data_class or self.state.get("data_class")
        if request["shape"].get("has_class") and data_class is None:
            raise InputError(
                "This run began with a Pydantic class. Resume it with that as the setting data_class."
            )
        return form_of(request, (plan := self.plan) and plan["form"], data_class)

    @property
    def seconds(self) -> float:
        """How long the run has worked, this node included."""
        return self.state["seconds"] + time.monotonic() - self.started

    @property
    def calls_left(self) -> int:
        return 0 if self.state["limits"] else max(self.settings.max_calls - self.state["usage"]["calls"], 0)

    def heading(self, speaker: str, text: str = "") -> Heading:
        return Heading(speaker=speaker, round=self.state["round"], text=text)

    def next_round(self) -> Update:
        update = {"round": self.state["round"] + 1}
        self.state = {**self.state, "round": update["round"]}
        return update

    def this_round(self) -> list[Step]:
        return standing(self._whole_round())

    def _whole_round(self) -> list[Step]:
        return [step for step in self.state["steps"] if step["round"] == self.state["round"]]

    def to_repair(self) -> list[int]:
        """The seats whose invalid replies go back to them, as far as the calls allow."""
        return seats_to_repair(self._whole_round())[: self.calls_left]

    def require_a_reply(self) -> None:
        """Raise the provider's reason if it refused every agent of the round, and nothing else stands.

        Branches can't see each other, so this is for the node that weighs their round.
        """
        turns = [step for step in self.this_round() if step["kind"] == "agent"]
        refusals = [REFUSALS[turn["refused"]] for turn in turns if "refused" in turn]
        if turns and len(refusals) == len(turns) and not self.outlasts_a_refused_round:
            raise refusals[0](turns[0]["text"].removeprefix("[").removesuffix("]"))

    async def evidence(self, steps: Sequence[Step] | None = None) -> Evidence:
        request, steps = self.state["request"], self.state["steps"] if steps is None else steps
        gathering = partial(
            gather, steps, self.form, question=request["question"], checked=request["checked"]
        )
        # Comparing two spellings may take a while, and reads a file the first time that they have units.
        has_spellings = len({vote.answer for vote in votes_in(steps)}) > 1
        return await asyncio.to_thread(gathering) if has_spellings else gathering()

    async def off_the_loop(self, work: Callable[[], _T]) -> _T:
        """A schema's patterns can take seconds to match, and long files to search."""
        may_block = self.form.is_validated or self.state["request"]["files"]
        return await asyncio.to_thread(work) if may_block else work()

    async def program_files(self) -> dict[str, str | bytes]:
        attached = self.state["request"]["files"]
        return await asyncio.to_thread(for_programs, attached) if attached else {}

    def context(self) -> Context:
        request: Request = self.state["request"]
        is_about_markup = not self.form.rests_on_files or any(
            "markup" in step for step in self.state["steps"]
        )
        if request["showing"].get("markup_fits") and is_about_markup:
            request = {**request, "files": {name: source_of(one) for name, one in request["files"].items()}}
        return Context(request, final_notes(request, self.state["steps"]))

    def prompts(self, write: Callable[[Context], Prompt], context: Context | None = None) -> Iterator[Prompt]:
        """The prompt in full, then as short as will do."""
        context = context or self.context()
        yield write(context)
        yield write(context.shortened())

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
        """Abandons the work at the run's timeout."""
        deadline = asyncio.timeout(self._seconds_left())
        try:
            async with deadline:
                yield
        except TimeoutError:
            if deadline.expired():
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
    ) -> gate.Reply:
        """Make one call within the budget, with the first of `prompts` that fits the model's window.

        The call's metadata has the `speaker`, and their `role`: a method's name, or a job such as `judge`.
        With `aloud`, the audience hears the reply as it is written.
        """
        self.speaking(speaker)
        refused, overflow = None, None
        for prompt in prompts:
            try:
                if prompt != refused:
                    return await self._call(
                        {"ripieno_role": role, "ripieno_speaker": speaker},
                        model,
                        prompt,
                        sampled,
                        schema,
                        aloud,
                    )
            except ContextOverflowError as error:
                refused, overflow = prompt, error
        advice = "Ask a shorter question"
        if self.state["request"]["files"]:
            advice = "Ask again with context_tokens set lower, so that the files are read in parts that fit"
        raise ContextOverflowError(
            f"The prompt for {speaker} does not fit the model's context window, even when shortened. "
            f"{advice}, or use a model with a larger window. {overflow}"
        )

    async def _call(
        self,
        metadata: dict[str, str],
        model: Model,
        prompt: Prompt,
        sampled: bool,
        schema: str | None,
        aloud: bool,
    ) -> gate.Reply:
        settings, seconds = self.settings, self._seconds_left()
        allowed = allowance(settings, self.state["usage"], model, prompt, self.branch)
        usual = default_temperature(model, published=not (self.is_auto or self.own_prompt), repeated=sampled)
        queued = time.monotonic()

        def discount_the_wait() -> None:
            self.started += time.monotonic() - queued

        try:
            reply = await gate.call(
                model,
                prompt,
                temperature=usual if settings.temperature is None else settings.temperature,
                reply_tokens=settings.reply_tokens,
                allowance=allowed.tokens if allowed else None,
                reasoning_effort=settings.reasoning_effort,
                concurrency=settings.concurrency,
                sample=self.branch["seat"],
                schema=schema,
                metadata=metadata,
                spare_images=spare_images(self.state["request"], prompt),
                sampling=for_call(settings.sampling, self.state["usage"]["calls"] + self.branch["place"]),
                on_words=self.audience.hear if aloud and self.audience.takes_words else None,
                seconds=seconds,
                on_turn=discount_the_wait,
            )
        except gate.OutOfTime as late:
            if self.audience.heard_as:
                raise ServiceError("The reply broke off at the timeout. Raise it, or ask for less.") from None
            # With nothing to show, ending at the limit would record an outage as a question unanswered.
            if late.outage and not any(step.get("answer") for step in self.state["steps"]):
                raise late.outage from None
            self.usage["calls"] += 1  # It was abandoned in flight, so its tokens are unknown.
            raise LimitReached("time") from None
        record(reply.usage)
        if reply.left_images_out:
            self.blind = label(model)
        if reply.flaw and self.audience.heard_as:
            raise _broken_off(reply, allowed)
        self.usage = add_usage(self.usage, reply.usage)
        if allowed and reply.out_of_budget:
            self.limit = allowed.set_by
        return reply


def _broken_off(reply: gate.Reply, allowed: Allowance | None) -> ServiceError:
    """Words that have gone out can't be taken back, so no second draft can follow them."""
    if reply.flaw != "cut off":
        return ServiceError(f"The reply broke off: it was {reply.flaw}.")
    limit = f"max_{allowed.set_by}" if allowed and reply.out_of_budget else "reply_tokens"
    return ServiceError(f"The reply broke off at the limit on its length. Raise {limit}, or ask for less.")


def transcribe(reply: gate.Reply) -> str:
    """A reply as the transcript keeps it: one that can't be trusted says so."""
    return f"{reply.text}\n[This reply was {reply.flaw}.]".lstrip() if reply.flaw else reply.text


def fan_out(seats: Iterable[tuple[str, int]]) -> list[Send]:
    """A branch for each pair of a node and a seat."""
    pairs = list(seats)
    return [
        Send(node, Branch(seat=seat, place=place, branches=len(pairs)))
        for place, (node, seat) in enumerate(pairs)
    ]
