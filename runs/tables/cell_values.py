"""The JSON values that a table's cells spell."""

from contextlib import suppress
from typing import Any

from ...answers.structured.json_text import from_json
from .fields import Field

NUMBER_TYPES = frozenset(("number", "integer"))


def gives(target: Any, field: Field) -> bool:
    """A null object gives null for all its fields."""
    if not field or target is None:
        return True
    return isinstance(target, dict) and field[0] in target and gives(target[field[0]], field[1:])


def parsed(value: Any) -> Any:
    """The value of a text that is JSON. Anything else stays as it is."""
    with suppress(TypeError, ValueError, RecursionError):
        return from_json(value)
    return value


def is_json_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
