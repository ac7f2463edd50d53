"""Finds the answer that a reply marks as its own."""

import re
from typing import NamedTuple

from .blocks import MARKDOWN, QUOTES, find_blocks
from .markdown import fences, tidy, unfence, without_style
from .numbers import whole_number

FINAL_MARKER = ">> FINAL ANSWER:"
# What stands in the answer's place where a prompt shows the form.
YOUR_ANSWER = "your answer"
THE_ANSWER = "the answer"
LONGEST_BARE_NUMBER = 100

_FINAL_LABEL = re.compile(r"(?:^|>>[ *_`]{0,4})final answer$", re.IGNORECASE)
_LABELLED_LINE = re.compile(
    r"^[ *_`#>]{0,12}(?:final )?answer[*_`]{0,3}(?::|(?<=final answer)[*_]{0,3}\r?$)",
    re.IGNORECASE | re.MULTILINE,
)
_SECOND_THOUGHT = re.compile(
    r"[\W_]{0,8}(?:or|but|wait|hmm+|actually|however|no|correction)\b", re.IGNORECASE
)
_COURTESY = re.compile(r"[^\W\d_]\D*[.!?]\W*")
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
    correction = _last_labelled(reply[blocks[-1].end :])
    return filled_in(correction.answer if correction else unfence(blocks[-1].body(reply)))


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


def _last_boxed(reply: str) -> _Marked | None:
    before, marker, rest = reply.rpartition(_BOXED)
    depth = 1
    for brace in _BRACE.finditer(rest if marker else ""):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return _Marked(len(before), rest[: brace.start()].strip())
    return None


def _last_labelled(reply: str) -> _Marked | None:
    # In a program, `answer: int = 3` is no label.
    prose = _without_code(reply)
    if not (labels := list(_LABELLED_LINE.finditer(prose))):
        return None
    line, _, rest = reply[labels[-1].start() :].partition("\n")
    beside = without_style(line).partition(":")[2].strip()
    if not beside.strip(MARKDOWN):
        answer = _answer_below(tidy(rest))
    elif opens_fence := [fence for fence in fences(f"{beside}\n{rest}") if fence.start == 0]:
        answer = opens_fence[0].code
    else:
        answer = beside if _stands_alone(beside, rest) else None
    return _Marked(labels[-1].start(), None if answer and QUOTES in answer else answer)


def _answer_below(text: str) -> str | None:
    """The answer that follows a label on a line of its own."""
    if (found := fences(text)) and found[0].start == 0:
        return found[0].code
    first, _, rest = text.partition("\n")
    if _stands_alone(first, rest):
        return without_style(first.strip())
    return None if _SECOND_THOUGHT.match(rest) or "```" in text else text


def _stands_alone(line: str, rest: str) -> bool:
    """Whether what follows an answer's line neither goes on with the answer nor takes it back."""
    following, _, _ = rest.partition("\n")
    if line.rstrip().endswith((":", ",")) or _SECOND_THOUGHT.match(rest):
        return False
    return not following.strip() or _COURTESY.fullmatch(following.strip()) is not None


def _without_code(reply: str) -> str:
    """The reply with its fences blanked out, and every other character in its place."""
    parts, resume = [], 0
    for fence in fences(reply):
        parts += [reply[resume : fence.start], "`" * (fence.end - fence.start)]
        resume = fence.end
    return "".join([*parts, reply[resume:]])


def _bare_number(reply: str) -> str | None:
    text = reply.strip()
    return text if len(text) <= LONGEST_BARE_NUMBER and whole_number(text) is not None else None
