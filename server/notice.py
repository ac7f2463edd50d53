"""Tells a chat user, who sees only a reply's text, that its answer is disputed."""

from ..methods.context import shorten
from ..state.result import Result, Tally

MOST_RIVALS = 5
RIVAL_LENGTH = 200


def with_notice(result: Result) -> str:
    """The text both begins and ends with the answer, so a program that reads either end gets no rival."""
    chosen, *rivals = result["candidates"]
    lines = [f"- {_support(one)}: {_one_line(one['answer'])}" for one in rivals[:MOST_RIVALS]]
    if more := len(rivals[MOST_RIVALS:]):
        lines.append(f"- and {more} more")
    paragraphs = [
        chosen["answer"],
        "**Disputed.** Not every attempt gave this answer. The others gave:",
        "\n".join(lines),
        f"The answer that stands, with {_support(chosen)}: {chosen['answer']}",
    ]
    return "\n\n".join(paragraphs)


def _support(tally: Tally) -> str:
    return f"{tally['votes']} {'vote' if tally['votes'] == 1 else 'votes'} ({', '.join(tally['methods'])})"


def _one_line(answer: str) -> str:
    return shorten(" ".join(answer.split()), RIVAL_LENGTH, " … ")
