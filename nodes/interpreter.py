"""Runs the round's programs. It is a step of its own, so a sandbox's outage repeats no model call."""

import asyncio

from ..runtime.run import Run, Update
from ..state.result import Step
from ..tools.sandbox import run_program


async def interpreter(run: Run) -> Update:
    written = [step for step in run.this_round("expert", "agent") if "code" in step]
    if written:
        run.speaking("Python")
    return {"steps": await asyncio.gather(*(_execute(run, author) for author in written))}


async def _execute(run: Run, author: Step) -> Step:
    code = author.get("code", "")
    ran = await run_program(code, run.settings, run.state["request"]["files"])
    origin = {key: value for key, value in author.items() if key in ("seat", "method")}
    return run.step(
        "program", "Python", ran.error or "", **origin, code=code, output=ran.output, answer=ran.result
    )
