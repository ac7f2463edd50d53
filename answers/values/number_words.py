"""The English words that are numbers. Unlike the words that may stand beside a number, they are few."""

import re
from functools import lru_cache

_TO_NINETEEN = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

CARDINALS = {word: value for value, word in enumerate(_TO_NINETEEN.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), start=2)
}
POWERS = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}

# With their abbreviations, and their names in other European languages.
_THOUSANDS = {
    re.compile(r"k|thousands?|tsd|tausend|mille"): 3,
    re.compile(r"m|mm|mn|mio|mil|mill?(?:ion|on|jo)\w*"): 6,
    re.compile(r"b|bn|mrd|billions?|mill?[ij]ard\w*"): 9,
    re.compile(r"tn|trillions?"): 12,
}
_MULTIPLE_OR_PART = re.compile(
    r"(?:(?:hundred|thousand|\w+illion)(?:th)?|dozen|lakh|crore|half|halve|third|quarter"
    r"|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie)th)s?",
    re.IGNORECASE,
)


def multiplies(word: str) -> bool:
    """Whether it changes the number before it, as in `5 dozen` and `5 fifths`."""
    is_abbreviation = word != "mm" and len(word) > 1 and power_of(word.casefold()) > 0
    return is_abbreviation or _MULTIPLE_OR_PART.fullmatch(word) is not None


@lru_cache(maxsize=4096)
def power_of(word: str) -> int:
    """The power of ten that a word in lower case may stand for, or 0."""
    return next((power for pattern, power in _THOUSANDS.items() if pattern.fullmatch(word)), 0)
