"""The two steps that only baselines take: picking a method, and contrasting solutions."""

from ..methods.meta_reasoning import FALLBACK, pick_prompt, read_pick
from ..methods.panels import seated, usual_methods
from ..methods.self_contrast import contrast_prompt
from ..models.names import label
from ..runtime.run import Run, Update, transcribe
from ..state.steps import Note


async def pick(run: Run) -> Update:
    methods = usual_methods(run.state["request"], run.settings)
    prompts = run.prompts(lambda context: pick_prompt(context, methods))
    reply = await run.ask("picker", "Picker", run.model, prompts, shared=True)
    picked = None if reply.flaw else read_pick(reply.text, methods)
    text = transcribe(reply) + ("" if picked else f"\n[The pick could not be read, so {FALLBACK} runs.]")
    method = picked or FALLBACK
    step = Note(kind="note", **run.heading("Picker", text), model=label(run.model), method=method)
    return {"steps": [step], "panel": seated([method])}


async def contrast(run: Run) -> Update:
    prompts = run.prompts(lambda context: contrast_prompt(context, run.this_round()))
    reply = await run.ask("contrast", "Contrast", run.model, prompts)
    return {
        "steps": [Note(kind="note", **run.heading("Contrast", transcribe(reply)), model=label(run.model))]
    }
