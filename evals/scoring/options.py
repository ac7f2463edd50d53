"""Multiple-choice questions: writing their options, and reading which one an answer picks."""

import re
from string import ascii_uppercase

from ...state.errors import InputError
from ..task import Problem, Task

_OPTION = re.compile(r"^\(([A-Z])\) +(.+)$", re.MULTILINE)
_LEADING_LETTER = re.compile(r"[(\[]?([A-Za-z])(?:[)\].:]|$)(.*)", re.DOTALL)
_MARKED_LETTER = re.compile(r"\b([A-Z])\)|\b(?i:option|choice|answer|letter)(?: is)?:? ([A-Z])\b(?! [a-z])")
_DECORATION = re.compile(r"\\text(?:bf)?|[*`{}$\"']")


class MultipleChoice(Task):
    """The input ends in lines such as `(A) circle`, and the target names one of them."""

    template = "{input}\n\nAnswer with the letter of the right option."

    def validate(self, input: str, target: str) -> None:
        if read_option(target, input) is None:
            raise InputError(
                f"the target {target[:40]!r} is none of the input's options, (A), (B) and so on."
            )

    def is_correct(self, problem: Problem, answer: str) -> bool:
        return read_option(answer, problem.input) == read_option(problem.target, problem.input)


def label(index: int) -> str:
    return f"({ascii_uppercase[index]})"


def with_options(question: str, options: list[str]) -> str:
    if not 2 <= len(options) <= len(ascii_uppercase):
        raise InputError("a question needs 2 to 26 options.")
    lines = [f"{label(index)} {' '.join(option.split())}" for index, option in enumerate(options)]
    return "\n".join([question, "Options:", *lines])


def read_option(answer: str, input: str) -> str | None:
    """The letter of the one option that `answer` names, by its letter or its text."""
    options = {letter: _bare(text) for letter, text in _OPTION.findall(input.rpartition("Options:")[2])}
    answer = _DECORATION.sub("", answer).strip()
    leading = _LEADING_LETTER.fullmatch(answer)
    if leading and (letter := leading[1].upper()) in options:
        if (rest := _bare(leading[2])) in ("", options[letter]):
            return letter
        if rest in options.values():
            return None  # One option's letter with another's text.
    named = {letter for letter, text in options.items() if text == _bare(answer)}
    if not named:
        marked = {"".join(found) for found in _MARKED_LETTER.findall(answer)}
        named = (marked | {leading[1]} if leading else marked) & options.keys()
    named = named or _mentioned(_bare(answer), options)
    return named.pop() if len(named) == 1 else None


def _bare(text: str) -> str:
    # Letter case stays: options about capitals, or genotypes, differ in nothing else.
    return " ".join(_DECORATION.sub("", text).split()).rstrip(".")


def _mentioned(answer: str, options: dict[str, str]) -> set[str]:
    """The options whose text is in the answer, other than as part of a longer option."""
    found = {
        letter: text
        for letter, text in options.items()
        if re.search(rf"(?<![\w.-]){re.escape(text)}(?!\w|\.\d)", answer, re.IGNORECASE)
    }
    return {
        letter
        for letter, text in found.items()
        if not any(text in other and text != other for other in found.values())
    }
