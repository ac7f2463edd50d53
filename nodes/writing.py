"""How `auto` answers a request that has many good answers, where no two attempts could agree."""

from ..answers.reading import unfence
from ..methods.briefing import is_open_ended
from ..methods.writing import TRIAGE, is_called_open, triage_prompt, writer_prompt
from ..models.names import label
from ..runtime.run import Run, Update, transcribe
from ..state.errors import ContextOverflowError
from .auto import escalation


async def triage(run: Run) -> Update:
    reply = await run.ask(TRIAGE, run.model, [triage_prompt(run.context())])
    step = run.step("note", TRIAGE, transcribe(reply), model=label(run.model))
    called = None if reply.flaw else is_called_open(reply.text)
    is_open = is_open_ended(run.state["steps"]) if called is None else called
    return {"steps": [step], "next": "writer" if is_open else escalation(run)}


async def writer(run: Run) -> Update:
    try:
        reply = await run.ask("Writer", run.model, [writer_prompt(run.context())])
    except ContextOverflowError:
        return {"next": "conductor"}
    answer = None if reply.flaw else unfence(reply.text) or None
    # Without an answer it is no verdict, which would displace a majority that stands at a limit.
    step = run.step("verdict" if answer else "note", "Writer", transcribe(reply), model=label(run.model))
    if answer is None:
        return {"steps": [step], "next": "conductor"}
    return {"steps": [{**step, "answer": answer}], "next": "finish"}
