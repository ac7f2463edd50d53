"""Scores a JSON answer field by field."""

import json
from contextlib import suppress
from typing import Any

from ...answers.structured.fields import path_name, same_data
from ...runs.tables.fields import Field, value_at
from .matching import matches


def score_fields(fields: list[Field], target: str, answer: str | None) -> dict[str, bool]:
    """Of the fields that the target gives. With no answer, all are wrong."""
    expected, given = json.loads(target), json.loads(answer or "null")
    return {
        path_name(field): answer is not None and _same(value_at(expected, field), value_at(given, field))
        for field in fields
        if gives(expected, field)
    }


def gives(target: Any, field: Field) -> bool:
    """A null object gives null for all its fields."""
    if not field or target is None:
        return True
    return isinstance(target, dict) and field[0] in target and gives(target[field[0]], field[1:])


def parsed(value: Any) -> Any:
    """The value of a text that is JSON. Anything else stays as it is."""
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(value)
    return value


def _same(expected: Any, given: Any) -> bool:
    if isinstance(expected, str) and not isinstance(given, str):
        expected = parsed(expected)
    if _is_empty(expected) or _is_empty(given):
        return _is_empty(expected) and _is_empty(given)
    match expected, given:
        case dict(), dict():
            return all(_same(expected.get(key), given.get(key)) for key in expected.keys() | given.keys())
        case list(), list():
            return len(expected) == len(given) and all(map(_same, expected, given))
        case str(), list():  # A cell such as "red, green".
            return _same(expected.split(","), given) or matches(expected, _text(given))
        case _, list() if len(given) == 1:
            return _same(expected, given[0])
        case (dict() | list(), _) | (_, dict() | list()):
            return False
        case int(), bool():  # Tables often have 1 and 0 for yes and no.
            return expected == given
    return same_data(expected, given) or matches(_text(expected), _text(given))


def _is_empty(value: Any) -> bool:
    return value in (None, "", [], {})


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
