"""Reads a reply or a program's result for its step, and weighs it against what its author had to go on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..answers.evidence.candidates import CONDUCTOR
from ..answers.evidence.explanation import findings, helping_programs
from ..answers.evidence.grounds import Grounds
from ..answers.evidence.weighing import rows_unseen, weigh, weigh_program
from ..answers.replies.statement import Invitation, Statement, take_apart
from ..methods.context import Context
from ..models import gate
from ..state.steps import DRAFT, Doubt, ProgramRun, Step, Testimony
from .run import Run, transcribe


@dataclass
class Hearing:
    run: Run
    context: Context
    """How the files were shown to the author."""
    saw_others: bool = False
    """Whether the author had seen another's answer, or what became of their own."""

    @cached_property
    def invited(self) -> Invitation:
        run = self.run
        calculated = bool(helping_programs(run.state["steps"])) and not run.form.voted_on
        return run.form.invitation(run.state["request"], is_auto=run.is_auto, calculated=calculated)

    @property
    def unseen_rows(self) -> list[str]:
        """The tables that were only described to the author, and that no program has read for them."""
        programs = (step for step in self.run.state["steps"] if step["kind"] == "program")
        was_read = any("opened" in ran and (ran["answer"] or "wrote" in ran) for ran in programs)
        return [] if was_read else self.context.described

    def taken_apart(self, reply: gate.Reply) -> Statement:
        if reply.flaw:
            return Statement(transcribe(reply))
        return replace(take_apart(reply.text, self.invited), probabilities=reply.probabilities)

    async def read(self, said: Statement, marked: str | None = None) -> Statement:
        """`marked` is the text that a conductor gave as final."""
        form, invited = self.run.form, self.invited
        return await self.run.off_the_loop(
            lambda: form.read(said, invited) if marked is None else form.read_marked(said, marked, invited)
        )

    async def read_result(self, result: str) -> Statement:
        return await self.run.off_the_loop(lambda: self.run.form.read_result(result, self.invited))

    async def weigh(self, said: Statement, method: str, model: str, *, is_program: bool = False) -> Testimony:
        """`is_program` says that the reply holds a program, whose result will be the answer."""
        grounds, opinion = self._grounds, None if self.saw_others else f"{method} by {model}"
        if self._may_bend_to_the_check(method):
            # After a rejection, a changed value is looked up even if its author now calls it worked out.
            marked = (name for step in self._before_any_check for name in step.get("worked_out", ()))
            said, grounds = replace(said, own=tuple(marked)), replace(grounds, found_out=self._tool_replies)
        inherited = [] if is_program else self._doubts_of_the_work(said)
        return await self.run.off_the_loop(
            lambda: weigh(said, self.run.form, self.invited, grounds, opinion, inherited)
        )

    async def weigh_draft(self, said: Statement) -> Testimony:
        """Its author had the files whole, and none of this run's work."""
        grounds, invited = replace(self._grounds, described=(), hearsay=""), Invitation(own=self.invited.own)
        return await self.run.off_the_loop(lambda: weigh(said, self.run.form, invited, grounds, DRAFT, []))

    async def weigh_program(self, ran: ProgramRun, said: Statement, author: Testimony | None) -> Testimony:
        return await self.run.off_the_loop(
            lambda: weigh_program(ran, said, author, self.run.form, self.invited, self._grounds)
        )

    def _doubts_of_the_work(self, said: Statement) -> list[Doubt]:
        """What is wrong with the programs that the author relied on. The last one replaces the others."""
        latest = helping_programs(self.run.state["steps"])[-1:]
        doubts = [doubt for ran in latest for doubt in ran.get("doubts", ())]
        # A text can say that its author saw no rows. A bare value can't, so it gets a doubt.
        needs_rows = self.run.form.voted_on or (latest and not said.is_all_own)
        return doubts + rows_unseen(self.unseen_rows if needs_rows else [])

    @property
    def _before_any_check(self) -> Sequence[Step]:
        steps = self.run.state["steps"]
        return steps[: next((at for at, step in enumerate(steps) if step["kind"] == "check"), len(steps))]

    def _may_bend_to_the_check(self, method: str) -> bool:
        run = self.run
        was_rejected = len(self._before_any_check) < len(run.state["steps"])
        return run.form.voted_on and was_rejected and (self.saw_others or method == CONDUCTOR)

    @property
    def _tool_replies(self) -> list[str]:
        return [
            step["text"] for step in self.run.state["steps"] if step["kind"] == "expert" and "given" in step
        ]

    @cached_property
    def _grounds(self) -> Grounds:
        request, steps = self.context.request, self.run.state["steps"]
        specialists = (step["text"] for step in steps if "specialist" in step)
        return Grounds(
            files=request["files"],
            asked=[
                request["question"],
                request["sequel"],
                request["system"],
                self.run.form.shape(),
                *(turn["text"] for turn in request["conversation"] if not turn.get("is_doubted")),
            ],
            found_out=findings(steps),
            described=self.context.described,
            hearsay="\n".join([*(notes["text"] for notes in self.context.notes), *specialists]),
            has_pictures=self.context.has_unsearchable_pictures,
        )
