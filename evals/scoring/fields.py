"""Scores a JSON answer field by field."""

import re
from collections.abc import Mapping
from typing import Any

from ...answers.structured.fields import path_name, same_data
from ...answers.structured.json_text import from_json
from ...answers.values.parsing import Described, Quantity, parse
from ...runs.tables.cell_values import NUMBER_TYPES, gives, is_json_number, parsed
from ...runs.tables.fields import Field, value_at
from ...state.errors import InputError
from ...state.long_numbers import exact_json
from .matching import matches

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMERAL = re.compile(r"\d+(?:[.,]\d+)*")


def score_fields(fields: Mapping[Field, set[str]], target: str, answer: str | None) -> dict[str, bool]:
    """Of the fields that the target gives. With no answer, all are wrong."""
    expected, given = from_json(target), from_json(answer or "null")
    return {
        path_name(field): answer is not None
        and _same_field(value_at(expected, field), value_at(given, field), types)
        for field, types in fields.items()
        if gives(expected, field)
    }


def require_matchable(fields: Mapping[Field, set[str]], target: str) -> None:
    expected = from_json(target)
    for field, types in fields.items():
        if wanted := _why_unmatchable(value := value_at(expected, field), types):
            raise InputError(
                f"no answer could equal {str(value)[:60]!r}, since {path_name(field)} is {wanted}. "
                "Write it so, or leave it empty where there is none."
            )


def _why_unmatchable(expected: Any, types: set[str]) -> str | None:
    """What a field needs, if no answer of these types could equal the expected value."""
    if not (types := types - {"null"}) or _is_empty(expected) or _is_empty(parsed(expected)):
        return None
    text = _text(expected)
    if types <= NUMBER_TYPES and not _is_number(text):
        return "a number, such as -1250.5"
    if types == {"boolean"} and not any(_same(expected, truth) for truth in (True, False)):
        return "true or false"
    date = "-".join(_NUMERAL.findall(text))
    if types == {"date"} and not (_DATE.fullmatch(date) and _same(text, date)):
        return "a date, such as 2024-03-25"
    return None


def _same_field(expected: Any, given: Any, types: set[str]) -> bool:
    # A field that takes a number or a string, as a `Decimal` does, may give its number as a string.
    may_be_number = isinstance(given, str) and bool(types & NUMBER_TYPES)
    return _same(expected, given) or (
        may_be_number and isinstance(expected, str) and matches(expected, given)
    )


def _same(expected: Any, given: Any) -> bool:
    if isinstance(expected, str) and not isinstance(given, str):
        value = parsed(expected)
        # One item of a list stays text until it meets the answer's item.
        expected = expected if isinstance(given, list) and is_json_number(value) else value
    if _is_empty(expected) or _is_empty(given):
        return _is_empty(expected) and _is_empty(given)
    match expected, given:
        case dict(), dict():
            return all(_same(expected.get(key), given.get(key)) for key in expected.keys() | given.keys())
        case list(), list():
            return len(expected) == len(given) and all(map(_same, expected, given))
        case str(), list():  # A cell such as "red, green".
            same_whole = _same if all(isinstance(item, str) for item in given) else matches
            return _same(expected.split(","), given) or same_whole(expected, _text(given))
        case str(), str() if _NUMERAL.findall(expected) != _NUMERAL.findall(given):
            return False  # As text, 1.10 and 1.1 are two versions, and 1E5 is a code.
        case _, list() if len(given) == 1:
            return _same(expected, given[0])
        case (dict() | list(), _) | (_, dict() | list()):
            return False
        case int(), bool():  # Tables often have 1 and 0 for yes and no.
            return expected == given
    return same_data(expected, given) or matches(_text(expected), _text(given))


def _is_number(text: str) -> bool:
    match parse(text):
        case Described(Quantity(written=written)):
            return matches(text, written)
        case value:
            return isinstance(value, Quantity)


def _is_empty(value: Any) -> bool:
    return value in (None, "", [], {})


def _text(value: Any) -> str:
    return value if isinstance(value, str) else exact_json(value)
