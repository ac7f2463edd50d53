"""One consultation. The expert sees its instruction, and nothing of the conductor's history."""

from ..answers.programs import bare_program, read_program
from ..methods.conductor import expert_prompt
from ..methods.context import shorten
from ..models.names import label
from ..runtime.run import REFUSALS, Run, Update, transcribe
from ..state.steps import ExpertReply
from ..tools.experts import consult, find_expert, is_model, is_python


async def expert(run: Run) -> Update:
    settings, seat = run.settings, run.branch["seat"]
    turn = next(step for step in run.this_round() if step["kind"] == "conductor")
    name, instruction = turn["consultations"][seat]["expert"], turn["consultations"][seat]["instruction"]
    own = find_expert(settings.experts, name)
    if own is not None and not is_model(own):
        run.speaking(name)
        async with run.within_time():
            said = shorten(await consult(own, instruction), settings.program_output)
        return {"steps": [ExpertReply(kind="expert", **run.heading(name, said), seat=seat)]}

    model = own or settings.expert_model or run.model_in_charge
    python = is_python(name) and settings.sandbox != "off"
    prompts = run.prompts(lambda context: expert_prompt(context, name, instruction, python=python))
    try:
        reply = await run.ask(name, model, prompts)
    except tuple(REFUSALS.values()) as error:
        # The conductor wrote this prompt, and can write another.
        return {"steps": [ExpertReply(kind="expert", **run.heading(name, f"[{error}]"), seat=seat)]}
    step = ExpertReply(kind="expert", **run.heading(name, transcribe(reply)), seat=seat, model=label(model))
    if python and not reply.flaw and (code := read_program(reply.text) or bare_program(reply.text)):
        step["code"] = code
    return {"steps": [step]}
