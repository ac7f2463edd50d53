"""How `auto` gives a text or code, of which no two good ones are the same."""

from dataclasses import replace
from typing import Any

from langgraph.types import Command

from ..answers.evidence.explanation import findings
from ..answers.replies.programs import read_program
from ..methods.writing import CALCULATION, WRITER, calculation_prompt, writer_prompt
from ..models.names import label
from ..runtime.hearing import Hearing
from ..runtime.run import Run, Update, transcribe
from ..state.steps import Attempt, Preparation


async def calculate(run: Run) -> Update:
    update = run.next_round()
    prompts = run.prompts(lambda context: calculation_prompt(context, run.state["steps"]))
    reply = await run.ask(CALCULATION, "Calculation", run.model, prompts)
    heading = run.heading("Calculation", transcribe(reply))
    step = Preparation(kind="preparation", **heading, seat=0, method=CALCULATION, model=label(run.model))
    if not reply.flaw and (code := read_program(reply.text)):
        step["code"] = code
    return update | {"steps": [step]}


async def write(run: Run) -> Command[Any]:
    if _program_deserves_another_try(run):
        return Command(goto="calculate")
    update, form, model, steps = run.next_round(), run.form, run.model_in_charge, run.state["steps"]
    context = replace(run.context(), verbatim=True)
    invited = Hearing(run, context).invited
    # With no program's findings to go on, the writer sees a table's rows as a plain call would, if it can.
    if context.described and context.request["showing"]["all_fit"] and not findings(steps):
        with_rows = replace(context, with_rows=True)
        if not run.limit_against(writer_prompt(with_rows, steps, form, invited), model):
            context = with_rows
    prompts = run.prompts(lambda shown: writer_prompt(shown, steps, form, invited), context)
    # Words that have gone out can't be taken back, so nothing must be left to take out or to check.
    stands_as_it_is = form.is_whole_reply and not (context.request["checked"] or any(invited))
    reply = await run.ask(WRITER, "Writer", model, prompts, aloud=stands_as_it_is)
    if run.audience.heard_as:
        update["streamed_as"] = run.audience.heard_as
    hearing = Hearing(run, context)
    said = hearing.taken_apart(reply)
    said = said if reply.flaw else await hearing.read(said)
    step = Attempt(
        kind="agent",
        **run.heading("Writer", said.text),
        seat=0,
        method=WRITER,
        model=label(model),
        whole=not reply.flaw,
        answer=said.answer,
        **await hearing.weigh(said, WRITER, label(model)),
    )
    return Command(update=update | {"steps": [step], "stage": "answering"}, goto="check")


def _program_deserves_another_try(run: Run) -> bool:
    programs = [step for step in run.state["steps"] if step["kind"] == "program"]
    crashed = run.state["stage"] == "calculating" and any(step["text"] for step in programs)
    return crashed and run.state["round"] == 1 and run.calls_left > 1
