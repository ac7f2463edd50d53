"""Which of the user's choices a reply names."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from ...state.errors import InputError
from ..equality import same_vote
from ..markdown import without_style
from ..reading import read_answer

MAX_CHOICES = 2000
MAX_LENGTH = 500

_NEGATION = re.compile(
    r"\b(?:not|no|non|never|neither|nor|none|cannot|except|unless)\b|n['\u2019]t\b", re.IGNORECASE
)
_JOINT = re.compile(r"(?<=\w)(?:[\s_]|(?<=\D)-)++(?=\w)")
_DRESS = " \t\r\n.!\"'`*_\u201c\u201d\u2018\u2019"


def require_choices(choices: Sequence[str]) -> None:
    if not 2 <= len(choices) <= MAX_CHOICES:
        raise InputError(f"Give from 2 to {MAX_CHOICES:,} choices, not {len(choices):,}.")
    seen = set()
    for choice in choices:
        if not (choice.strip() and choice.isprintable() and len(choice) <= MAX_LENGTH):
            raise InputError(f"The choice {choice[:60]!r} must be one line of 1 to {MAX_LENGTH} characters.")
        if choice.strip() in seen:
            raise InputError(f"The choice {choice[:60]!r} is given twice. Give each once.")
        seen.add(choice.strip())


def read_choice(reply: str, choices: Sequence[str]) -> str:
    """Raises ValueError, with words for the model, unless the reply's answer names exactly one."""
    said = reply.strip()
    with suppress(ValueError, RecursionError, AttributeError):
        (said,) = map(str, json.loads(said).values())
    if said not in choices:
        said = read_answer(said) or said
    for spell in (str.strip, _undressed, lambda text: _undressed(text).casefold()):
        if len(equal := [choice for choice in choices if spell(choice) == spell(said) != ""]) == 1:
            return equal[0]
    named, rest = _mentions(_undressed(said), choices)
    if len(named) > 1:
        raise ValueError(f"The reply names more than one choice: {', '.join(named[:5])}.")
    # "Not spam" names a choice too. After a choice that opens the reply, a negation is in its reasons.
    if named and (re.match(r"\0\s?[.,:;(\u2013\u2014-]", rest) or not _NEGATION.search(rest)):
        if not (len(named[0]) == 1 and re.search(r"\0 [a-z]", rest)):
            return named[0]
    elif not named and len(equal := [choice for choice in choices if same_vote(choice, said)]) == 1:
        return equal[0]
    raise ValueError("The reply does not plainly name one of the choices.")


def _undressed(text: str) -> str:
    return _JOINT.sub(" ", without_style(text).strip(_DRESS))


def _mentions(text: str, choices: Sequence[str]) -> tuple[list[str], str]:
    """The choices that stand in the text as whole words, and the text with a NUL in place of each."""
    by_spelling: dict[str, list[str]] = {}
    for choice in choices:
        words = _undressed(choice) or choice
        # In "a" or "IT", letter case is all that tells a choice from a common word.
        spelling = re.escape(words) if len(words) <= 2 else f"(?i:{re.escape(words.lower())})"
        by_spelling.setdefault(spelling, []).append(choice)
    named = []
    # The longest first, so that "very good" does not also name "good".
    for spelling, alike in sorted(by_spelling.items(), key=lambda item: -len(item[1][0])):
        text, count = re.subn(
            rf"(?<![\w+#])(?<!\d[.,])(?<!(?<!\w)-(?=\d)){spelling}(?![\w+#]|[.,]\d)", "\0", text
        )
        named += alike if count else []
    return named, text
