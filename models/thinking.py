"""Dropping the private thinking that some models write into their text, but not an answer's mention of it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

OPENING_TAGS = ("<think>", "<thinking>", "<thought>", "[think]", "◁think▷", "<|channel|>analysis")
CLOSING_TAGS = (
    "</think>",
    "</thinking>",
    "</thought>",
    "[/think]",
    "◁/think▷",
    "<|channel|>final<|message|>",
)

_OPENING = "|".join(map(re.escape, OPENING_TAGS))
_CLOSING = "|".join(map(re.escape, CLOSING_TAGS))
_FLAGS = re.IGNORECASE | re.MULTILINE | re.DOTALL

# A fence or triple quotes: closed on the same line, on a line of their own, or never.
_BLOCK = (
    r"(?P<indent>[ \t]*+)(?:[^\n:]{0,40}:[ \t]*+)?(?P<mark>`{3,}+|~{3,}+|\"\"\"|\'\'\')"
    r"(?:[^\n]*?(?P=mark)|.*?^(?P=indent)(?P=mark)|.*)"
)
_LEADING = rf"[ \t]*+(?:(?P<opening>{_OPENING})|(?P<closing>{_CLOSING}))|{_BLOCK}"
_WITHIN = rf"(?P<mention>{_OPENING})|(?P<inline>{_CLOSING})"
_AT_START = re.compile(rf"{_LEADING}|{_WITHIN}", _FLAGS)
_LATER = re.compile(rf"^(?:{_LEADING})|{_WITHIN}", _FLAGS)
_ANY_TAG = re.compile(f"{_OPENING}|{_CLOSING}", _FLAGS)
_END = re.compile(rf"""(?P<quote>["'`])(?:{_CLOSING})(?P=quote)(?![\w`])|{_CLOSING}""", _FLAGS)
_SENTENCE_GOES_ON = re.compile(r"[ \t]+[a-z(]|[.,;:?!)]")
_QUOTE_ENDS = re.compile(r"'(?!\w)")
NEARBY = 200
"""How far along its line a closing tag is read, to tell whether it is only spoken of."""


class Passage(NamedTuple):
    start: int
    end: int
    is_opened: bool
    """False if the chat template opened it, so that all before its closing tag belongs to it."""


def end_of_thinking(text: str, start: int) -> int | None:
    """Where the first closing tag from `start` on ends, unless it is only quoted."""
    return next((tag.end() for tag in _END.finditer(text, start) if not tag["quote"]), None)


def without_thinking(text: str) -> str:
    kept: list[str] = []
    resume = 0
    for passage in passages_of_thinking(text):
        if passage.is_opened:
            kept.append(text[resume : passage.start])
        else:
            kept.clear()
        resume = passage.end
    return "".join([*kept, text[resume:]]).strip()


def begins_in_thinking(text: str) -> bool:
    return any(not passage.is_opened for passage in islice(passages_of_thinking(text), 1))


def passages_of_thinking(text: str) -> Iterator[Passage]:
    mentioned = False
    found = _ANY_TAG.search(text) and _LATER.search(text)  # The first is far quicker, and seldom finds one.
    while found:
        mentioned = mentioned or bool(found["mention"])
        if found["opening"]:
            passage = Passage(found.start(), end_of_thinking(text, found.end()) or len(text), is_opened=True)
        elif found["closing"] or (found["inline"] and not mentioned and not _is_spoken_of(found)):
            passage = Passage(0, found.end(), is_opened=False)
        else:
            found = _LATER.search(text, found.end())
            continue
        yield passage
        found = _AT_START.match(text, passage.end) or _LATER.search(text, passage.end)


def _is_spoken_of(tag: re.Match[str]) -> bool:
    """Whether a closing tag within a line stands in quotes, or is a word of a sentence."""
    before = tag.string[max(tag.pos, tag.start() - NEARBY) : tag.start()].rpartition("\n")[2]
    after = tag.string[tag.end() : tag.end() + NEARBY].partition("\n")[0]
    if any(before.count(quote) % 2 and after.count(quote) % 2 for quote in '"`'):
        return True
    if "'" in before and _QUOTE_ENDS.match(after):
        return True
    is_a_word = before.endswith((" ", "(")) and not before.rstrip().endswith((".", "?", "!"))
    return is_a_word and bool(_SENTENCE_GOES_ON.match(after))
