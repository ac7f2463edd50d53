"""How a text or code is written, of which no two good ones are the same."""

from dataclasses import replace
from typing import Any

from langgraph.types import Command

from ..answers.evidence import trust
from ..answers.evidence.explanation import findings
from ..answers.replies.programs import read_program
from ..methods.writing import CALCULATION, calculation_prompt, writer_prompt
from ..models.names import label
from ..runtime.hearing import Hearing
from ..runtime.reviewing import wanted
from ..runtime.run import Run, Update, transcribe
from ..runtime.sharing import writer_has_company
from ..state.errors import ServiceError
from ..state.settings import Model
from ..state.state import Ending
from ..state.steps import WRITER, Attempt, Preparation
from .witness import call_witnesses, can_afford_a_council


async def calculate(run: Run) -> Update:
    update = run.next_round()
    context = run.context()
    prompts = run.prompts(lambda shown: calculation_prompt(shown, run.state["steps"]), context)
    # The writer follows, and is shown the files word for word.
    reply = await run.ask(CALCULATION, "Calculation", run.model, prompts, shared=context.is_as_written)
    heading = run.heading("Calculation", transcribe(reply))
    step = Preparation(kind="preparation", **heading, seat=0, method=CALCULATION, model=label(run.model))
    if not reply.flaw and (code := read_program(reply.text)):
        step["code"] = code
    return update | {"steps": [step]}


async def write(run: Run) -> Command[Any]:
    if _program_deserves_another_try(run):
        return Command(goto="calculate")
    if run.state["request"].get("draft"):
        return Command(goto="draft")
    is_council, has_met = wanted(run).council, any(step["kind"] == "witness" for step in run.state["steps"])
    if is_council and not has_met and can_afford_a_council(run):
        return Command(update={"stage": "answering"}, goto=call_witnesses(run))
    model = (is_council and has_met and run.settings.judge_model) or run.model_in_charge
    return Command(update=await _written(run, model) | {"stage": "answering"}, goto="check")


async def chair(run: Run) -> Command[Any]:
    """Ends a debate on a text with one reply that is made from all of the debaters'."""
    update = await _written(run, run.judge_model)
    if (answer := update["steps"][0]["answer"]) is None:
        return Command(update=update, goto="finish")
    update["ending"] = Ending(answer=answer, stop="done")
    return Command(update=update, goto="confronter" if run.settings.cross_check else "finish")


async def _written(run: Run, model: Model) -> Update:
    update, form, steps = run.next_round(), run.form, run.state["steps"]
    context = replace(run.context(), verbatim=True)
    invited, evidence = Hearing(run, context).invited, await run.evidence()
    doubts = {one.answer: trust.doubts(one.answer, evidence) for one in evidence.candidates}
    # With no program's findings to go on, the writer sees a table's rows as a plain call would, if it can.
    if context.described and context.request["showing"]["all_fit"] and not findings(steps):
        with_rows = replace(context, with_rows=True)
        if not run.limit_against(writer_prompt(with_rows, steps, form, invited, doubts), model):
            context = with_rows
    prompts = run.prompts(lambda shown: writer_prompt(shown, steps, form, invited, doubts), context)
    # Words that have gone out can't be taken back, so nothing must be left to take out or to check.
    stands_as_it_is = form.is_whole_reply and not (context.request["checked"] or any(invited))
    step = Attempt(
        kind="agent", **run.heading("Writer"), seat=0, method=WRITER, model=label(model), whole=False
    )
    shared = writer_has_company(run, context, model, wanted(run))
    try:
        reply = await run.ask(WRITER, "Writer", model, prompts, aloud=stands_as_it_is, shared=shared)
    except ServiceError as error:
        if run.audience.heard_as or all(one.passed is False for one in evidence.candidates):
            raise
        # An earlier reply stands.
        return update | {"steps": [{**step, "text": f"[{error}]", "answer": None}]}
    if run.audience.heard_as:
        update["streamed_as"] = run.audience.heard_as
    hearing = Hearing(run, context, saw_others=not run.is_auto)
    said = hearing.taken_apart(reply)
    said = said if reply.flaw else await hearing.read(said)
    step.update(text=said.text, whole=not reply.flaw, answer=said.answer)
    if said.language:
        step["language"] = said.language
    return update | {"steps": [{**step, **await hearing.weigh(said, WRITER, label(model))}]}


def _program_deserves_another_try(run: Run) -> bool:
    programs = [step for step in run.state["steps"] if step["kind"] == "program"]
    crashed = run.state["stage"] == "calculating" and any(step["text"] for step in programs)
    return crashed and run.state["round"] == 1 and run.calls_left > 1
