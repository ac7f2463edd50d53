"""The one number that an answer states, perhaps in a sentence."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from ...answers.values.numbers import NUMBER, number_alone, number_in, plain_digits, with_slashes
from ...state.errors import InputError
from ..task import Problem, Task

# What stands between the numbers of a list, a range or a choice, in MGSM's languages.
_OR = re.compile(r"(?<!\S)(?:or|oder|ou|o|или|au|বা|অথবা|లేదా)(?!\S)|或|または|หรือ", re.IGNORECASE)
_AND = re.compile(r"[\W_]*+(?:and|to|und|bis|et|à|y|a|и|до|na)?[\W_]*+", re.IGNORECASE)
_UNIT_POWER = re.compile(r"(?<=[^\W\d])\^\d")


class NumberTask(Task):
    """The target is a number, which the answer must state."""

    point_groups = False

    def validate(self, input: str, target: str) -> None:
        if number_alone(target) is None:
            raise InputError(f"the target {target[:40]!r} is not a number.")

    def is_correct(self, problem: Problem, answer: str) -> bool:
        target = number_alone(problem.target, point_groups=self.point_groups)
        return stated_number(answer, problem.input, point_groups=self.point_groups) == target


def stated_number(answer: str, question: str = "", *, point_groups: bool = False) -> Fraction | None:
    """The one number that `answer` gives, or None. With `point_groups`, 1.250 is 1250, as in German."""
    text = _prepared(answer).rpartition("=")[2]
    stated = list(dict.fromkeys(_numbers(text, point_groups)))
    if len(stated) < 2:
        return stated[0] if stated else None
    if _offers_several(text):
        return None
    # A sentence may repeat the question's numbers around its own. If it has no other, the first is its own.
    given = set(_numbers(_prepared(question), point_groups))
    own = [number for number in stated if number not in given] or stated[:1]
    return own[0] if len(own) == 1 else None


def _prepared(text: str) -> str:
    return _UNIT_POWER.sub("", with_slashes(plain_digits(text)))


def _offers_several(text: str) -> bool:
    gaps = [text[before.end() : after.start()] for before, after in pairwise(NUMBER.finditer(text))]
    return any(_OR.search(gap) or _AND.fullmatch(gap) for gap in gaps)


def _numbers(text: str, point_groups: bool) -> Iterator[Fraction | None]:
    numbers = (number_in(found, point_groups=point_groups) for found in NUMBER.finditer(text))
    return (number and number.value for number in numbers)
