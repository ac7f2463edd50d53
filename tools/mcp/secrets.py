"""Tells which parts of a server's entry must be kept out of transcripts and errors."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from urllib.parse import quote, unquote

from ...state.environment import SHORTEST_KEY

Named = Iterable[tuple[str, str]]

_SECRET_NAME = re.compile(
    r"key|token|secret|passw|passphrase|auth(?!or(?!i))|credential|cookie|(?<![a-z])(pass|pwd|pat|sig)(?![a-z])",
    re.IGNORECASE,
)
# As in MAX_TOKENS=500 or USE_AUTH=true.
_SWITCH = re.compile(r"\d{1,6}|true|false|on|off|yes|no", re.IGNORECASE)
_ASSIGNED_TO = re.compile(r"""(?<![\w-])([\w-]++)["']?\s*+[=:]\s*+["']?""")
_VALUE = re.compile(r"""(?:Bearer |Basic )?[^\s"'&;]++""")
_URL = re.compile(r"://(?:([^/\s]*)@)?[^/?#\s]*+([^?#\s]*+)(\S*+)")
_TOKEN = re.compile(r"(?<![\w-])(?=[\w-]*\d)[\w-]{12,}|\w{20,}")
_PIECE = re.compile(r"[\w.~+/-]+=*")
_WORD = r"(?:[a-zA-Z]{1,12}\d?|\d{1,4}[a-z]?)"
# As in us-east-1, acme/web-app, sales_2024 or an e-mail address.
_NAME = re.compile(rf"{_WORD}(?:[-_./@ ]{_WORD}){{0,5}}")
_NUMBER_OR_PLACE = re.compile(r"[\d.-]{1,10}|(/|[.~]/|[a-zA-Z]:[\\/]|\w+://).*")
# Of short passwords, "hunter2" can be hidden. Hiding "none" or "1234" would spoil replies that use them.
_MIXED = re.compile(r"(?=.*[a-zA-Z]).*[^a-zA-Z]")


def credentials(named: Named, words: Sequence[str]) -> set[str]:
    """What is surely secret: a value whose name says so, and a URL's password or token.

    `named` holds the environment, the headers and the variables that were filled in. `words` is the command
    or the URL.
    """
    named = list(named)
    texts = [*words, *(value for _, value in named)]
    named += [(flag, value) for flag, value in pairwise(words) if re.fullmatch(r"-[\w-]+", flag)]
    named += [pair for text in texts for pair in _assignments(text)]
    found = {value for name, value in named if _SECRET_NAME.search(name) and not _SWITCH.fullmatch(value)}
    for login, path, query in (parts for text in texts for parts in _URL.findall(text)):
        found |= {login.split(":", 1)[-1], *_TOKEN.findall(path + query)}
    return found - {""}


def secrets(named: Named, words: Sequence[str]) -> frozenset[str]:
    """The credentials and every value that may be one, whole and in pieces, as a server might spell them."""
    named = list(named)
    sure = credentials(named, words)
    whole = sure | {value for _, value in named if not _is_ordinary(value)}
    pieces = {piece for value in whole for piece in _PIECE.findall(value) if not _is_ordinary(piece)}
    # "Bearer" is followed by a secret, however much like a word that looks.
    pieces |= {value.split()[-1] for value in whole if len(value.split()) == 2}
    long = {value for value in whole | pieces if len(value.strip()) >= SHORTEST_KEY}
    return frozenset(
        spelling
        for value in long | set(filter(_MIXED.match, sure))
        for spelling in (value, unquote(value), quote(value, safe=""), json.dumps(value)[1:-1])
    )


def _is_ordinary(value: str) -> bool:
    """Hiding such a value would spoil a tool's replies, and the choices in its schema."""
    is_name = _NAME.fullmatch(value) and (value.isalpha() or not _SECRET_NAME.search(value))
    return bool(is_name or _NUMBER_OR_PLACE.fullmatch(value))


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    """The assignments to a secret's name, even inside another value, as in `--env=TOKEN=…` or a URL."""
    place = 0
    while name := _ASSIGNED_TO.search(text, place):
        place = name.end()
        if _SECRET_NAME.search(name[1]) and (value := _VALUE.match(text, place)):
            yield name[1], value[0]
            place = value.end()
