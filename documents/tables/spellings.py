"""Finds the values that may be another spelling of a category."""

import re
import unicodedata
from collections import defaultdict
from itertools import filterfalse

Counted = tuple[str, int]

MAX_COMPARED = 2_000
"""The rarest and the commonest values that are compared for slips and short forms."""
RARER = 3
"""A slip or a short form is at least this many times rarer than the value that it stands for."""

# A plus, or a minus at the end, tells grades and languages apart, so those stay.
_IGNORED = re.compile(r"[\s._,'\u2019\u200b-\u200d\ufeff\u0300-\u036f]+(?!\d)|(?<!\d)\s+|(?<=\D)-(?=\w)")
_DIGIT = re.compile(r"\d")


def spelling_groups(values: list[Counted]) -> list[list[Counted]]:
    """Each group is a value and then its other spellings. `values` has the commonest first."""
    by_key: dict[str, Counted] = {}
    groups: dict[str, list[Counted]] = {}
    for pair in values:
        if (first := by_key.setdefault(key := _key(pair[0]), pair)) is not pair:
            groups.setdefault(key, [first]).append(pair)
    words = [key for key in filterfalse(_DIGIT.search, by_key) if 0 < len(key) <= 40]
    common = [key for key in words[:MAX_COMPARED] if by_key[key][1] >= RARER]
    neighbours: dict[str, list[str]] = defaultdict(list)
    for key in common:
        for near in {key[0], *_one_shorter(key)}:
            neighbours[near].append(key)

    for key in reversed(words[-MAX_COMPARED:]):
        value, count = by_key[key]
        if not common or count * RARER > by_key[common[0]][1]:
            break
        slips = [other for near in sorted(_one_shorter(key)) for other in neighbours.get(near, [])]
        may_be_short = "." in value or len(key) <= 4
        longer = neighbours.get(key[0], []) if may_be_short else []
        longer = [other for other in longer if _shortens(value, by_key[other][0])]
        found = [other for other in dict.fromkeys(slips + longer) if by_key[other][1] >= RARER * count]
        # A short form that fits several values is shown beside the commonest.
        if found:
            groups.setdefault(found[0], [by_key[found[0]]]).extend(groups.pop(key, [by_key[key]]))
    return list(groups.values())


def _key(value: str) -> str:
    if value.isascii() and (value.isalnum() or value.replace(" ", "").isalpha()):
        return value.replace(" ", "").lower()
    plain = value if value.isascii() else unicodedata.normalize("NFKD", value)
    return _IGNORED.sub("", plain.strip().casefold())


def _one_shorter(key: str) -> set[str]:
    """Two words that share one of these differ by a slip of one letter."""
    if len(key) < 3:
        return set()
    return {key, *(key[:place] + key[place + 1 :] for place in range(len(key)) if len(key) > 3)}


def _shortens(short: str, full: str) -> bool:
    """As `W.` does West, and `NY` and `N. York` do New York."""
    parts, words = re.findall(r"\w+", short.casefold()), re.findall(r"\w+", full.casefold())
    if len(words) > 1 and "".join(parts) == "".join(word[0] for word in words):
        return True
    return len(parts) == len(words) and parts != words and all(map(str.startswith, words, parts))
