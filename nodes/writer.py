"""How `auto` gives a text or code, of which no two good ones are the same."""

from dataclasses import replace
from typing import Any

from langgraph.types import Command

from ..answers.evidence.explanation import findings
from ..answers.forms import FORMS
from ..answers.replies.programs import read_program
from ..answers.sources import sources_request
from ..methods.writing import CALCULATION, WRITER, calculation_prompt, writer_prompt
from ..models.names import label
from ..runtime.run import Run, Update, transcribe
from ..state.steps import Attempt, Preparation


async def calculate(run: Run) -> Update:
    update = run.next_round()
    prompts = run.prompts(lambda context: calculation_prompt(context, run.state["steps"]))
    reply = await run.ask("Calculation", run.model, prompts)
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
    # With no program's findings to go on, the writer sees a table's rows as a plain call would, if it can.
    if context.described and context.request["showing"]["all_fit"] and not findings(steps):
        with_rows = replace(context, with_rows=True)
        context = context if run.limit_against(writer_prompt(with_rows, steps, form), model) else with_rows
    prompts = run.prompts(lambda shown: writer_prompt(shown, steps, form), context)
    reply = await run.ask("Writer", model, prompts, aloud=_is_the_answer(run))
    if run.audience.heard_as:
        update["streamed_as"] = run.audience.heard_as
    said, citations = await run.cited(reply)
    step = Attempt(
        kind="agent",
        **run.heading("Writer", said),
        seat=0,
        method=WRITER,
        model=label(model),
        whole=not reply.flaw,
        answer=None if reply.flaw else form.read(said),
        **citations,
    )
    return Command(update=update | {"steps": [step], "stage": "answering"}, goto="check")


def _is_the_answer(run: Run) -> bool:
    """Whether any whole reply stands as it is. Code is taken out of its reply, and quotes are checked."""
    request = run.state["request"]
    return run.form is FORMS["text"] and not (request["checked"] or sources_request(request["files"]))


def _program_deserves_another_try(run: Run) -> bool:
    programs = [step for step in run.state["steps"] if step["kind"] == "program"]
    crashed = run.state["stage"] == "calculating" and any(step["text"] for step in programs)
    return crashed and run.state["round"] == 1 and run.calls_left > 1
