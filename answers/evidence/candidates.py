"""The one view of a transcript that the policy, the judge, the briefing and the result share."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ...state.result import Status
from ...state.steps import Attempt, ConductorTurn, ProgramRun, Source, Step
from ..forms import Form
from ..structured.forms import Data
from ..values.equality import better_spelling

CONDUCTOR = "conductor"
MERGED = "merged"


@dataclass(frozen=True)
class Support:
    """One vote."""

    answer: str
    method: str
    model: str
    seat: int | None
    """None for the conductor."""
    round: int
    computed: bool | None = None
    """Whether a program worked it out or only stated it. None if no program gave it."""
    independent: bool = True
    """Whether it was given before its author saw any other answer."""
    sources: tuple[Source, ...] = ()
    misquoted: bool = False
    """Whether its author gave a quote that is in no file."""


@dataclass(frozen=True)
class Candidate:
    answer: str
    support: tuple[Support, ...]
    """Empty for a value that was merged from others' fields."""
    passed: bool | None = None
    """None where there is no check."""
    field_lead: float | None = None
    """Where answers to a schema differ: the smallest lead that a field's value has."""
    disputed_fields: tuple[str, ...] = ()
    """The fields on which those answers differ."""

    @property
    def votes(self) -> int:
        """An agent that holds to its answer through a debate has one vote."""
        return len({vote.seat for vote in self.support})

    @property
    def weight(self) -> float:
        """Its votes, where a vote that rests on a false quote counts for half."""
        return sum({vote.seat: 0.5 if vote.misquoted else 1 for vote in self.support}.values())

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(vote.method for vote in self.support)) or [MERGED]

    @property
    def computed(self) -> bool:
        return any(vote.computed for vote in self.support)

    @property
    def ruled(self) -> bool:
        """Whether the conductor gave it."""
        return CONDUCTOR in self.methods


def candidates_in(steps: Sequence[Step], form: Form, checked: bool) -> list[Candidate]:
    """Each answer that was given: those that passed first, then by their votes."""
    passing = {step["answer"] for step in steps if step["kind"] == "check" and step["passed"]}
    found = []
    for group in _grouped(_votes(steps), form):
        passed = [vote for vote in group if vote.answer in passing]
        found.append(Candidate(_spelling(passed or group), tuple(group), bool(passed) if checked else None))
    found.sort(key=lambda candidate: (not candidate.passed, -candidate.weight))
    if isinstance(form, Data) and len(found) > 1:
        found = _by_field(found, form, passing if checked else None)
    return found


def _by_field(found: list[Candidate], form: Data, passing: set[str] | None) -> list[Candidate]:
    """Ranks answers to a schema: first a valid merge of the winning fields, then by fewest fields lost."""
    vote = form.vote([(one.answer, one.weight) for one in found])
    ranked = [one for _, one in sorted(enumerate(found), key=lambda pair: vote.outvoted.count(pair[0]))]
    with suppress(ValueError):
        merged = form.valid_value(vote.value)
        if not any(form.same(merged, one.answer) for one in found):
            ranked.insert(0, Candidate(merged, (), None if passing is None else merged in passing))
    ranked.sort(key=lambda one: not one.passed)
    return [replace(one, field_lead=vote.lead, disputed_fields=tuple(vote.disputed)) for one in ranked]


def status_of(chosen: Candidate, candidates: Sequence[Candidate], form: Form) -> Status:
    if chosen.passed:
        return "verified"
    if form.voted_on and len(candidates) > 1:
        return "disputed"
    independent = [vote for vote in chosen.support if vote.independent and not vote.misquoted]
    opinions = (
        len({vote.model for vote in independent}),
        len({vote.method for vote in independent if vote.computed is not False}),
        sum(bool(vote.computed) for vote in independent),
    )
    return "agreed" if max(opinions) > 1 else "answered"


def standing(steps: Sequence[Step]) -> list[Step]:
    """The steps, less each invalid reply that its author has since replaced, and that reply's program."""
    last = {(step["round"], step["seat"]): at for at, step in enumerate(steps) if step["kind"] == "agent"}
    return [
        step
        for at, step in enumerate(steps)
        if step["kind"] not in ("agent", "program")
        or at >= last.get((step["round"], step.get("seat", 0)), at)
    ]


def since_last_plan(steps: Sequence[Step]) -> Sequence[Step]:
    plans = [place for place, step in enumerate(steps) if step["kind"] == "plan"]
    return steps[plans[-1] :] if plans else steps


def voting_steps(steps: Sequence[Step]) -> Iterator[Attempt | ProgramRun | ConductorTurn]:
    """The steps whose answer, if they have one, is offered as the run's."""
    for step in since_last_plan(steps):
        if step["kind"] == "agent" or step["kind"] == "conductor":  # noqa: SIM114 (the type checker needs it)
            yield step
        elif step["kind"] == "program" and "method" in step:
            yield step


def spellings_in(steps: Sequence[Step]) -> set[str]:
    return {answer for step in voting_steps(steps) if (answer := step.get("answer")) is not None}


def _votes(steps: Sequence[Step]) -> list[Support]:
    first_rounds: dict[int, int] = {}
    authors = {(step["round"], step["seat"]): step for step in steps if step["kind"] == "agent"}
    votes = []
    for step in voting_steps(steps):
        answer, round = step.get("answer"), step["round"]
        if step["kind"] == "conductor":
            method, seat, independent = CONDUCTOR, None, False
        else:
            method, seat = step.get("method", ""), step["seat"]
            independent = first_rounds.setdefault(seat, round) == round
        if answer is not None:
            computed = step["computed"] if step["kind"] == "program" else None
            author = authors.get((round, step["seat"]), {}) if step["kind"] == "program" else step
            cited = tuple(author.get("sources", ())), "misquotes" in author
            votes.append(
                Support(answer, method, step.get("model", ""), seat, round, computed, independent, *cited)
            )
    return sorted(votes, key=lambda vote: (vote.round, vote.seat or 0))


def _grouped(votes: Sequence[Support], form: Form) -> list[list[Support]]:
    """Rounding is not transitive, so an answer joins a group only if it equals every spelling in it."""
    groups: list[dict[str, list[Support]]] = []
    known: dict[str, list[Support]] = {}
    for vote in votes:
        if vote.answer not in known:
            fitting = (group for group in groups if all(form.same(vote.answer, other) for other in group))
            if (group := next(fitting, None)) is None:
                groups.append(group := {})
            known[vote.answer] = group[vote.answer] = []
        known[vote.answer].append(vote)
    return [[vote for spelling in group.values() for vote in spelling] for group in groups]


def _spelling(group: Sequence[Support]) -> str:
    """Which of several equal answers is shown: the conductor's, or else the one that reads best."""
    if ruling := [vote.answer for vote in group if vote.method == CONDUCTOR]:
        return ruling[-1]
    programs = [vote.answer for vote in group if vote.computed]
    reasonings = [vote.answer for vote in group if vote.computed is None]
    if not programs:
        return next(iter(reasonings), group[0].answer)
    chosen, *others = dict.fromkeys(programs)
    for other in (*others, *reasonings[:1]):
        chosen = chosen if other == chosen else better_spelling(other, chosen)
    return chosen
