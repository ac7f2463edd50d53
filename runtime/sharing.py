"""Whether another call of a run will begin as this one does, and so read it from the provider's cache.

Providers put an enforced schema before the prompt, so a call with one shares nothing with a call without.
Where the prompt is costly, the schema is therefore asked for in words alone. Its reply is validated anyway.
"""

from ..methods.context import Context
from ..methods.cross_checks import Wanted
from ..methods.debate import shown_example
from ..methods.panels import witness_in
from ..methods.reasoning.table import METHODS
from ..models.cache_rules import cache_rules
from ..models.names import label
from ..state.settings import Model
from ..state.state import Agent
from ..state.steps import WRITER
from .hearing import Hearing
from .run import Run


def is_held_to_schema(hearing: Hearing, agent: Agent) -> bool:
    """A direct reply is, unless it could share a costly prompt with an agent that reasons or programs."""
    run, model = hearing.run, agent["model"] or hearing.run.model
    if not (run.form.is_validated and _replies_directly(agent["method"])):
        return False
    if not (hearing.context.is_costly and cache_rules(model)):
        return True
    earlier = (step for step in run.state["steps"] if step["kind"] == "agent")
    methods = {step["method"] for step in earlier if step["model"] == label(model)}
    methods |= {one["method"] for one in _on_the_same_model(run, agent)}
    return all(map(_replies_directly, methods & METHODS.keys()))


def agent_has_company(hearing: Hearing, agent: Agent) -> bool:
    """Whether another agent of the round has the same model and the same beginning."""

    def beginning(one: Agent) -> object:
        example = shown_example(hearing.context, hearing.run.state["steps"], METHODS[one["method"]])
        return is_held_to_schema(hearing, one), example

    own = beginning(agent)
    return any(beginning(one) == own for one in _on_the_same_model(hearing.run, agent))


def schema_unless_spared(run: Run, context: Context, schema: str) -> str | None:
    """An examiner's schema, or None if without it the files can be read from the writer's cache entry."""
    model = run.judge_model
    writers = (step for step in run.state["steps"] if step["kind"] == "agent" and step["method"] == WRITER)
    has_written = any(step["model"] == label(model) for step in writers)
    return None if has_written and context.has_costly_files and cache_rules(model) else schema


def writer_has_company(run: Run, context: Context, model: Model, wanted: Wanted) -> bool:
    """An examiner or a tester has the writer's files, and a second draft has its question too."""
    if run.calls_left < 2:
        return False
    is_reviewed = (wanted.files and context.has_costly_files) or (wanted.tests and context.has_long_files)
    reviews_itself = is_reviewed and label(run.judge_model) == label(model)
    return reviews_itself or (run.branch["branches"] > 1 and _witnesses_on(run, model, wanted) > 0)


def witness_has_company(run: Run, model: Model, wanted: Wanted) -> bool:
    """Another witness may have its model, and so may the writer, who starts beside it or after it."""
    writer = (wanted.council and run.settings.judge_model) or run.model_in_charge
    has_written = any(step["kind"] == "agent" for step in run.state["steps"])
    return _witnesses_on(run, model, wanted) > 1 or (label(model) == label(writer) and not has_written)


def _witnesses_on(run: Run, model: Model, wanted: Wanted) -> int:
    seats = range(1, wanted.witnesses + 1)
    return sum(label(witness_in(seat, run.settings)["model"] or run.model) == label(model) for seat in seats)


def _replies_directly(method: str) -> bool:
    return METHODS[method].manner == "direct" and not METHODS[method].runs_program


def _on_the_same_model(run: Run, agent: Agent) -> list[Agent]:
    model = label(agent["model"] or run.model)
    others = (one for one in run.state["panel"] if one["seat"] != agent["seat"])
    return [one for one in others if label(one["model"] or run.model) == model]
