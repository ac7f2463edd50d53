"""The fields of a schema that get a column each."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from ...state.errors import InputError
from .table import MAX_COLUMNS

MAX_LEVELS = 10
MAX_OPENED_LISTS = 3

EACH = -1
"""In a field, it stands for the place of any item of a list."""

Field = tuple[str | int, ...]
"""The keys that lead to it. The whole value has none."""


def fields_of(schema: dict[str, Any], opened: Field = ()) -> dict[Field, set[str]]:
    """Each with the types that it names, among which a string of the format `date` is a "date".

    Objects are opened, and so are the lists on the way to `opened`. Any other list, a choice of types or an
    object within itself is one field.
    """
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    fields = dict(islice(_fields([schema], (), frozenset(), resolver, opened), MAX_COLUMNS + 1))
    if len(fields) > MAX_COLUMNS:
        raise InputError(f"The schema's fields would take over {MAX_COLUMNS:,} columns. Ask for fewer.")
    return fields


def list_field(schema: dict[str, Any] | None, name: str) -> Field:
    """The items of the list of this name, such as `order.lines`. It may be within other lists."""
    if schema is None:
        raise InputError("--rows-from names a list in the schema, so it needs --schema.")
    lists = {_dotted(field): field for field in islice(_lists(schema, ()), MAX_COLUMNS)}
    if found := lists.get(name) or lists.get(name.replace("[]", "")):
        return found
    known = f"Its lists are: {', '.join(islice(lists, 12))}." if lists else "It has no list."
    raise InputError(f"--rows-from: the schema has no list named {name[:80]!r}. {known}")


def value_at(data: Any, field: Field) -> Any:
    for key in field:
        if isinstance(key, int):
            data = data[key] if isinstance(data, list) and 0 <= key < len(data) else None
        else:
            data = data.get(key) if isinstance(data, dict) else None
    return data


def _dotted(field: Field) -> str:
    return ".".join(key for key in field if isinstance(key, str)) or "$"


def _lists(schema: dict[str, Any], opened: Field) -> Iterator[Field]:
    for field, types in fields_of(schema, opened).items():
        if "array" in types and field[: len(opened)] == opened and field[-1:] != (EACH,):
            yield (*field, EACH)
            if field.count(EACH) + 1 < MAX_OPENED_LISTS:
                yield from _lists(schema, (*field, EACH))


def _fields(
    schemas: list[Any], field: Field, above: frozenset[int], resolver: Any, opened: Field
) -> Iterator[tuple[Field, set[str]]]:
    parts = _parts(schemas, resolver)
    types = {name for part in parts for name in _types(part)}
    objects = {id(part) for part in parts if part.get("properties")}
    if opened[: len(field) + 1] == (*field, EACH):
        items = [part["items"] for part in parts if "items" in part]
        yield from _fields(items, (*field, EACH), frozenset(), resolver, opened)
        return
    if objects <= above or len(field) >= MAX_LEVELS or (field and types - {"object", "null"}):
        yield field, types
        return
    properties: dict[str, list[Any]] = {}
    for part in parts:
        for key, inner in part.get("properties", {}).items():
            properties.setdefault(key, []).append(inner)
    for key, inner in properties.items():
        yield from _fields(inner, (*field, key), above | objects, resolver, opened)


def _parts(schemas: list[Any], resolver: Any) -> list[dict[str, Any]]:
    """These schemas, and all that they refer to or combine."""
    found: dict[int, dict[str, Any]] = {}
    waiting = schemas[::-1]
    while waiting:
        if not isinstance(part := waiting.pop(), dict) or id(part) in found:
            continue
        found[id(part)] = part
        waiting += [inner for word in ("allOf", "anyOf", "oneOf") for inner in part.get(word, ())][::-1]
        if "$ref" in part:
            with suppress(Unresolvable):  # Under an $id of its own. The value then stays whole.
                waiting.append(resolver.lookup(part["$ref"]).contents)
    return list(found.values())


def _types(part: dict[str, Any]) -> list[str]:
    types = part.get("type", ["array"] * ("items" in part))
    types = types if isinstance(types, list) else [types]
    return ["date" if name == "string" and part.get("format") == "date" else name for name in types]
