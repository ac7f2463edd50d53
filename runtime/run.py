"""What a node works with: the state and what follows from it, the settings, and a `Caller`'s calls."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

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
from ..models.names import default_model
from ..state.errors import ContextOverflowError, InputError, ServiceError
from ..state.request import Request
from ..state.settings import Model
from ..state.state import Branch
from ..state.steps import Heading, Plan, Refusal, Step
from .budget import ALONE
from .caller import Caller, Prompt

__all__ = ["ALONE", "REFUSALS", "Prompt", "Run", "Update", "fan_out", "transcribe"]

Update = dict[str, Any]
_T = TypeVar("_T")

REFUSALS: dict[Refusal, type[ServiceError]] = {
    "overflow": ContextOverflowError,
    "filter": FilteredPromptError,
}
"""What stops one prompt and says nothing of the others, by the name that a step's `refused` gives it."""


@dataclass
class Run(Caller):
    is_sync: bool = False
    """Whether the graph was started by `invoke` or `stream`, and not by their async forms."""
    own_prompt: bool = False
    """Set for a call that no published method has, such as the plan's, to keep the default temperature."""

    @property
    def follows_a_paper(self) -> bool:
        return not (self.is_auto or self.own_prompt)

    @property
    def model(self) -> Model:
        return self.settings.model or default_model()

    @property
    def judge_model(self) -> Model:
        return self.settings.judge_model or self.model

    @property
    def model_in_charge(self) -> Model:
        """`judge_model`, once `auto` has handed a question on."""
        return self.judge_model if self.state["escalated"] else self.model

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
