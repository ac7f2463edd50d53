"""Finds the answer that a reply marks as its own."""

import re
from typing import NamedTuple

from ..values.numbers import number_alone
from ..values.parsing import Wording, parse
from .blocks import MARKDOWN, QUOTES, find_blocks
from .markdown import BULLET, fences, tidy, unfence, without_code, without_style

FINAL_MARKER = ">> FINAL ANSWER:"
# What stands in the answer's place where a prompt shows the form.
YOUR_ANSWER = "your answer"
THE_ANSWER = "the answer"
LONGEST_BARE_NUMBER = 100

_FINAL_LABEL = re.compile(r"(?:^|>>[ *_`]{0,4})final answer$", re.IGNORECASE)
_LABELLED_LINE = re.compile(
    r"^(?:[^\w\n]|_){0,12}(?:final )?answer[*_`]{0,3}(?::|(?<=final answer)[*_]{0,3}\r?$)",
    re.IGNORECASE | re.MULTILINE,
)
_SECOND_THOUGHT = re.compile(
    r"[\W_]{0,8}(?:(?:or|(?:but )?wait|hmm+|actually|correction)\b|no[,.!])", re.IGNORECASE
)
_COURTESY = re.compile(r"\b(?:hope|help|let me know|feel free|glad|luck|would you like|ask)", re.IGNORECASE)
_BETWEEN_BOXES = re.compile(r"(?:[ ,$]|\\[() ]|\\quad|and){1,8}")
_BRACE = re.compile(r"\\.|[{}]")
_BOXED = "\\boxed{"


class _Marked(NamedTuple):
    place: int
    answer: str | None
    """None where it is cut off or in doubt. An earlier mark is no substitute: the model was correcting it."""


def final_block(answer: str) -> str:
    return f"{FINAL_MARKER}\n{QUOTES}\n{answer}\n{QUOTES}"


def is_final_label(label: str) -> bool:
    return _FINAL_LABEL.search(label) is not None


def read_answer(reply: str) -> str | None:
    """The answer under the reply's last mark: a final-answer block, an `Answer:` line or a `\\boxed{}`."""
    blocks, _ = find_blocks(reply, is_final_label)
    if not blocks:
        marks = [mark for mark in (_last_boxed(reply), _last_labelled(reply)) if mark]
        return filled_in(max(marks, key=lambda mark: mark.place).answer if marks else _bare_number(reply))
    if not blocks[-1].closed:
        return None
    after = reply[blocks[-1].end + len(QUOTES) :]
    if correction := _last_labelled(after):
        return filled_in(correction.answer)
    answer = unfence(blocks[-1].body(reply))
    in_bold = answer.startswith("**") and "\n" not in answer
    return None if _SECOND_THOUGHT.match(after) else filled_in(without_style(answer) if in_bold else answer)


def filled_in(answer: str | None) -> str | None:
    """A form that was left empty, or copied as it was shown, gives no answer."""
    return None if answer in ("", YOUR_ANSWER, THE_ANSWER) else answer


def fenced_answer(reply: str) -> str | None:
    """The final-answer block with a code fence in place of its quotes, where that ends the reply."""
    labels = [label for label in _LABELLED_LINE.finditer(reply) if "final" in label[0].lower()]
    rest = tidy(reply[labels[-1].end() :].lstrip("*_")) if labels else ""
    return (code or None) if (code := unfence(rest)) != rest else None


def without_final_block(reply: str) -> str:
    """The working alone, where the reply ends in a final-answer block."""
    working, marker, _ = reply.rpartition(FINAL_MARKER)
    return working.rstrip(MARKDOWN.replace("`", "")) if marker else reply


def after_final_block(reply: str) -> str:
    """What the reply goes on to say, though it was told to end there."""
    blocks, _ = find_blocks(reply, is_final_label)
    after = reply[blocks[-1].end + len(QUOTES) :] if blocks and blocks[-1].closed else ""
    return "" if _last_labelled(after) else after.strip(MARKDOWN)


def _last_boxed(reply: str) -> _Marked | None:
    """Boxes side by side, as for an equation's two roots, are one answer."""
    boxes: list[str] = []
    for part in reversed(reply.split(_BOXED)[1:]):
        end = _closing_brace(part)
        if end is None or (boxes and not _BETWEEN_BOXES.fullmatch(part, end + 1)):
            break
        boxes.append(part[:end].strip())
    return _Marked(reply.rfind(_BOXED), ", ".join(reversed(boxes))) if boxes else None


def _closing_brace(text: str) -> int | None:
    depth = 1
    for brace in _BRACE.finditer(text):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return brace.start()
    return None


def _last_labelled(reply: str) -> _Marked | None:
    """The answer after the last `Answer:` label. None if there is none, or if its end is unclear."""
    # In a program, `answer: int = 3` is no label.
    if not (labels := list(_LABELLED_LINE.finditer(without_code(reply)))):
        return None
    place = labels[-1].start()
    line, _, below = reply[place:].partition("\n")
    beside = without_style(line).partition(":")[2].strip()
    text = f"{beside}\n{below}" if beside.strip(MARKDOWN) else tidy(below)
    if (found := fences(text)) and found[0].start == 0:
        return _Marked(place, found[0].code)
    first, _, rest = text.partition("\n")
    if QUOTES in text or first.startswith("```") or _SECOND_THOUGHT.match(rest):
        return _Marked(place, None)
    first = without_style(first.strip())
    if _stands_alone(first, rest.strip()):
        return _Marked(place, first) if first else None
    return None if beside.strip(MARKDOWN) else _Marked(place, text)


def _stands_alone(line: str, rest: str) -> bool:
    """Whether the answer ends with this line. Words may go on, so after them only a courtesy may follow."""
    if not rest:
        return True
    if BULLET.match(line) or line.endswith((":", ",")):
        return False
    if isinstance(parse(line), Wording):
        return "\n" not in rest and _COURTESY.search(rest) is not None
    # Another value below it makes a list.
    return not isinstance(parse(rest.partition("\n")[0]), type(parse(line)))


def _bare_number(reply: str) -> str | None:
    text = reply.strip()
    return text if len(text) <= LONGEST_BARE_NUMBER and number_alone(text) is not None else None
