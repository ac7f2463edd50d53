"""Reads what a conductor's turn asks for."""

import re
from dataclasses import dataclass

from ..answers.replies.blocks import MARKDOWN, find_blocks
from ..answers.replies.markdown import unfence
from ..answers.replies.marks import fenced_answer, filled_in, is_final_label

MAX_NAME = 120

_OUTPUT = r"['\u2019]s (?:output|response|reply)"
_INVENTED_OUTPUT = re.compile(rf"Expert [^:]{{1,{MAX_NAME}}}{_OUTPUT}[*_`]{{0,3}}:", re.IGNORECASE)
_QUOTED_OUTPUT = re.compile(rf"{_OUTPUT}$", re.IGNORECASE)


@dataclass(frozen=True)
class Turn:
    """Consultations, or an answer, or neither: never both."""

    text: str
    """What the history keeps."""
    consultations: tuple[tuple[str, str], ...] = ()
    """Each an expert's name and its instruction."""
    answer: str | None = None


def read_turn(reply: str) -> Turn:
    blocks, end = find_blocks(reply, _is_action, ends_text=_invents_output)
    text = reply[:end].strip()
    bodies = [block.body(reply) if block.closed else "" for block in blocks]
    if not blocks:
        return Turn(text, answer=filled_in(fenced_answer(text)))
    if not all(bodies):
        return Turn(text)
    consultations = tuple(
        (name, body)
        for block, body in zip(blocks, bodies, strict=True)
        if (name := _expert_name(block.label))
    )
    # An answer given beside a consultation was written before the expert spoke, so it waits.
    return Turn(text, consultations, answer=None if consultations else filled_in(unfence(bodies[-1])))


def _is_action(label: str) -> bool:
    return is_final_label(label) or _expert_name(label) is not None


def _expert_name(label: str) -> str | None:
    _, found, name = label.rpartition("Expert ")
    if not found or len(name) > MAX_NAME or is_final_label(label) or _QUOTED_OUTPUT.search(name):
        return None
    return f"Expert {name.strip(MARKDOWN)}"


def _invents_output(line: str) -> bool:
    return _INVENTED_OUTPUT.match(line.lstrip(MARKDOWN)) is not None
