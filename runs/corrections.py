"""Checks the answer that a person gives for a row against the batch's choices or schema."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from datetime import date, datetime, time
from decimal import Decimal
from difflib import get_close_matches
from enum import Enum
from typing import TYPE_CHECKING, Any
from uuid import UUID

from ..answers.structured.choices import spelt_choice
from ..answers.structured.fields import Path, depth_of, key_of, path_name
from ..answers.structured.json_text import MAX_DEPTH, as_json, from_json
from ..state.errors import InputError
from ..state.long_numbers import exact_json, read_number
from .log import Entry

if TYPE_CHECKING:
    from ..answers.structured.schemas import Schema

MOST_CHOICES_TOLD = 8
_ABSENT: Any = object()


def valid_answer(answer: Any, settings: Entry) -> str:
    """The answer as a result's `answer` has it: the choice, the text or one line of JSON.

    Under a schema, a text is read as JSON if that fits, and else as the value itself.
    """
    try:
        value = _plain(answer)
        if settings.get("schema") is not None:
            text = _fitting(value, _loaded(settings["schema"]))
        elif settings.get("choices"):
            text = _choice(_as_text(value), settings["choices"])
        else:
            text = _as_text(value)
        text.encode()
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError("The answer holds NaN, an infinite number, half a character or itself.") from None
    return text


def verdict_text(answer: Any, model_answer: str | None, settings: Entry) -> str:
    """Like `valid_answer`, but the model's own value is accepted, in the model's spelling."""
    if model_answer is None:
        return valid_answer(answer, settings)
    if hasattr(answer, "model_validate_json"):
        # A Pydantic class fills in defaults, and respells dates and decimals.
        with suppress(ValueError):
            if answer.model_validate_json(model_answer) == answer:
                return model_answer
    text = valid_answer(answer, settings)
    # Python drops the zeros of 30.00. A person who types 3.10 for 3.1 may mean a version.
    number = None if isinstance(answer, str) else _number(text)
    is_same_number = number is not None and number == _number(model_answer)
    return model_answer if is_same_number or same_answer(text, model_answer, settings) else text


def same_answer(first: str | None, second: str | None, settings: Entry) -> bool:
    """Equal, apart from outer spaces, how JSON is spelt, and null for a missing key."""
    if first is None or second is None:
        return first == second
    if settings.get("schema") is None:
        return first.strip() == second.strip()
    return key_of(_without_nulls(from_json(first))) == key_of(_without_nulls(from_json(second)))


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def corrected(answer: str | None, typed: Mapping[str, Any], schema: dict[str, Any]) -> str:
    """The answer's JSON with these fields changed, each named by its path, such as `items[2].price`.

    A typed text is read as its field's type asks, so `007` stays a text where the field is one. An empty
    text or None clears the field. Raises InputError unless the whole then fits the schema.
    """
    loaded = _loaded(schema)
    value = None if answer is None else from_json(answer)
    for name, entered in typed.items():
        path = _path_of(name, value, loaded)
        options = [_with(value, path, one) for one in _readings(entered, loaded.takes_texts(path))]
        # Other fields may still be wrong or missing, so only this one's own faults count.
        value = min(options, key=lambda option: loaded.faults_at(option, path))
    return valid_answer(as_json(value) if isinstance(value, str) else value, {"schema": schema})


def _loaded(schema: dict[str, Any]) -> "Schema":
    from ..answers.structured.schemas import load_schema  # jsonschema is slow to import.

    return load_schema(as_json(schema))


def _plain(value: Any) -> Any:
    """What Python users hold, as the values that JSON has."""
    if isinstance(value, Enum):
        return _plain(value.value)
    if hasattr(value, "model_dump"):
        return _plain(value.model_dump(by_alias=True))
    if isinstance(value, date | time):
        return value.isoformat()
    if hasattr(value, "to_dict"):  # A row of a DataFrame.
        return _plain(value.to_dict())
    if hasattr(value, "tolist"):  # numpy's numbers and arrays.
        return _plain(value.tolist())
    if is_dataclass(value) and not isinstance(value, type):
        return _plain(asdict(value))
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item) for item in value]
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value.as_tuple().exponent == 0 else read_number(str(value))
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, UUID) or type(value).__module__.startswith("pydantic"):  # Such as its URLs.
        return str(value)
    raise InputError(
        f"An answer can't hold {type(value).__name__!r} objects. Give a text, a number or a dictionary."
    )


def _as_text(value: Any) -> str:
    text = "" if value is None else value if isinstance(value, str) else as_json(value)
    if not text.strip():
        raise InputError("The answer is empty. Give the right one.")
    return text.strip()


def _number(text: str) -> Decimal | None:
    """Only as JSON spells numbers, since `007` may be a code."""
    with suppress(ValueError, RecursionError):
        if isinstance(number := json.loads(text, parse_float=Decimal, parse_int=Decimal), Decimal):
            return number
    return None


def _choice(text: str, choices: Sequence[str]) -> str:
    if choice := spelt_choice(text, choices):
        return choice
    # pandas and Excel make 3.0 of the label 3.
    number = _number(text)
    if number is not None and len(equal := [one for one in choices if _number(one) == number]) == 1:
        return equal[0]
    if len(choices) <= MOST_CHOICES_TOLD:
        hint = f" They are: {', '.join(choices)}."
    else:
        hint = "".join(f" Did you mean {one!r}?" for one in get_close_matches(text[:200], choices, 1))
    raise InputError(f"{text[:100]!r} is not one of the choices.{hint}")


def _fitting(value: Any, schema: "Schema") -> str:
    options = [*_as_json_value(value), value] if isinstance(value, str) else [value]
    if depth_of(options[0], MAX_DEPTH + 1) > MAX_DEPTH:
        raise InputError(f"The answer is nested over {MAX_DEPTH} levels deep.")
    for option in options:
        if not schema.objection(option):
            return as_json(option)
    raise InputError(f"The answer doesn't fit the schema. {schema.objection(options[0])}")


def _as_json_value(text: str) -> list[Any]:
    """The value that the text spells, if it spells one."""
    with suppress(ValueError, RecursionError):
        as_json(value := from_json(text))
        return [value]
    return []


def _readings(entered: Any, takes_texts: bool) -> Iterator[Any]:
    """What an entry may mean, the likeliest first."""
    if entered is None or (isinstance(entered, str) and not entered.strip()):
        yield from (None, _ABSENT, "", [])
    elif isinstance(entered, str):
        text = entered.strip()
        spelt = _as_json_value(text) or _as_json_value(text.lower() if text.isalpha() else "")
        yield from [text, *spelt] if takes_texts else [*spelt, text]
    elif isinstance(entered, datetime) and entered.time() == time() and not entered.tzinfo:
        # A spreadsheet gives a date as its midnight.
        yield from (entered.date().isoformat(), entered.isoformat())
    else:
        # A spreadsheet makes a number of a code that is typed into it.
        yield from (plain := _plain(entered), exact_json(plain))


def _path_of(name: str, value: Any, schema: "Schema") -> Path:
    """Keys may hold dots and brackets, so the name is matched against the keys that there are."""

    def search(path: Path, inner: Any) -> Path | None:
        if path_name(path) == name:
            return path
        held = list(inner) if isinstance(inner, dict) else []
        places = range(len(inner) + 1 if isinstance(inner, list) else 1)
        for key in dict.fromkeys([*held, *schema.keys_at(path), *places]):
            deeper = (*path, key)
            if name.startswith(path_name(deeper)) and (found := search(deeper, _item(inner, key))):
                return found
        return None

    if (path := search((), value)) is None:
        raise InputError(f"The answer has no field {name[:100]!r}.")
    return path


def _item(value: Any, key: str | int) -> Any:
    if isinstance(key, str):
        return value.get(key) if isinstance(value, dict) else None
    return value[key] if isinstance(value, list) and key < len(value) else None


def _with(value: Any, path: Path, new: Any) -> Any:
    """A copy of the value with `new` at this path."""
    if not path:
        return None if new is _ABSENT else new
    key = path[0]
    inner = _with(_item(value, key), path[1:], new) if path[1:] else new
    if isinstance(key, int):
        items = value if isinstance(value, list) else []
        return [*items[:key], None if inner is _ABSENT else inner, *items[key + 1 :]]
    changed = (value if isinstance(value, dict) else {}) | {key: inner}
    return {name: item for name, item in changed.items() if item is not _ABSENT}
