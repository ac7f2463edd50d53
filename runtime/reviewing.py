"""What the nodes share that seek evidence about answers which are already paid for."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, cast

from ..methods.context import Context
from ..methods.cross_checks import Wanted, wanted_for
from ..models.names import label
from ..state.errors import ServiceError
from ..state.settings import Model
from ..state.steps import Review, Reviewer, Reviewing
from .run import Prompt, Run, Update, transcribe


class Heard(NamedTuple):
    """What came of a call that the run can do without."""

    text: str
    """For the transcript."""
    model: str
    reply: str = ""
    """Empty unless it arrived whole."""
    failure: str = ""
    """Otherwise, why it did not."""


def wanted(run: Run) -> Wanted:
    return wanted_for(run.form, run.state["request"], run.settings, run.state["steps"])


def under_review(run: Run) -> str:
    return run.state["ending"]["answer"] or ""


async def ask_if_possible(
    run: Run, role: str, speaker: str, model: Model, prompts: Iterable[Prompt], **options: Any
) -> Heard:
    """A call that fails costs only its evidence, since the answer is paid for and must not be lost to it."""
    try:
        reply = await run.ask(role, speaker, model, prompts, **options)
    except ServiceError as error:
        return Heard(f"[{error}]", label(model), failure=str(error))
    if reply.flaw:
        return Heard(transcribe(reply), label(model), failure=f"Its reply was {reply.flaw}.")
    return Heard(reply.text, label(model), reply.text)


async def fresh_opinion(
    run: Run, role: str, write: Callable[[Context], Prompt], context: Context, schema: str | None = None
) -> Heard:
    run.own_prompt, prompts = True, run.prompts(write, context)
    return await ask_if_possible(run, role, role.capitalize(), run.judge_model, prompts, schema=schema)


def review(run: Run, by: Reviewer, speaker: str, found: Reviewing, opinion: Heard | None = None) -> Update:
    # Even an empty `passed` shows that the tests ran.
    kept = cast(Reviewing, {name: one for name, one in found.items() if one != [] or name == "passed"})
    heading = run.heading(speaker, opinion.text if opinion else "")
    step = Review(kind="review", **heading, by=by, reviewed=under_review(run), **kept)
    return {"steps": [{**step, "model": opinion.model} if opinion else step]}
