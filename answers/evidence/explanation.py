"""The work behind an answer, taken from the transcript. It costs no call."""

from collections.abc import Callable, Sequence

from ...state.steps import ProgramRun, Step
from ..forms.envelope import without_envelope
from ..replies.marks import without_final_block
from .candidates import CONDUCTOR, Candidate, Vote
from .record import since_last_plan, standing


def explain(candidate: Candidate, steps: Sequence[Step]) -> str:
    """One reasoning and one program that gave the answer, or what the conductor and its experts found."""
    conducted = [
        without_final_block(vote.step["text"]) for vote in candidate.support if vote.method == CONDUCTOR
    ]
    if candidate.ruled:
        return _joined([*findings(steps), conducted[-1]])
    reasoned = next((vote for vote in candidate.support if vote.computed is None), None)
    program = _best_program(candidate)
    parts = conducted[-1:]
    for step in standing(steps):
        if step["kind"] in ("preparation", "agent") and _is_behind(step, reasoned):
            parts.append(without_envelope(without_final_block(step["text"])))
        elif step["kind"] == "program" and _is_behind(step, program):
            parts.append(_program_and_result(step))
    # Where the answer is the whole reply, as with a text, the explanation must not repeat it.
    return _joined([*findings(steps), *(part for part in parts if part.strip() != candidate.answer)])


def findings(steps: Sequence[Step], show_call: Callable[[str], str] = str) -> list[str]:
    """What experts replied, and the results of the programs that have no vote.

    A tool's reply may be a bare number, so it comes with the call, which `show_call` may shorten.
    """
    helping = helping_programs(steps)
    parts = []
    for step in steps:
        if step["kind"] == "expert" and "code" not in step:
            call = f"Called with: {show_call(step['given'])}\nIt replied: " if "given" in step else ""
            parts.append(f"{step['speaker']}:\n{call}{step['text']}")
        elif step["kind"] == "program" and step in helping:
            parts.append(_program_and_result(step))
    return parts


def programs_behind(candidate: Candidate | None, steps: Sequence[Step]) -> list[ProgramRun]:
    """The programs that the explanation shows, in the order in which they ran."""
    vote = candidate and _best_program(candidate)
    helping = helping_programs(steps)
    return [
        step
        for step in standing(steps)
        if step["kind"] == "program" and (step in helping or _is_behind(step, vote))
    ]


def helping_programs(steps: Sequence[Step]) -> list[ProgramRun]:
    """Programs with a result but no vote: an expert's, a calculation, or one from before a new plan."""
    replanned = len(steps) - len(since_last_plan(steps))
    return [
        step
        for place, step in enumerate(steps)
        if step["kind"] == "program"
        and (step["answer"] is not None or "wrote" in step)
        and ("method" not in step or (place < replanned and (step["computed"] or "wrote" in step)))
    ]


def _best_program(candidate: Candidate) -> Vote | None:
    programs = [vote for vote in candidate.support if vote.computed is not None]
    return max(programs, key=lambda vote: (vote.computed, "wrote" in vote.step), default=None)


def _is_behind(step: Step, vote: Vote | None) -> bool:
    return vote is not None and (step.get("seat"), step["round"]) == (vote.seat, vote.step["round"])


def _program_and_result(ran: ProgramRun) -> str:
    results = dict.fromkeys(filter(None, (ran["output"].strip(), (ran["answer"] or "").strip())))
    lines = [
        "This program was run:",
        "```python",
        ran["code"],
        "```",
        *["It gave:"] * bool(results),
        *results,
    ]
    if "wrote" in ran:
        lines.append(f"It wrote these files, which come with the answer: {', '.join(ran['wrote'])}")
    return "\n".join(lines)


def _joined(parts: Sequence[str]) -> str:
    return "\n\n".join(filter(None, (part.strip() for part in parts)))
