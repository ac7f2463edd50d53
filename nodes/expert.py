"""One consultation. The expert sees its instruction, and nothing of the conductor's history."""

from ..answers.reading import read_program
from ..methods.code import bare_program
from ..methods.conductor import expert_prompt
from ..methods.context import shorten
from ..methods.turns import read_turn
from ..models.names import label
from ..runtime.run import Run, Update, transcribe
from ..tools.experts import consult, find_expert, is_model, is_python


async def expert(run: Run) -> Update:
    settings = run.settings
    name, instruction = read_turn(run.this_round("conductor")[0]["text"]).consultations[run.seat]
    own = find_expert(settings.experts, name)
    if own is not None and not is_model(own):
        run.speaking(name)
        said = shorten(await consult(own, instruction), settings.program_output)
        return {"steps": [run.step("expert", name, said, seat=run.seat)]}

    model = own or settings.expert_model or run.model
    python = is_python(name) and settings.sandbox != "off"
    prompts = run.prompts(lambda context: expert_prompt(context, name, instruction, python=python))
    reply = await run.ask(name, model, prompts)
    step = run.step("expert", name, transcribe(reply), seat=run.seat, model=label(model))
    if python and not reply.flaw and (code := read_program(reply.text) or bare_program(reply.text)):
        step["code"] = code
    return {"steps": [step]}
