"""Reads the answer or the program out of a model's reply."""

import re
from typing import NamedTuple

from .blocks import MARKDOWN, QUOTES, find_blocks, tidy

FINAL_MARKER = ">> FINAL ANSWER:"
# What stands in the answer's place where a prompt shows the form.
YOUR_ANSWER = "your answer"
THE_ANSWER = "the answer"

_FINAL_LABEL = re.compile(r"(?:^|>>[ *_`]{0,4})final answer$", re.IGNORECASE)
_FINAL_LINE = re.compile(r"^[ *_`#>]{0,12}final answer[*_`]{0,3}:[*_]{0,3}", re.IGNORECASE | re.MULTILINE)
_ANSWER_LINE = re.compile(r"[ *_#>]{0,12}answer[*_]{0,3}:[*_]{0,3}(.+)", re.IGNORECASE)
_FENCE = re.compile(r"\s*+(`{3,}+)\s*+([\w+#-]*+)\s*+")
_BRACE = re.compile(r"\\.|[{}]")
_PYTHON = {"python", "python3", "py"}


class Fence(NamedTuple):
    language: str
    code: str
    first_line: int
    last_line: int


def final_block(answer: str) -> str:
    return f"{FINAL_MARKER}\n{QUOTES}\n{answer}\n{QUOTES}"


def is_final_label(label: str) -> bool:
    return _FINAL_LABEL.search(label) is not None


def read_answer(reply: str) -> str | None:
    """The last final-answer block, else the last `\\boxed{}`, else a marked last line."""
    blocks, _ = find_blocks(reply, is_final_label)
    if not blocks:
        return filled_in(fenced_answer(reply) or _last_boxed(reply) or _one_line_answer(reply))
    # An unclosed block was cut off. An earlier one is no substitute: the model was correcting it.
    return filled_in(unfence(blocks[-1].body(reply))) if blocks[-1].closed else None


def filled_in(answer: str | None) -> str | None:
    """A form that was left empty, or copied as it was shown, gives no answer."""
    return None if answer in ("", YOUR_ANSWER, THE_ANSWER) else answer


def read_program(reply: str) -> str | None:
    """The last fenced Python block. An unnamed fence counts only where no fence is named Python."""
    found = fences(reply)
    named = [fence for fence in found if fence.language in _PYTHON]
    programs = named or [fence for fence in found if not fence.language]
    return (programs[-1].code or None) if programs else None


def unfence(text: str) -> str:
    """The code alone, where the whole text is one fenced block."""
    text = tidy(text)
    found = fences(text)
    whole = len(found) == 1 and (found[0].first_line, found[0].last_line) == (0, text.count("\n"))
    return found[0].code if whole else text


def fences(text: str) -> list[Fence]:
    """The closed code fences of a Markdown text."""
    lines = text.split("\n")
    found: list[Fence] = []
    opening: tuple[int, str, str] | None = None
    for number, line in enumerate(lines):
        if not (match := _FENCE.fullmatch(line)):
            continue
        ticks, language = match.groups()
        if opening is None:
            opening = (number, ticks, language.lower())
        elif not language and len(ticks) >= len(opening[1]):
            found.append(
                Fence(opening[2], tidy("\n".join(lines[opening[0] + 1 : number])), opening[0], number)
            )
            opening = None
    return found


def _last_boxed(reply: str) -> str | None:
    _, marker, rest = reply.rpartition("\\boxed{")
    depth = 1
    for brace in _BRACE.finditer(rest if marker else ""):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return rest[: brace.start()].strip() or None
    return None


def fenced_answer(reply: str) -> str | None:
    """The final-answer block with a code fence in place of its quotes, where that ends the reply."""
    rest = _after_marker(reply)
    return (code or None) if (code := unfence(rest)) != rest else None


def _one_line_answer(reply: str) -> str | None:
    rest = _after_marker(reply)
    if last_line := _ANSWER_LINE.fullmatch(reply.rstrip().rpartition("\n")[2]):
        rest = last_line[1].strip()
    return None if "\n" in rest or QUOTES in rest or not rest.strip(MARKDOWN) else rest


def _after_marker(reply: str) -> str:
    *before, rest = _FINAL_LINE.split(reply)
    return tidy(rest) if before else ""
