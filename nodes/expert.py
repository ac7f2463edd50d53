"""One consultation. The expert sees its instruction, and nothing of the conductor's history."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from ..answers.replies.programs import bare_program, read_program
from ..methods.conductor import expert_prompt
from ..methods.context import paragraphs, shorten
from ..methods.tool_calls import NO_TOOLS, mistaken_for_a_tool, read_arguments, tool_names
from ..models.names import label
from ..runtime.budget import LimitReached
from ..runtime.run import REFUSALS, Run, Update, transcribe
from ..state.settings import Model
from ..state.steps import ExpertReply
from ..tools.experts import consult, find_expert, is_model, is_python, schema_of
from ..tools.mcp.tools import NOT_ALLOWED, call_tool

ABANDONED = "The time ran out before it replied. The call may have taken effect."


async def expert(run: Run) -> Update:
    turn = next(step for step in run.this_round() if step["kind"] == "conductor")
    asked = turn["consultations"][run.branch["seat"]]
    return {"steps": [await _reply(run, asked["expert"], asked["instruction"])]}


async def _reply(run: Run, name: str, instruction: str) -> ExpertReply:
    settings, tools = run.settings, run.state["request"].get("tools", [])
    if tool := find_expert({tool["expert"]: tool for tool in tools}, name):
        if not tool["allowed"]:
            return _step(run, name, NOT_ALLOWED)
        return await _call(run, name, instruction, tool["schema"], partial(call_tool, settings.mcp, tool))
    own = find_expert(settings.experts, name)
    if own is not None and not is_model(own):
        return await _call(run, name, instruction, schema_of(own), partial(consult, own))
    if own is None and (complaint := mistaken_for_a_tool(name, instruction, settings.experts, tools)):
        return _step(run, name, complaint)
    if tool_names(settings.experts, tools) and not is_python(name):
        instruction = paragraphs(instruction, NO_TOOLS)
    step = await _ask(run, name, instruction, own or settings.expert_model or run.model_in_charge)
    return step if own is None or is_python(name) else {**step, "specialist": True}


async def _call(
    run: Run, name: str, instruction: str, schema: str | None, call: Callable[[Any], Awaitable[str]]
) -> ExpertReply:
    try:
        given = await asyncio.to_thread(read_arguments, instruction, schema) if schema else instruction
    except ValueError as reason:
        return _step(run, name, f"Not run: the call does not fit the tool's schema.\n{reason}")
    run.speaking(name)
    step = _step(run, name, ABANDONED)
    try:
        async with run.within_time():
            step["given"] = instruction
            step["text"] = shorten(await call(given), run.settings.program_output)
    except LimitReached as reached:
        if "given" not in step:
            raise
        run.limit, step["abandoned"] = reached.limit, True
    return step


async def _ask(run: Run, name: str, instruction: str, model: Model) -> ExpertReply:
    python = is_python(name) and run.settings.sandbox != "off"
    prompts = run.prompts(lambda context: expert_prompt(context, name, instruction, python=python))
    try:
        reply = await run.ask("python" if python else "expert", name, model, prompts)
    except tuple(REFUSALS.values()) as error:
        # The conductor wrote this prompt, and can write another.
        return _step(run, name, f"[{error}]")
    step = _step(run, name, transcribe(reply))
    step["model"] = label(model)
    if python and not reply.flaw and (code := read_program(reply.text) or bare_program(reply.text)):
        step["code"] = code
    return step


def _step(run: Run, name: str, text: str) -> ExpertReply:
    return ExpertReply(kind="expert", **run.heading(name, text), seat=run.branch["seat"])
