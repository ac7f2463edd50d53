"""The English words that are numbers. Unlike the words that may stand beside a number, they are few."""

import re

_TO_NINETEEN = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

CARDINALS = {word: value for value, word in enumerate(_TO_NINETEEN.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), start=2)
}
POWERS = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}

_MULTIPLE_OR_PART = re.compile(
    r"(?:(?:hundred|thousand|\w+illion)(?:th)?|dozen|lakh|crore|half|halve|third|quarter"
    r"|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie)th)s?",
    re.IGNORECASE,
)


def multiplies(word: str) -> bool:
    """Whether it changes the number before it, as in `5 dozen` and `5 fifths`."""
    return _MULTIPLE_OR_PART.fullmatch(word) is not None
