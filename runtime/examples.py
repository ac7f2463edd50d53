"""Reads the input `examples`, and keeps those that will be shown."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from ..methods.examples import CASE_LENGTH, nearest_examples
from ..state.attachment import Attachment
from ..state.errors import InputError
from ..state.long_numbers import exact_json
from ..state.request import Example, Shape

MAX_EXAMPLES = 200_000


def read_examples(
    given: Sequence[Mapping[str, Any]], question: str, files: Mapping[str, Attachment], shape: Shape
) -> list[Example]:
    require_few_enough(len(given))
    choices = set(shape.get("choices", ()))
    examples = [_example(one, number, choices) for number, one in enumerate(given, 1)]
    return nearest_examples(examples, with_files(question, files))


def require_few_enough(count: int) -> None:
    if count > MAX_EXAMPLES:
        raise InputError(f"There are {count:,} examples, and the limit is {MAX_EXAMPLES:,}. Give fewer.")


def case_of(cells: Mapping[str, str]) -> str:
    """A lone cell needs no name."""
    filled = (text if len(cells) == 1 else f"{name}: {text}" for name, text in cells.items() if text)
    return "\n".join(filled)


def with_files(case: str, files: Mapping[str, Attachment]) -> str:
    beginnings = (f"{name}:\n{file['text'][: CASE_LENGTH + 1]}" for name, file in files.items())
    return "\n".join(filter(None, (case, *beginnings)))


def _example(given: Mapping[str, Any], number: int, choices: set[str]) -> Example:
    try:
        cells = {name: _text(value) for name, value in given.items() if value is not None}
        answer, case = cells.pop("answer", ""), case_of(cells)
        (answer + case).encode()
    except (TypeError, ValueError, RecursionError):
        raise InputError(f"Example {number:,} holds something that is neither text nor JSON.") from None
    if not (answer and case):
        raise InputError(f'Example {number:,} must be like {{"question": "…", "answer": "…"}}.')
    if choices and answer not in choices:
        raise InputError(f"The answer of example {number:,}, {answer[:60]!r}, is none of the choices.")
    return Example(question=case, answer=answer)


def _text(value: Any) -> str:
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    return value if isinstance(value, str) else exact_json(value)
