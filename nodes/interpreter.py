"""Runs the round's programs. It is a step of its own, so a sandbox's outage repeats no model call."""

import asyncio
from dataclasses import replace

from ..answers.evidence.observations import paths_of_the_user, printed_remarks, tables_digest
from ..answers.evidence.weighing import not_attached
from ..answers.replies.programs import computes
from ..answers.replies.statement import Statement
from ..documents.contents import packed
from ..methods.repairs import objection
from ..runtime.hearing import Hearing
from ..runtime.run import Run, Update
from ..state.state import Written
from ..state.steps import Attempt, ExpertReply, Preparation, ProgramRun
from ..tools.sandbox import Execution, run_program

Author = Attempt | ExpertReply | Preparation


async def interpreter(run: Run) -> Update:
    steps = run.this_round()
    done = {step["seat"] for step in steps if step["kind"] == "program"}
    authors = [
        step
        for step in steps
        if (step["kind"] == "agent" or step["kind"] == "expert" or step["kind"] == "preparation")
        and "code" in step
        and step["seat"] not in done
    ]
    if not authors:
        return {}
    run.speaking("Python")
    async with run.within_time():
        files = await run.program_files()
        executions = await asyncio.gather(
            *(run_program(author.get("code", ""), run.settings, files) for author in authors)
        )
    pairs, hearing = list(zip(authors, executions, strict=True)), Hearing(run, run.context())
    update: Update = {"steps": [await _step(hearing, author, ran) for author, ran in pairs]}
    if written := [await asyncio.to_thread(_written, author, ran) for author, ran in pairs if ran.outputs]:
        update["written"] = written
    return update


def _written(author: Author, ran: Execution) -> Written:
    files = {name: packed(name, data) for name, data in ran.outputs.items()}
    return Written(round=author["round"], seat=author["seat"], files=files)


async def _step(hearing: Hearing, author: Author, ran: Execution) -> ProgramRun:
    step, said = await _observed(hearing.run, author, ran), Statement("", ran.result)
    is_a_vote = author["kind"] == "agent"
    if "sought" in step and "opened" not in step:
        # What it made of files that it could not read, such as a count of 0, is no result.
        reason = not_attached(step["sought"])
        step["text"] = "\n".join(filter(None, (step["text"], reason)))
        said = Statement("", cannot_tell=reason if is_a_vote and hearing.invited.cannot_tell else None)
    elif is_a_vote and ran.result is not None:
        said = await hearing.read_result(ran.result)
    step["answer"] = said.answer
    step["computed"] = said.answer is not None and computes(step["code"])
    if said.invalid is not None:
        step["invalid"], step["text"] = said.invalid, objection(said.invalid)
    said = replace(said, remarks=(*said.remarks, *printed_remarks(ran.beside_result, ran.result)))
    if author["kind"] != "agent":
        return {**step, **await hearing.weigh_program(step, said, None)}
    step["method"], step["model"] = author["method"], author["model"]
    return {**step, **await hearing.weigh_program(step, said, author)}


async def _observed(run: Run, author: Author, ran: Execution) -> ProgramRun:
    step = ProgramRun(
        kind="program",
        **run.heading("Python", ran.error or ""),
        seat=author["seat"],
        code=author.get("code", ""),
        output=ran.output,
        answer=ran.result,
        computed=False,
    )
    if ran.opened:
        step["opened"] = list(ran.opened)
    if sought := paths_of_the_user(ran.sought, run.state["request"]):
        step["sought"] = sought
    if ran.outputs:
        step["wrote"] = list(ran.outputs)
        if digest := await asyncio.to_thread(tables_digest, ran.outputs):
            step["tables"] = digest
    if ran.left_out:
        step["left_out"] = ran.left_out
    return step
