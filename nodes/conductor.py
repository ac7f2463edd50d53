"""The conductor's turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from langgraph.types import Command

from ..answers.evidence.candidates import CONDUCTOR
from ..answers.replies.statement import Statement
from ..methods.briefing import brief
from ..methods.conductor import FORMAT_ERROR, ROWS_UNSEEN, conductor_prompt
from ..methods.context import paragraphs
from ..methods.repairs import objection
from ..methods.tool_calls import calling_rules, roster
from ..methods.turns import Turn, read_turn
from ..methods.writing import GATHERING
from ..models.names import label
from ..runtime.hearing import Hearing
from ..runtime.run import Prompt, Run, fan_out
from ..state.state import Ending
from ..state.steps import ConductorTurn, Consultation, FormatError, Step

CALLS_FOR_ANOTHER_ROUND = 3
"""This turn, an expert's reply, and the next turn."""


@dataclass(frozen=True)
class Conductor:
    then: str
    """The node that follows its last turn."""
    rounds: int = 16
    gives_up: bool = False
    """Whether a second format error in a row ends its work. A model that makes two seldom recovers."""

    async def turn(self, run: Run) -> Command[Any]:
        steps = run.state["steps"]
        start = next((n for n, step in enumerate(steps) if step["kind"] == "conductor"), len(steps))
        earlier_work, history = steps[:start], steps[start:]
        # In `auto`, a text or code is left to the writer, for whom a call is kept.
        gathering = run.plan is not None and not run.form.voted_on
        then, calls_left = ("write", run.calls_left - 1) if gathering else (self.then, run.calls_left)
        turns = sum(step["kind"] == "conductor" for step in history)
        rounds_left = (run.settings.rounds or self.rounds) - turns

        if history and history[-1]["kind"] == "check" and history[-1]["passed"]:
            return Command(update={"ending": Ending(answer=history[-1]["answer"], stop="done")}, goto=then)
        if rounds_left <= 0 or run.state["limits"] or (gathering and calls_left <= 0 and turns):
            return Command(goto=then)

        hurried = calls_left < CALLS_FOR_ANOTHER_ROUND
        ruling = any(step["kind"] == "agent" for step in earlier_work)
        hearing = Hearing(run, run.context(), saw_others=ruling)
        is_last = hurried or rounds_left == 1
        prompts = await _prompts(hearing, earlier_work, history, turns, gathering, last=is_last)
        update = run.next_round()
        # A ruling often takes one turn. Any other conductor consults, and then speaks again.
        goes_on = not is_last and (turns > 0 or not ruling)
        reply = await run.ask(CONDUCTOR, "Conductor", run.model_in_charge, prompts, shared=goes_on)
        said, complaint = hearing.taken_apart(reply), FORMAT_ERROR
        turn = Turn(said.text) if reply.flaw else read_turn(said.text)
        if turn.answer is not None and not gathering:
            said, complaint = await _read(hearing, said, turn.answer)
        step = ConductorTurn(
            kind="conductor",
            **run.heading("Conductor", turn.text),
            model=label(run.model_in_charge),
            whole=not reply.flaw,
            consultations=[Consultation(expert=name, instruction=text) for name, text in turn.consultations],
            answer=said.answer,
            **await hearing.weigh(said, CONDUCTOR, label(run.model_in_charge)),
        )
        if ruling:
            step["ruling"] = True
        if hurried:
            step["hurried_by"] = "calls"
        update["steps"] = [step]

        if step["answer"] is not None and run.state["request"]["checked"]:
            return Command(update=update, goto="check")
        if step["answer"] is not None or "cannot_tell" in step:
            return Command(update=update | {"ending": Ending(answer=step["answer"], stop="done")}, goto=then)
        # What the last turn asks for can still reach the writer.
        is_last = rounds_left == 1 and not (gathering and 0 < len(turn.consultations) < calls_left)
        if is_last or (gathering and turn.answer is not None):
            return Command(update=update, goto=then)
        if turn.consultations:
            return Command(update=update, goto=fan_out(("expert", n) for n in range(len(turn.consultations))))
        if self.gives_up and history and history[-1]["kind"] == "error":
            return Command(update=update, goto=then)
        error = FormatError(kind="error", **run.heading("Format error", complaint))
        return Command(update=update | {"steps": [step, error]}, goto="conductor")


async def _read(hearing: Hearing, said: Statement, marked: str) -> tuple[Statement, str]:
    """The statement with the turn's answer, and what to say if it has none."""
    read = await hearing.read(said, marked)
    if hearing.unseen_rows and read.cannot_tell is None:
        return said, ROWS_UNSEEN
    return read, FORMAT_ERROR if read.invalid is None else objection(read.invalid)


async def _prompts(
    hearing: Hearing,
    earlier_work: Sequence[Step],
    history: Sequence[Step],
    turns: int,
    gathering: bool,
    last: bool,
) -> Iterator[Prompt]:
    """The whole history; then with ever more of the oldest replies shortened; then the conversation too."""
    run = hearing.run
    own, tools = run.settings.experts, run.state["request"].get("tools", [])
    experts, rules = roster(own, tools), calling_rules(own, tools)
    candidates = (await run.evidence(earlier_work)).candidates if earlier_work else []
    context, invited = hearing.context, hearing.invited
    answering = (*run.form.asides("conducted", invited), run.form.instruction("conducted", invited))
    ways = [(context, 0), (context, turns // 2), (context, turns - 1), (context, turns)]
    return (
        conductor_prompt(
            context,
            history,
            python=run.settings.sandbox != "off",
            experts=experts,
            briefing=paragraphs(GATHERING, rules)
            if gathering
            else paragraphs(brief(candidates, earlier_work, context.short), rules, *answering),
            last=last,
            shortened=shortened,
            is_auto=run.is_auto,
        )
        for context, shortened in (*ways, (context.shortened(), turns))
    )
