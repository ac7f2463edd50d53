"""OpenAI's strict mode has a model write null for an optional field. This takes such nulls out again."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from langchain_core.messages import BaseMessage

from ..state.long_numbers import LongNumber, exact_json, without_repeated_keys
from .strict import Json, alternatives, takes_null

_INVITATION = "Write null for an optional field of the schema that you have no value for."


def inviting_nulls(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """A server that only enforces a grammar never shows the model that null is now allowed."""
    invited = list(messages)
    for place, message in reversed(list(enumerate(messages))):
        if message.type == "human":
            said = message.content
            more = f"\n\n{_INVITATION}" if isinstance(said, str) else [{"type": "text", "text": _INVITATION}]
            invited[place] = message.model_copy(update={"content": said + more})  # pyright: ignore[reportOperatorIssue]
            break
    return invited


def without_added_nulls(text: str, schema_text: str) -> str:
    """A reply that isn't plain JSON is left as it is, for its reader to judge."""
    with suppress(ValueError, ArithmeticError, RecursionError):
        value = json.loads(text, parse_float=LongNumber, object_pairs_hook=without_repeated_keys)
        schema = json.loads(schema_text)
        if (kept := _pruned(value, schema, schema)) != value:
            return exact_json(kept)
    return text


def _pruned(value: Any, part: Any, root: Json) -> Any:
    if isinstance(value, list):
        items = {"anyOf": [one.get("items") for one in alternatives(part, root)]}
        return [_pruned(item, items, root) for item in value]
    if not isinstance(value, dict):
        return value
    shapes = [one for one in alternatives(part, root) if _may_describe(one, value)]
    # In strict mode an object has exactly the keys of its own branch of a union.
    shapes = [one for one in shapes if one["properties"].keys() == value.keys()] or shapes
    kept = {}
    for name, inner in value.items():
        field = {"anyOf": [one["properties"][name] for one in shapes]}
        is_optional = any(name not in one.get("required", ()) for one in shapes)
        if inner is not None or not is_optional or takes_null(field, root):
            kept[name] = _pruned(inner, field, root)
    return kept


def _may_describe(shape: Json, value: Json) -> bool:
    """Whether it declares all the keys, and no constant, such as a union's tag, says otherwise."""
    fields = shape.get("properties")
    return bool(fields) and all(
        name in fields and (inner is None or fields[name].get("const", inner) == inner)
        for name, inner in value.items()
    )
