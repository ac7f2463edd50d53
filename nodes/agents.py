"""A round: who is called on, and each agent's preparation and solution."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from langgraph.types import Command

from ..answers.evidence.candidates import standing
from ..answers.forms import FORMS
from ..answers.replies.programs import read_program
from ..answers.structured.forms import Structured
from ..methods.context import Context
from ..methods.debate import agent_prompt
from ..methods.panels import Panel
from ..methods.reasoning.table import METHODS
from ..methods.repairs import repair_turns
from ..models.names import label
from ..runtime.run import REFUSALS, Prompt, Run, Update, fan_out
from ..state.errors import ServiceError
from ..state.state import Agent
from ..state.steps import Attempt, Citations, Heading, Preparation, Refusal
from .validation import validated


class Speech(NamedTuple):
    heading: Heading
    model: str
    readable: str
    """The reply's text, or nothing if it was cut off, blocked or refused."""
    citations: Citations
    refused: Refusal | None = None


async def open_round(panel: Panel, run: Run, *, node: str | None = None) -> Command[Any]:
    """Starts the agents that must prepare. Entered again after them, it starts every agent's solution.

    An agent runs in `node`, or else in the node that is named after its method.
    Solutions are the long replies. Asking for them together makes a round as long as its slowest agent.
    """
    if run.state["limits"]:
        return Command(goto="check")
    agents, update, preparing = run.state["panel"], {}, []
    if invalid := run.to_repair():
        again = (agent for agent in agents if agent["seat"] in invalid)
        return Command(goto=fan_out((node or agent["method"], agent["seat"]) for agent in again))
    kinds = {step["kind"] for step in run.this_round()}
    if "preparation" not in kinds or "agent" in kinds:
        agents = agents if panel.seated_earlier else panel.agents(run.state["request"], run.settings)
        update = run.next_round() | {"panel": agents}
        preparing = [agent for agent in agents if METHODS[agent["method"]].prepares_in(run.state["round"])]
    preparations = fan_out(("prepare", agent["seat"]) for agent in preparing)
    solutions = fan_out((node or agent["method"], agent["seat"]) for agent in agents)
    return Command(update=update, goto=preparations or solutions)


async def prepare(run: Run) -> Update:
    agent = _own_agent(run)
    heading, model, *_ = await _speak(run, agent, preparing=True)
    step = Preparation(kind="preparation", **heading, seat=agent["seat"], method=agent["method"], model=model)
    return {"steps": [step]}


async def attempt(run: Run) -> Update:
    agent, request = _own_agent(run), run.state["request"]
    heading, model, readable, citations, refused = await _speak(run, agent, preparing=False)
    step = Attempt(
        kind="agent",
        **heading,
        seat=agent["seat"],
        method=agent["method"],
        model=model,
        whole=bool(readable),
        **citations,
    )
    # Where code is wanted, a program is itself the answer.
    if METHODS[agent["method"]].runs_program and request["form"] != "code":
        if code := read_program(readable):
            step["code"] = code
    elif isinstance(form := run.form, Structured) and readable:
        step["answer"], reason = await validated(form.valid_answer, readable)
        if reason is not None:
            step["invalid"] = reason
    else:
        step["answer"] = run.form.read(readable)
        # `auto` loses no reply that might pass: with no answer marked, the check is given all of it.
        if step["answer"] is None and run.plan and request["checked"]:
            step["answer"] = FORMS["text"].read(readable)
    return {"steps": [{**step, "refused": refused} if refused else step]}


def _own_agent(run: Run) -> Agent:
    return next(agent for agent in run.state["panel"] if agent["seat"] == run.branch["seat"])


async def _speak(run: Run, agent: Agent, *, preparing: bool) -> Speech:
    steps, method, model = run.state["steps"], agent["method"], agent["model"] or run.model
    seats = {other["seat"] for other in run.state["panel"] if other["method"] == method}
    seats |= {step["seat"] for step in steps if step["kind"] == "agent" and step["method"] == method}
    repeated = len(seats) > 1
    speaker = f"{method} {agent['seat'] + 1}" if repeated else method
    prompts, schema = _prompts(run, agent, preparing)
    try:
        reply = await run.ask(speaker, model, prompts, sampled=repeated, schema=schema)
    except ServiceError as error:
        refused: Refusal | None = next(
            (name for name, kind in REFUSALS.items() if isinstance(error, kind)), None
        )
        alone = len(run.state["panel"]) == 1 and not run.outlasts_a_refused_round
        if refused is None or alone:
            raise
        return Speech(run.heading(speaker, f"[{error}]"), label(model), "", {}, refused)
    said, citations = await run.cited(reply)
    return Speech(run.heading(speaker, said), label(model), "" if reply.flaw else said, citations)


def _prompts(run: Run, agent: Agent, preparing: bool) -> tuple[Iterator[Prompt], str | None]:
    """The agent's prompts, and the schema to hold its reply to if that is to be the answer alone."""
    steps, round_steps, seat, method = (
        standing(run.state["steps"]),
        run.this_round(),
        agent["seat"],
        METHODS[agent["method"]],
    )
    if not isinstance(form := run.form, Structured):
        # Only a form that the user named changes a paper's prompt.
        form = FORMS[run.settings.form or "exact"]
        return run.prompts(
            lambda context: agent_prompt(context, steps, agent, form, preparing=preparing)
        ), None

    # One who corrects a reply is shown what they saw then, and nothing that others have said since.
    before = [step for step in steps if step["round"] < run.state["round"] or step["kind"] == "preparation"]
    again = "Give the whole program again." if method.runs_program else form.direct_instruction()

    def write(context: Context) -> Prompt:
        first = agent_prompt(context, before, agent, form, preparing=preparing)
        return first + repair_turns(round_steps, seat, again, context.short)

    repairing = any(step["kind"] == "agent" and step["seat"] == seat for step in round_steps)
    direct = (method.is_direct or repairing) and not (preparing or method.runs_program)
    return run.prompts(write), form.response_schema() if direct else None
