"""Runs the round's programs. It is a step of its own, so a sandbox's outage repeats no model call."""

import asyncio

from ..answers.replies.programs import computes, may_read
from ..answers.structured.forms import Structured
from ..documents.contents import packed
from ..methods.repairs import objection
from ..runtime.run import Run, Update
from ..state.state import Written
from ..state.steps import Attempt, ExpertReply, Preparation, ProgramRun
from ..tools.sandbox import Execution, run_program
from .validation import validated

Author = Attempt | ExpertReply | Preparation


async def interpreter(run: Run) -> Update:
    steps = run.this_round()
    done = {step["seat"] for step in steps if step["kind"] == "program"}
    authors = [
        step for step in steps if step["kind"] != "program" and "code" in step and step["seat"] not in done
    ]
    if not authors:
        return {}
    run.speaking("Python")
    async with run.within_time():
        files = await run.program_files()
        executions = await asyncio.gather(
            *(run_program(author.get("code", ""), run.settings, files) for author in authors)
        )
    pairs = list(zip(authors, executions, strict=True))
    update: Update = {"steps": [await _step(run, author, ran) for author, ran in pairs]}
    if written := [await asyncio.to_thread(_written, author, ran) for author, ran in pairs if ran.outputs]:
        update["written"] = written
    return update


def _written(author: Author, ran: Execution) -> Written:
    files = {name: packed(name, data) for name, data in ran.outputs.items()}
    return Written(round=author["round"], seat=author["seat"], files=files)


async def _step(run: Run, author: Author, ran: Execution) -> ProgramRun:
    code = author.get("code", "")
    step = ProgramRun(
        kind="program",
        **run.heading("Python", ran.error or ""),
        seat=author["seat"],
        code=code,
        output=ran.output,
        answer=ran.result,
        computed=ran.result is not None
        and computes(code)
        and may_read(code, run.state["request"]["showing"]["described"]),
    )
    if ran.outputs:
        step["wrote"] = list(ran.outputs)
    if ran.left_out:
        step["left_out"] = ran.left_out
    if author["kind"] == "agent":
        step["method"], step["model"] = author["method"], author["model"]
        if isinstance(form := run.form, Structured) and ran.result is not None:
            step["answer"], reason = await validated(form.valid_result, ran.result)
            if reason is not None:
                step["invalid"], step["text"] = reason, objection(reason)
    return step
