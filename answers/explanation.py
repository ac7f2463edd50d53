"""The work behind an answer, taken from the transcript. It costs no call."""

from collections.abc import Sequence

from ..state.steps import ProgramRun, Step
from .candidates import Candidate, Support, since_last_plan
from .reading import without_final_block


def explain(candidate: Candidate, steps: Sequence[Step]) -> str:
    """One reasoning and one program that gave the answer, or what the conductor and its experts found."""
    if candidate.ruled:
        turns = [step["text"] for step in steps if step["kind"] == "conductor"]
        return _joined([*findings(steps), without_final_block(turns[-1])])
    reasoned = next((vote for vote in candidate.support if vote.computed is None), None)
    programs = [vote for vote in candidate.support if vote.computed is not None]
    program = max(programs, key=lambda vote: bool(vote.computed), default=None)
    parts = []
    for step in steps:
        if step["kind"] in ("preparation", "agent") and _is_behind(step, reasoned):
            parts.append(without_final_block(step["text"]))
        elif step["kind"] == "program" and _is_behind(step, program):
            parts.append(_program_and_result(step))
    # A text is its own reasoning.
    return _joined([*findings(steps), *(part for part in parts if part.strip() != candidate.answer)])


def findings(steps: Sequence[Step]) -> list[str]:
    """What experts replied, and the results of the programs that have no vote."""
    standing = len(steps) - len(since_last_plan(steps))
    parts = []
    for place, step in enumerate(steps):
        if step["kind"] == "expert" and "code" not in step:
            parts.append(f"{step['speaker']}:\n{step['text']}")
        elif step["kind"] == "program" and step["answer"] is not None:
            before_a_new_plan = place < standing and step["computed"]
            parts += [_program_and_result(step)] if "method" not in step or before_a_new_plan else []
    return parts


def _is_behind(step: Step, vote: Support | None) -> bool:
    return vote is not None and (step.get("seat"), step["round"]) == (vote.seat, vote.round)


def _program_and_result(ran: ProgramRun) -> str:
    results = dict.fromkeys(filter(None, (ran["output"].strip(), (ran["answer"] or "").strip())))
    return "\n".join(["This program was run:", "```python", ran["code"], "```", "It gave:", *results])


def _joined(parts: Sequence[str]) -> str:
    return "\n\n".join(filter(None, (part.strip() for part in parts)))
