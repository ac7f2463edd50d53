"""A round of debate: who is called on, and each agent's preparation and solution."""

from ..answers.reading import read_answer, read_program
from ..methods.code import requested_code
from ..methods.debate import agent_prompt
from ..methods.panels import Panel
from ..methods.reasoning.table import METHODS
from ..models import gate
from ..models.names import label
from ..runtime.run import Run, Update, fan_out, transcribe
from ..state.result import Step
from ..state.state import Agent, Job
from ..tools.checks import wants_code


async def open_round(panel: Panel, run: Run) -> Update:
    """Call on those who must prepare and then, entered again, on everyone for a solution.

    Solutions are the long replies. Asking for them together makes a round as long as its slowest agent.
    """
    if run.state["limits"]:
        return {"next": "check"}
    if run.this_round("preparation") and not run.this_round("agent"):
        return {"next": _solutions(run.state["panel"])}
    number, agents = run.state["round"] + 1, panel.agents(run)
    preparing = [agent for agent in agents if METHODS[agent["method"]].prepares_in(number)]
    preparations = fan_out(("prepare", agent["seat"]) for agent in preparing)
    return {"round": number, "panel": agents, "next": preparations or _solutions(agents)}


async def prepare(run: Run) -> Update:
    _, step = await _speak(run, _own_agent(run), preparing=True)
    return {"steps": [step]}


async def solve(run: Run) -> Update:
    agent = _own_agent(run)
    reply, step = await _speak(run, agent, preparing=False)
    readable = "" if reply.flaw else reply.text
    if wants_code(run.state["request"]["check"]):
        step["answer"] = requested_code(readable, read_answer(readable))
    elif not METHODS[agent["method"]].runs_program:
        step["answer"] = read_answer(readable)
    elif code := read_program(readable):
        step["code"] = code
    return {"steps": [step]}


def _solutions(agents: list[Agent]) -> list[Job]:
    return fan_out((agent["method"], agent["seat"]) for agent in agents)


def _own_agent(run: Run) -> Agent:
    return next(agent for agent in run.state["panel"] if agent["seat"] == run.seat)


async def _speak(run: Run, agent: Agent, *, preparing: bool) -> tuple[gate.Reply, Step]:
    steps, method, model = run.state["steps"], agent["method"], agent["model"] or run.model
    seats = {other["seat"] for other in run.state["panel"] if other["method"] == method}
    seats |= {step.get("seat") for step in steps if step["kind"] == "agent" and step.get("method") == method}
    repeated = len(seats) > 1
    speaker = f"{method} {agent['seat'] + 1}" if repeated else method
    prompts = run.prompts(lambda context: agent_prompt(context, steps, agent, preparing=preparing))
    reply = await run.ask(speaker, model, prompts, sampled=repeated)
    kind = "preparation" if preparing else "agent"
    return reply, run.step(kind, speaker, transcribe(reply), seat=run.seat, method=method, model=label(model))
