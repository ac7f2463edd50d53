"""Counts equal answers together. Whole answers are compared, never a part."""

import re
from collections.abc import Iterable
from fractions import Fraction

from ..state.result import Step

_MAX_NUMBER_LENGTH = 200
_WHOLE = r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)"
_NUMBER = re.compile(rf"[-+]?(?:{_WHOLE}/[1-9]\d*|(?:{_WHOLE}(?:\.\d+)?|\.\d+)(?:e[-+]?\d{{1,2}})?)")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}")
_WRAPPER = re.compile(r"\\(?:boxed|text)\{(.*)\}|\$(.*)\$|\\\((.*)\\\)|\*\*(.*)\*\*|`(.*)`|\"([^\"]*)\"")
_QUOTED_WORD = re.compile(r"'([^']*)'|\"([^\"]*)\"")


def answer_key(answer: str) -> str:
    """A text that is the same for equal answers: `1/2` and `0.5`, `Paris.` and `paris`."""
    text = answer.strip()
    if "\n" in text:
        # It may be code, where case and indentation matter.
        return "\n".join(line.rstrip() for line in text.split("\n"))
    text = text.removesuffix(".").replace("\N{MINUS SIGN}", "-")
    for _ in range(3):
        if match := _WRAPPER.fullmatch(text):
            text = match[match.lastindex or 0].strip()
    return _number_key(text) or _words_key(text)


def tally(votes: Iterable[Step]) -> list[list[Step]]:
    """Votes grouped by equal answers: the largest group first, and equal groups in the order given."""
    groups: dict[str, list[Step]] = {}
    for vote in votes:
        groups.setdefault(answer_key(vote.get("answer") or ""), []).append(vote)
    return sorted(groups.values(), key=len, reverse=True)


def _number_key(text: str) -> str | None:
    if len(text) > _MAX_NUMBER_LENGTH:
        return None
    text = _LATEX_FRACTION.sub(r"\1/\2", text).removeprefix("$")
    if not _NUMBER.fullmatch(text):
        return None
    value = Fraction(text.replace(",", ""))
    # Fifteen digits hide a program's rounding error, as in 0.1 + 0.2.
    return str(value) if value.denominator == 1 else f"{float(value):.15g}"


def _words_key(text: str) -> str:
    if text.startswith(("['", '["')) and text.endswith("]"):
        text = _QUOTED_WORD.sub(r"\1\2", text[1:-1])
    items = [item.strip() for item in text.split(",")]
    if text.startswith(("[", "(")):
        text = ", ".join(items)
    elif ", " in text and not any(" " in item for item in items):
        text = text.replace(", ", " ")
    text = " ".join(text.split())
    # Only a sentence's first capital is ignored. Beside digits even that is notation: Bxc4 is not bxc4.
    return text if any(character.isdigit() for character in text) else text[:1].lower() + text[1:]
