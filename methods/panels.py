"""Who answers. Most strategies are a debate with a particular panel."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..answers.forms.table import form_of
from ..state.errors import InputError
from ..state.request import Request
from ..state.settings import Settings
from ..state.state import Agent
from ..state.steps import DRAFT, Step, Work
from .reasoning.table import DEBATERS, METHODS

MAD_AGENTS = 3
_METHODS_FOR: dict[Work, list[str]] = {
    "knowing": ["cot", "standard"],
    "reasoning": ["cot", "program"],
    # Even GPT-4 slips on a sixth of long sums and sorts, so its reasoning would only raise false disputes.
    "computing": ["program"],
}


@dataclass(frozen=True)
class Panel:
    agents: Callable[[Request, Settings], list[Agent]]
    methods: tuple[str, ...] = tuple(DEBATERS)
    """The methods that `agents` may choose: each becomes a node."""
    heeds_agents: bool = True
    """Whether the setting of that name says who speaks."""
    seated_earlier: bool = False
    """Whether an earlier node has chosen who speaks. Otherwise each round calls on all of `agents`."""
    one_round: bool = False
    plurality: bool = False
    """The most common answer wins even without a majority."""
    until_agreed: bool = False
    has_chair: bool = False
    """Whether a debate on a text ends in one reply that is made from all of them."""

    def rounds(self, settings: Settings) -> int:
        return 1 if self.one_round else settings.rounds or 2


def seated(entries: Iterable[str]) -> list[Agent]:
    """Agents for entries of the form METHOD or METHOD=MODEL."""
    parts = (entry.partition("=") for entry in entries)
    return [
        Agent(seat=seat, method=method.strip().lower(), model=model.strip() or None)
        for seat, (method, _, model) in enumerate(parts)
    ]


def witness_in(seat: int, settings: Settings) -> Agent:
    """The writer has seat 0, and the user's agents take the others in turn."""
    agents = seated(settings.agents or ["standard"])
    return agents[(seat - 1) % len(agents)]


def usual_methods(request: Request, settings: Settings) -> list[str]:
    if request["images"]:
        return ["standard", "ccot", "ddcot"]
    if settings.sandbox == "off" or not form_of(request).suits_programs(request["files"]):
        return ["cot", "step-back"]
    return ["cot", "step-back", "program"]


def usual(request: Request, settings: Settings) -> list[Agent]:
    return seated(usual_methods(request, settings))


def diverse(request: Request, settings: Settings) -> list[Agent]:
    return _able(_chosen(settings, usual_methods(request, settings)), request)


def like_minded(request: Request, settings: Settings, count: int = MAD_AGENTS) -> list[Agent]:
    """`count` agents on one method, or as many as the settings list."""
    agents = _chosen(settings, usual_methods(request, settings)[:1])
    if len({agent["method"] for agent in agents}) > 1:
        raise InputError("This strategy puts every agent on one method. Name one, or use debate.")
    return agents if len(agents) > 1 else [{**agents[0], "seat": seat} for seat in range(count)]


def samples(request: Request, settings: Settings) -> list[Agent]:
    return like_minded(request, settings, settings.samples)


def fixed(*methods: str, one_round: bool = False, until_agreed: bool = False) -> Panel:
    return Panel(
        lambda *_: seated(methods),
        methods,
        heeds_agents=False,
        one_round=one_round,
        until_agreed=until_agreed,
    )


def in_turn(request: Request, settings: Settings, work: Work = "reasoning") -> list[Agent]:
    """The agents that make `auto`'s attempts, one after another and then from the start."""
    methods = usual_methods(request, settings)
    if request["showing"]["described"]:
        methods = _METHODS_FOR["computing"]
    elif form_of(request).is_validated and "program" not in methods:
        methods = _METHODS_FOR["knowing"]
    elif "program" in methods:
        methods = _METHODS_FOR[work]
    return _able(_chosen(settings, methods), request)


def next_agents(
    request: Request, settings: Settings, steps: Sequence[Step], count: int, work: Work
) -> list[Agent]:
    """New seats have no history, so their attempts are independent of all others."""
    agents = in_turn(request, settings, work)
    seats = {step["seat"]: step["method"] for step in steps if step["kind"] == "agent"}
    drafts, taken = [*seats.values()].count(DRAFT), len(seats)
    return [{**agents[(seat - drafts) % len(agents)], "seat": seat} for seat in range(taken, taken + count)]


def require_usable(agents: Iterable[Agent], request: Request, settings: Settings) -> None:
    for method in (METHODS[agent["method"]] for agent in agents):
        if method.needs_image and not request["images"]:
            raise InputError(f"{method.name} needs an image. Attach one, or choose another method.")
        if method.runs_program and settings.sandbox == "off":
            raise InputError(f"{method.name} needs a sandbox. Turn one on, or choose another method.")


def _able(agents: list[Agent], request: Request) -> list[Agent]:
    """Where rows are left to programs, programmers take every seat: the others could only guess."""
    programmers = [agent for agent in agents if METHODS[agent["method"]].runs_program]
    if not (programmers and request["showing"]["described"]):
        return agents
    return [{**programmers[seat % len(programmers)], "seat": seat} for seat in range(len(agents))]


def _chosen(settings: Settings, default: list[str]) -> list[Agent]:
    agents = seated(settings.agents or default)
    for agent in agents:
        if agent["method"] not in DEBATERS:
            raise InputError(f"There is no method {agent['method']!r}. Use one of: {', '.join(DEBATERS)}.")
    return agents
