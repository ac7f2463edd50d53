"""How `auto` gives a text or code, of which no two good ones are the same."""

from typing import Any

from langgraph.types import Command

from ..answers.programs import read_program
from ..methods.context import WHOLE_DOCUMENT
from ..methods.writing import CALCULATION, WRITER, calculation_prompt, writer_prompt
from ..models.names import label
from ..runtime.run import Run, Update, transcribe
from ..state.steps import Attempt, Preparation


async def calculate(run: Run) -> Update:
    update = run.next_round()
    reply = await run.ask("Calculation", run.model, run.prompts(calculation_prompt))
    heading = run.heading("Calculation", transcribe(reply))
    step = Preparation(kind="preparation", **heading, seat=0, method=CALCULATION, model=label(run.model))
    if not reply.flaw and (code := read_program(reply.text)):
        step["code"] = code
    return update | {"steps": [step]}


async def write(run: Run) -> Command[Any]:
    update, form, model = run.next_round(), run.form, run.model_in_charge
    prompts = run.prompts(lambda context: writer_prompt(context, run.state["steps"], form), WHOLE_DOCUMENT)
    reply = await run.ask("Writer", model, prompts)
    step = Attempt(
        kind="agent",
        **run.heading("Writer", transcribe(reply)),
        seat=0,
        method=WRITER,
        model=label(model),
        whole=not reply.flaw,
        answer=None if reply.flaw else form.read(reply.text),
    )
    return Command(update=update | {"steps": [step], "stage": "answering"}, goto="check")
