"""An answer as the tree of fields that the page edits, and the answer that an edited tree stands for.

Values travel as texts in both directions, because a browser would round a long number.
"""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from ...answers.structured.fields import Path, path_name
from ...answers.structured.json_text import as_json, from_json
from ...answers.structured.schemas import Schema
from ...runs.corrections import corrected

ABSENT: Any = object()
_EMPTY_LEVELS = 3
"""How many objects within each other are laid out where the answer has none. A schema may never end."""


class Edited(BaseModel):
    key: str = ""
    was: str | None = None
    """The JSON that stands here if nothing is typed. None where the answer has no such field."""
    typed: str | None = None
    fields: list["Edited"] | None = None
    items: list["Edited"] | None = None


def text_of(value: Any) -> str:
    return "" if value is None or value is ABSENT else value if isinstance(value, str) else as_json(value)


def outline(
    value: Any, path: Path, schema: Schema, rivals: Mapping[str, list[Any]], levels: int = _EMPTY_LEVELS
) -> dict[str, Any]:
    """A node has `fields`, `items` or a `text`. `rivals` has the other values that were given, by field."""
    parts, name = schema.parts_at(path), path_name(path)
    is_empty = value is None or value is ABSENT
    emptied = type(value)() if isinstance(value, dict | list) else value
    node = {
        "name": name,
        "was": None if value is ABSENT else as_json(emptied),
        "hint": next((part["description"] for part in parts if "description" in part), ""),
        "rivals": [outline(one, path, schema, {}) for one in rivals.get(name, ())],
    }
    if isinstance(value, dict) or (is_empty and levels and schema.keys_at(path)):
        held = value if isinstance(value, dict) else {}
        node["fields"] = [
            outline(held.get(key, ABSENT), (*path, key), schema, rivals, levels - is_empty) | {"key": key}
            for key in dict.fromkeys([*schema.keys_at(path), *held])
        ]
    elif isinstance(value, list) or (is_empty and any("array" in part.get("type", ()) for part in parts)):
        items = enumerate(value if isinstance(value, list) else [])
        node["items"] = [outline(item, (*path, place), schema, rivals) for place, item in items]
    else:
        node |= {"text": text_of(value), "options": _options(parts)}
    return node


def edited_answer(tree: Edited, schema: dict[str, Any], loaded: Schema) -> str:
    """Raises InputError, with the reason, unless it fits the schema."""
    typed: dict[str, str] = {}
    value = _value(tree, (), loaded, typed, is_needed=True)
    return corrected(as_json(value), typed, schema)


def _value(node: Edited, path: Path, schema: Schema, typed: dict[str, str], *, is_needed: bool) -> Any:
    """What was typed goes into `typed`. A field that is needed and was never filled counts as cleared."""
    was = ABSENT if node.was is None else from_json(node.was)
    if not (is_needed and was is ABSENT) and not _holds_anything(node):
        return was
    if node.items is not None:
        return [_value(one, (*path, n), schema, typed, is_needed=True) for n, one in enumerate(node.items)]
    if node.fields is not None:
        needed = {key for part in schema.parts_at(path) for key in _required(part)}
        values = (
            (one.key, _value(one, (*path, one.key), schema, typed, is_needed=one.key in needed))
            for one in node.fields
        )
        return {key: value for key, value in values if value is not ABSENT}
    typed[path_name(path)] = node.typed or ""
    return None


def _holds_anything(node: Edited) -> bool:
    """Anything other than its `was` says."""
    fields = node.fields or ()
    return (
        node.typed is not None or bool(node.items) or any(one.was or _holds_anything(one) for one in fields)
    )


def _required(part: dict[str, Any]) -> list[str]:
    return required if isinstance(required := part.get("required"), list) else []


def _options(parts: list[dict[str, Any]]) -> list[str]:
    """Empty unless the schema lists every value that the field may have."""
    options: list[Any] = []
    for part in parts:
        kinds = part.get("type", ())
        if "enum" in part or "const" in part:
            options += part["enum"] if "enum" in part else [part["const"]]
        elif any(kind in kinds for kind in ("string", "number", "integer")):
            return []
        elif "boolean" in kinds:
            options += [True, False]
    return [*dict.fromkeys(map(text_of, options))]
