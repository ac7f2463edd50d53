"""Tells a chat user, who sees only a reply's text, the doubts and remarks that come with its answer."""

import re

from ..methods.context import paragraphs, shorten
from ..state.result import Result, Tally

MOST_LINES = 5
RIVAL_LENGTH = 200

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# What would begin a tag, a link, an image, emphasis or code. A colon makes a bare address a link.
_MARKUP = re.compile(r"[<>&\\`*\[\]~|]|(?<!\w)_|_(?!\w)|:(?=//)|(?<=www)\.|@")


def with_notice(result: Result) -> str:
    """A short answer both begins and ends the text, so a program that reads either end gets no rival."""
    answer, (chosen, *rivals) = result["answer"] or "", result["candidates"] or [None]
    has_rivals = any(doubt["kind"] == "rival" for doubt in result["doubts"])
    sides = [f"{_support(one)}: {shorten(one['answer'], RIVAL_LENGTH, ' … ')}" for one in rivals if one]
    others = [doubt["text"] for doubt in result["doubts"] if doubt["kind"] != "rival"]
    notice = paragraphs(
        _listed("**Disputed.** Not every attempt gave this answer. The others gave:", sides * has_rivals),
        _listed("**Disputed.** There is reason to doubt this answer:", others),
        _listed("**Note:**", result["remarks"]),
    )
    if not notice:
        return answer
    if chosen and has_rivals:
        return paragraphs(answer, notice, f"The answer that stands, with {_support(chosen)}: {answer}")
    is_short = chosen and len(answer) <= RIVAL_LENGTH and "\n" not in answer
    return paragraphs(answer, notice, f"The answer: {answer}" if is_short else "")


def _listed(heading: str, items: list[str]) -> str:
    lines = [f"- {_as_text(item)}" for item in items[:MOST_LINES]]
    if more := len(items[MOST_LINES:]):
        lines.append(f"- and {more} more")
    return paragraphs(heading, "\n".join(lines)) if lines else ""


def _as_text(words: str) -> str:
    """A model's words on one line, such that a page which renders Markdown shows them as they are."""
    line = _MARKUP.sub(lambda found: _ENTITIES.get(found[0], f"\\{found[0]}"), " ".join(words.split()))
    return f"\\{line}" if line.startswith("#") else line


def _support(tally: Tally) -> str:
    return f"{tally['votes']} {'vote' if tally['votes'] == 1 else 'votes'} ({', '.join(tally['methods'])})"
