"""The two steps that only baselines take: picking a method, and contrasting solutions."""

from ..methods.meta_reasoning import FALLBACK, pick_prompt, read_pick
from ..methods.panels import seated, usual_methods
from ..methods.self_contrast import contrast_prompt
from ..models.names import label
from ..runtime.run import Run, Update, transcribe
from ..state.state import Agent
from .begin import Needs


def pick_needs(run: Run) -> Needs:
    return Needs([run.model], sandbox="program" in usual_methods(run))


async def pick(run: Run) -> Update:
    methods = usual_methods(run)
    reply = await run.ask("Picker", run.model, run.prompts(lambda context: pick_prompt(context, methods)))
    method = None if reply.flaw else read_pick(reply.text, methods)
    text = transcribe(reply) + ("" if method else f"\n[The pick could not be read, so {FALLBACK} runs.]")
    step = run.step("note", "Picker", text, model=label(run.model), method=method or FALLBACK)
    return {"steps": [step], "next": "round"}


def picked(run: Run) -> list[Agent]:
    return seated([run.state["steps"][0].get("method", FALLBACK)])


async def contrast(run: Run) -> Update:
    prompts = run.prompts(lambda context: contrast_prompt(context, run.this_round()))
    reply = await run.ask("Contrast", run.model, prompts)
    return {
        "steps": [run.step("note", "Contrast", transcribe(reply), model=label(run.model))],
        "next": "round",
    }
