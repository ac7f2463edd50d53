"""Who debates. Most strategies are a debate with a particular panel."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..nodes.begin import Needs
from ..runtime.run import Run
from ..state.errors import InputError
from ..state.state import Agent
from .reasoning.table import DEBATERS, METHODS

MAD_AGENTS = 3


@dataclass(frozen=True)
class Panel:
    agents: Callable[[Run], list[Agent]]
    methods: tuple[str, ...] = tuple(DEBATERS)
    """The methods that `agents` may choose: each becomes a node."""
    one_round: bool = False
    plurality: bool = False
    """The most common answer wins even without a majority."""
    until_agreed: bool = False

    def rounds(self, run: Run) -> int:
        return 1 if self.one_round else run.settings.rounds or 2

    def needs(self, run: Run) -> Needs:
        agents = self.agents(run)
        methods = [METHODS[agent["method"]] for agent in agents]
        for method in methods:
            if method.needs_image and not run.state["request"]["images"]:
                raise InputError(f"{method.name} needs an image. Attach one, or choose another method.")
            if method.runs_program and run.settings.sandbox == "off":
                raise InputError(f"{method.name} needs a sandbox. Turn one on, or choose another method.")
        models = [agent["model"] or run.model for agent in agents]
        if len(agents) > 1:
            models.append(run.settings.judge_model or run.model)
        return Needs(models, sandbox=any(method.runs_program for method in methods))


def seated(entries: Iterable[str]) -> list[Agent]:
    """Agents for entries of the form METHOD or METHOD=MODEL."""
    parts = (entry.partition("=") for entry in entries)
    return [
        Agent(seat=seat, method=method.strip().lower(), model=model.strip() or None)
        for seat, (method, _, model) in enumerate(parts)
    ]


def usual_methods(run: Run) -> list[str]:
    if run.state["request"]["images"]:
        return ["standard", "ccot", "ddcot"]
    return ["cot", "step-back"] if run.settings.sandbox == "off" else ["cot", "step-back", "program"]


def chosen_agents(run: Run, default: list[str]) -> list[Agent]:
    agents = seated(run.settings.agents or default)
    for agent in agents:
        if agent["method"] not in DEBATERS:
            raise InputError(f"There is no method {agent['method']!r}. Use one of: {', '.join(DEBATERS)}.")
    return agents


def diverse(run: Run) -> list[Agent]:
    return chosen_agents(run, usual_methods(run))


def like_minded(run: Run, count: int = MAD_AGENTS) -> list[Agent]:
    """`count` agents on one method, or as many as the settings list."""
    agents = chosen_agents(run, usual_methods(run)[:1])
    if len({agent["method"] for agent in agents}) > 1:
        raise InputError("This strategy puts every agent on one method. Name one, or use debate.")
    return agents if len(agents) > 1 else [{**agents[0], "seat": seat} for seat in range(count)]


def samples(run: Run) -> list[Agent]:
    return like_minded(run, run.settings.samples)


def fixed(*methods: str, one_round: bool = False, until_agreed: bool = False) -> Panel:
    return Panel(lambda run: seated(methods), methods, one_round=one_round, until_agreed=until_agreed)
