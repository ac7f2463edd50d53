"""Self-contrast: solve from several angles, list the differences, revise until they agree."""

from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from ..state.steps import Step
from .context import Context, paragraphs
from .debate import solution

ANGLES = ("cot", "step-back", "ddcot")


def contrast_prompt(context: Context, round_steps: Sequence[Step]) -> list[BaseMessage]:
    solutions = [
        f"The solution by {step['speaker']}:\n{solution(round_steps, step, context.short)}"
        for step in round_steps
        if step["kind"] == "agent"
    ]
    task = (
        "Do not solve the question. List where these solutions differ and why, as a short checklist of "
        "points to examine again."
    )
    return context.opening(paragraphs(context.question(), *solutions, task))
