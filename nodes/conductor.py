"""The conductor's turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from langgraph.types import Command

from ..answers.sources import sources_request
from ..answers.structured.forms import Structured, shape_in_words
from ..methods.briefing import brief
from ..methods.conductor import FORMAT_ERROR, ROWS_UNSEEN, conductor_prompt
from ..methods.context import paragraphs
from ..methods.repairs import objection
from ..methods.tool_calls import calling_rules, roster
from ..methods.turns import Turn, read_turn
from ..methods.writing import GATHERING
from ..models.names import label
from ..runtime.run import Prompt, Run, fan_out
from ..state.state import Ending
from ..state.steps import ConductorTurn, Consultation, FormatError, Step
from .validation import validated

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
        prompts = await _prompts(
            run, earlier_work, history, turns, gathering, last=hurried or rounds_left == 1
        )
        update = run.next_round()
        reply = await run.ask("Conductor", run.model_in_charge, prompts)
        said, citations = await run.cited(reply)
        turn = Turn(said) if reply.flaw else read_turn(said)
        answer, complaint = (None, FORMAT_ERROR) if gathering else await _read(run, turn)
        step = ConductorTurn(
            kind="conductor",
            **run.heading("Conductor", turn.text),
            model=label(run.model_in_charge),
            whole=not reply.flaw,
            consultations=[Consultation(expert=name, instruction=text) for name, text in turn.consultations],
            answer=answer,
            **citations,
        )
        if hurried:
            step["hurried_by"] = "calls"
        update["steps"] = [step]

        if step["answer"] is not None and run.state["request"]["checked"]:
            return Command(update=update, goto="check")
        if step["answer"] is not None:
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


async def _read(run: Run, turn: Turn) -> tuple[str | None, str]:
    """The turn's answer, and what to say if it has none."""
    if turn.answer is None:
        return None, FORMAT_ERROR
    programs = (step for step in run.state["steps"] if step["kind"] == "program")
    if run.state["request"]["showing"]["described"] and not any(step["computed"] for step in programs):
        return None, ROWS_UNSEEN
    if not isinstance(form := run.form, Structured):
        return form.read_marked(turn.answer), FORMAT_ERROR
    answer, reason = await validated(form.valid_answer, turn.answer)
    return answer, FORMAT_ERROR if reason is None else objection(reason)


async def _prompts(
    run: Run, earlier_work: Sequence[Step], history: Sequence[Step], turns: int, gathering: bool, last: bool
) -> Iterator[Prompt]:
    """The whole history; then with ever more of the oldest replies shortened; then the conversation too."""
    own, tools = run.settings.experts, run.state["request"].get("tools", [])
    experts, rules = roster(own, tools), calling_rules(own, tools)
    candidates = await run.candidates(earlier_work) if earlier_work else []
    context = run.context()
    quoting = sources_request(run.state["request"]["files"]) * run.form.has_sources
    shape = shape_in_words(run.state["request"]["shape"])
    ways = [(context, 0), (context, turns // 2), (context, turns - 1), (context, turns)]
    return (
        conductor_prompt(
            context,
            history,
            python=run.settings.sandbox != "off",
            experts=experts,
            briefing=paragraphs(GATHERING, rules)
            if gathering
            else paragraphs(brief(candidates, earlier_work, context.short), rules, quoting, shape),
            last=last,
            shortened=shortened,
        )
        for context, shortened in (*ways, (context.shortened(), turns))
    )
