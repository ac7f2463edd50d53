"""A user's JSON Schema, checked once. Validating against it opens nothing and always ends soon."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from math import inf
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from referencing import Registry, Specification
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from ...state.errors import InputError
from .bounded import TooSlowError, bounded, compiled_pattern, within_time
from .fields import Path, depth_of, path_name
from .json_text import as_json

MAX_CHARACTERS = 100_000
MAX_DEPTH = 40
MOST_REASONS = 8
HIGHEST_RATING = 100
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")


class Schema:
    def __init__(self, text: str) -> None:
        schema = json.loads(text)
        draft = validators.validator_for(schema, default=Draft202012Validator)
        self._root, self._targets = schema, {}
        parts = list(_parts(schema, draft, self._targets))
        for part in parts:
            # With this key, the library would switch to its validator with no time limit.
            part.pop("$schema", None)
            for pattern in (part.get("pattern", ""), *part.get("patternProperties", ())):
                compiled_pattern(pattern)
        if any("patternProperties" in part for part in parts) and '"unevaluatedProperties"' in text:
            raise InputError("The schema can't have both patternProperties and unevaluatedProperties.")
        self.names = frozenset(name for part in parts for name in part.get("properties", ()))
        """The names of the fields that the schema declares, at any level."""
        self.has_lists = any("array" in part.get("type", ()) or "items" in part for part in parts)
        references = (part[keyword] for part in parts for keyword in _REFERENCES if keyword in part)
        self.can_be_nested = all(one.startswith(("#/$defs/", "#/definitions/")) for one in references)
        """Whether its references still hold inside another schema that has its definitions."""
        self._validator = bounded(draft)(schema, registry=Registry(), format_checker=draft.FORMAT_CHECKER)
        for trial in (None, {}, []):
            list(self._validator.iter_errors(trial))  # References that only lead to each other show here.

    def is_label(self, path: Path) -> bool:
        return any("enum" in part or "const" in part for part in self.parts_at(path))

    def is_rating(self, path: Path) -> bool:
        bounds = (part.get("maximum", part.get("exclusiveMaximum", inf)) for part in self.parts_at(path))
        return min(bounds, default=inf) <= HIGHEST_RATING

    def is_set(self, path: Path) -> bool:
        return any(part.get("uniqueItems") for part in self.parts_at(path))

    def takes_numbers(self, path: Path) -> bool:
        return any(
            kind in part.get("type", ()) for part in self.parts_at(path) for kind in ("number", "integer")
        )

    def takes_texts(self, path: Path) -> bool:
        return any("string" in part.get("type", ()) for part in self.parts_at(path))

    def keys_at(self, path: Path) -> list[str]:
        return [key for part in self.parts_at(path) for key in part.get("properties", ())]

    def parts_at(self, path: Path) -> list[dict[str, Any]]:
        """Every part of the schema that may apply to this field."""
        parts = self._with_alternatives([self._root])
        for key in path:
            parts = self._with_alternatives([_part_for(part, key) for part in parts])
        return parts

    def _with_alternatives(self, waiting: list[Any]) -> list[dict[str, Any]]:
        found: dict[int, dict[str, Any]] = {}
        while waiting:
            if isinstance(part := waiting.pop(), dict) and id(part) not in found:
                found[id(part)] = part
                waiting.append(self._targets.get(id(part)))
                waiting += [one for keyword in ("allOf", "anyOf", "oneOf") for one in part.get(keyword, ())]
        return list(found.values())

    def objection(self, value: Any) -> str | None:
        if (errors := self._errors(value, MOST_REASONS)) is None:
            return "It could not be checked against the schema in time."
        return "\n".join(f"{path_name(one.absolute_path)}: {_brief(one.message)}" for one in errors) or None

    def faults_at(self, value: Any, path: Path) -> int:
        """How many of the value's faults lie in this field, or in the objects and lists that hold it."""
        if (errors := self._errors(value)) is None:
            return 1
        places = (tuple(one.absolute_path) for one in errors)
        return sum(place[: len(path)] == path[: len(place)] for place in places)

    def _errors(self, value: Any, most: int | None = None) -> list[ValidationError] | None:
        """None if the value can't be checked."""
        try:
            with within_time():
                return list(islice(self._validator.iter_errors(value), most))
        except (TooSlowError, RecursionError, ArithmeticError, Unresolvable):
            return None


def schema_text(schema: Any) -> str:
    """The schema as JSON. Raises InputError unless it is sound. Slow, so call it in a thread."""
    if not isinstance(schema, dict):
        raise InputError('The schema must be a JSON object, such as {"type": "object", …}.')
    if depth_of(schema, MAX_DEPTH + 1) > MAX_DEPTH:
        raise InputError(f"The schema is nested over {MAX_DEPTH} levels deep. Move parts into $defs.")
    try:
        (text := as_json(schema)).encode()
    except (TypeError, ValueError) as error:
        raise InputError(f"The schema is not JSON: {error}.") from None
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The schema has over {MAX_CHARACTERS:,} characters. Ask for fewer fields.")
    load_schema(text)
    return text


@lru_cache(maxsize=64)
def load_schema(text: str) -> Schema:
    try:
        with within_time():
            return Schema(text)
    except SchemaError as error:
        place = path_name(error.absolute_path)
        raise InputError(f"The schema is not valid at {place}: {_brief(error.message)}.") from None
    except (TooSlowError, RecursionError):
        raise InputError(
            "The schema's references or patterns take too long to follow. Simplify it."
        ) from None
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(f"The schema is not valid: {_brief(str(error))}.") from None


def _part_for(part: dict[str, Any], key: str | int) -> Any:
    if isinstance(key, str):
        return part.get("properties", {}).get(key, part.get("additionalProperties"))
    by_place = part.get("prefixItems", ())
    return by_place[key] if key < len(by_place) else part.get("items")


def _parts(schema: dict[str, Any], draft: Any, targets: dict[int, Any]) -> Iterator[dict[str, Any]]:
    """The schema and every schema in it. `targets` is told where each reference leads, by its part's id."""
    specification: Specification[Any] = specification_with(draft.ID_OF(draft.META_SCHEMA))
    draft.check_schema(schema, format_checker=None)
    root = specification.create_resource(schema)
    waiting, referred, seen = [(root, Registry().resolver_with_root(root))], [], set()
    while waiting or referred:
        is_checked = bool(waiting)
        resource, resolver = (waiting or referred).pop()
        if isinstance(part := resource.contents, bool) or id(part) in seen:
            continue
        seen.add(id(part))
        if not is_checked:
            draft.check_schema(part, format_checker=None)
        yield part
        waiting += [(inner, resolver.in_subresource(inner)) for inner in resource.subresources()]
        for reference in (part[keyword] for keyword in _REFERENCES if keyword in part):
            try:
                found = resolver.lookup(reference)
            except Unresolvable:
                raise InputError(
                    f"The schema refers to {reference[:100]!r}, which is not in it. No URL or file is ever "
                    "opened: put that part under $defs."
                ) from None
            targets[id(part)] = found.contents
            referred.append((specification.create_resource(found.contents), found.resolver))


def _brief(message: str) -> str:
    """The library's messages begin with the value, which may be long, and end with the rule."""
    return message if len(message) <= 300 else f"{message[:100]} … {message[-200:]}"
