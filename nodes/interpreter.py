"""Runs the round's programs. It is a step of its own, so a sandbox's outage repeats no model call."""

import asyncio

from ..answers.programs import computes
from ..runtime.run import Run, Update
from ..state.steps import Attempt, ExpertReply, Preparation, ProgramRun
from ..tools.sandbox import run_program


async def interpreter(run: Run) -> Update:
    authors = [step for step in run.this_round() if step["kind"] != "program" and "code" in step]
    if not authors:
        return {}
    run.speaking("Python")
    async with run.within_time():
        return {"steps": await asyncio.gather(*(_execute(run, author) for author in authors))}


async def _execute(run: Run, author: Attempt | ExpertReply | Preparation) -> ProgramRun:
    code = author.get("code", "")
    ran = await run_program(code, run.settings, run.state["request"]["files"])
    step = ProgramRun(
        kind="program",
        **run.heading("Python", ran.error or ""),
        seat=author["seat"],
        code=code,
        output=ran.output,
        answer=ran.result,
        computed=ran.result is not None and computes(code),
    )
    if author["kind"] == "agent":
        step["method"], step["model"] = author["method"], author["model"]
    return step
