"""What the nodes share that seek evidence about an answer which already stands."""

from collections.abc import Callable
from typing import NamedTuple, cast

from ..methods.context import Context
from ..methods.cross_checks import Wanted, wanted_for
from ..models.names import label
from ..state.errors import ServiceError
from ..state.steps import Review, Reviewer, Reviewing
from .run import Prompt, Run, Update, transcribe


class Opinion(NamedTuple):
    text: str
    """For the transcript."""
    model: str
    reply: str = ""
    """Empty unless it arrived whole."""


def wanted(run: Run) -> Wanted:
    return wanted_for(run.form, run.state["request"], run.settings, run.state["steps"])


def under_review(run: Run) -> str:
    return run.state["ending"]["answer"] or ""


async def fresh_opinion(
    run: Run, role: str, write: Callable[[Context], Prompt], context: Context, schema: str | None = None
) -> Opinion:
    """A call that fails costs only its evidence, since the answer is paid for and must not be lost to it."""
    model, run.own_prompt = run.judge_model, True
    try:
        reply = await run.ask(role, role.capitalize(), model, run.prompts(write, context), schema=schema)
    except ServiceError as error:
        return Opinion(f"[{error}]", label(model))
    return Opinion(transcribe(reply), label(model), "" if reply.flaw else reply.text)


def review(run: Run, by: Reviewer, speaker: str, found: Reviewing, opinion: Opinion | None = None) -> Update:
    # Even an empty `passed` shows that the tests ran.
    kept = cast(Reviewing, {name: one for name, one in found.items() if one != [] or name == "passed"})
    heading = run.heading(speaker, opinion.text if opinion else "")
    step = Review(kind="review", **heading, by=by, reviewed=under_review(run), **kept)
    return {"steps": [{**step, "model": opinion.model} if opinion else step]}
