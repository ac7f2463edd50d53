"""A round: who is called on, and each agent's preparation and solution."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from langgraph.types import Command

from ..answers.evidence.record import standing
from ..answers.replies.programs import read_program
from ..methods.context import Context
from ..methods.debate import agent_prompt
from ..methods.panels import Panel
from ..methods.reasoning.table import METHODS
from ..methods.repairs import repair_turns
from ..models.gate import Reply
from ..models.names import label
from ..runtime.hearing import Hearing
from ..runtime.run import REFUSALS, Prompt, Run, Update, fan_out, transcribe
from ..runtime.sharing import agent_has_company, is_held_to_schema
from ..state.errors import ServiceError
from ..state.state import Agent
from ..state.steps import Attempt, Preparation, Refusal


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


async def open_round_at_once(panel: Panel, run: Run, *, node: str | None = None) -> Command[Any] | None:
    """The shortcut for `round`. At a limit nobody is called on, and the node itself is left to say so."""
    return None if run.state["limits"] else await open_round(panel, run, node=node)


async def prepare(run: Run) -> Update:
    agent = _own_agent(run)
    speaker, reply = await _speak(Hearing(run, run.context()), agent, preparing=True, speaks_again=True)
    text = transcribe(reply) if isinstance(reply, Reply) else f"[{reply}]"
    step = Preparation(kind="preparation", **run.heading(speaker, text), **_signature(run, agent))
    return {"steps": [step]}


async def attempt(run: Run, panel: Panel | None = None) -> Update:
    """`panel` is a debate's, whose agents speak in every round."""
    agent, state = _own_agent(run), run.state
    has_debated = any(
        step["kind"] == "agent" and step["seat"] == agent["seat"] and step["round"] < state["round"]
        for step in state["steps"]
    )
    hearing, signature = Hearing(run, run.context(), saw_others=has_debated), _signature(run, agent)
    has_rounds_left = panel and not panel.until_agreed and state["round"] < panel.rounds(run.settings)
    speaker, reply = await _speak(hearing, agent, preparing=False, speaks_again=bool(has_rounds_left))
    if not isinstance(reply, Reply):
        step = Attempt(
            kind="agent", **run.heading(speaker, f"[{reply}]"), **signature, whole=False, answer=None
        )
        return {"steps": [{**step, "refused": _refusal(reply)}]}

    said = hearing.taken_apart(reply)
    step = Attempt(kind="agent", **run.heading(speaker, said.text), **signature, whole=not reply.flaw)
    is_programmer = METHODS[agent["method"]].runs_program and run.form.runs_programs
    if is_programmer and not reply.flaw and (code := read_program(said.text)):
        step["code"] = code
    elif is_programmer and not reply.flaw and hearing.invited.cannot_tell:
        said = replace(
            await hearing.read(said), answer=None
        )  # Only a program's result counts from this seat.
    elif not is_programmer:
        said = said if reply.flaw else await hearing.read(said)
        # `auto` loses no reply that might pass: with no answer marked, the check is given all of it.
        if run.is_auto and state["request"]["checked"] and not (said.answer or said.invalid or reply.flaw):
            said = replace(said, answer=said.text.strip() or None)
        step["answer"] = said.answer
        if said.invalid is not None:
            step["invalid"] = said.invalid
    testimony = await hearing.weigh(said, agent["method"], signature["model"], is_program="code" in step)
    return {"steps": [{**step, **testimony}]}


def _own_agent(run: Run) -> Agent:
    return next(agent for agent in run.state["panel"] if agent["seat"] == run.branch["seat"])


def _signature(run: Run, agent: Agent) -> dict[str, Any]:
    return {"seat": agent["seat"], "method": agent["method"], "model": label(agent["model"] or run.model)}


def _refusal(error: ServiceError) -> Refusal | None:
    return next((name for name, kind in REFUSALS.items() if isinstance(error, kind)), None)


async def _speak(
    hearing: Hearing, agent: Agent, *, preparing: bool, speaks_again: bool
) -> tuple[str, Reply | ServiceError]:
    """The agent's name, and their reply or the provider's refusal of their prompt."""
    run, method = hearing.run, agent["method"]
    seats = {other["seat"] for other in run.state["panel"] if other["method"] == method}
    seats |= {
        step["seat"] for step in run.state["steps"] if step["kind"] == "agent" and step["method"] == method
    }
    repeated = len(seats) > 1
    speaker, role = (
        f"{method} {agent['seat'] + 1}" if repeated else method,
        "preparation" if preparing else method,
    )
    prompts, schema = _prompts(hearing, agent, preparing)
    probabilities = bool(schema and hearing.invited.certainty) and run.form.has_short_replies()
    shared = False
    if not _is_repairing(run, agent):  # One whose reply was invalid keeps the schema, whatever that costs.
        schema = schema if schema and is_held_to_schema(hearing, agent) else None
        shared = speaks_again or agent_has_company(hearing, agent)
    try:
        model = agent["model"] or run.model
        return speaker, await run.ask(
            role,
            speaker,
            model,
            prompts,
            sampled=repeated,
            schema=schema,
            probabilities=probabilities,
            shared=shared,
        )
    except ServiceError as error:
        alone = len(run.state["panel"]) == 1 and not run.outlasts_a_refused_round
        if _refusal(error) is None or alone:
            raise
        return speaker, error


def _is_repairing(run: Run, agent: Agent) -> bool:
    return any(step["kind"] == "agent" and step["seat"] == agent["seat"] for step in run.this_round())


def _prompts(hearing: Hearing, agent: Agent, preparing: bool) -> tuple[Iterator[Prompt], str | None]:
    """The agent's prompts, and the schema to hold its reply to if that is to be the answer alone."""
    run, invited, method = hearing.run, hearing.invited, METHODS[agent["method"]]
    form, round_steps, seat = run.form, run.this_round(), agent["seat"]
    # One who corrects a reply is shown what they saw then, and nothing that others have said since.
    before = [
        step
        for step in standing(run.state["steps"])
        if step["round"] < run.state["round"] or step["kind"] == "preparation"
    ]
    repairing = _is_repairing(run, agent)

    def write(context: Context) -> Prompt:
        prompt = agent_prompt(context, before, agent, form, invited, preparing=preparing)
        if not repairing:
            return prompt
        again = (
            "Give the whole program again." if method.runs_program else form.instruction("direct", invited)
        )
        return prompt + repair_turns(round_steps, seat, again, context.short)

    direct = (method.manner == "direct" or repairing) and not (preparing or method.runs_program)
    return run.prompts(write, hearing.context), form.response_schema(invited) if direct else None
