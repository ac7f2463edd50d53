"""A JSON object around an answer, for what its author says beside it. A bare answer is read as well."""

from dataclasses import replace
from typing import Any

from ..replies.statement import WHAT_TO_REMARK, Invitation, Quote, Statement

VALUE = "final_value"
_DEFINITIONS = ("$defs", "definitions")
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}


def _closed(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _keys(invited: Invitation) -> dict[str, tuple[dict[str, Any], str]]:
    """The schema of each key beside the value, and what the model is told of it."""
    keys = {}
    if invited.quotes:
        keys["quotes"] = (
            {"type": "array", "items": _closed({"field": _TEXT, "quote": _TEXT})},
            'for each field that you took from the files, {"field": its path, "quote": the few words around '
            "it, copied exactly}. Give none for the items of a list",
        )
    if invited.own:
        keys["worked_out"] = (
            _TEXTS,
            "the paths, such as items[].price, of fields that you worked out or judged, and did not copy",
        )
    if invited.remarks:
        keys["remarks"] = (_TEXTS, f"a sentence for {WHAT_TO_REMARK}, if the user must know. Mostly it is []")
        keys["guess"] = ({"type": "boolean"}, "true only if you could not tell, and had to guess")
    return keys


def in_words(invited: Invitation) -> str:
    lines = (f'- "{key}": {words}.' for key, (_, words) in _keys(invited).items())
    return "\n".join(
        ["one JSON object that wraps the answer, with these keys:", f'- "{VALUE}": the answer.', *lines]
    )


def around(schema: dict[str, Any], invited: Invitation) -> dict[str, Any]:
    """The definitions stay at the top, where the schema's references look for them."""
    inner = {key: part for key, part in schema.items() if key not in (*_DEFINITIONS, "$schema")}
    others = {key: part for key, (part, _) in _keys(invited).items()}
    return _closed({VALUE: inner, **others}) | {key: schema[key] for key in _DEFINITIONS if key in schema}


def opened(said: Statement, value: Any, invited: Invitation) -> tuple[Statement, Any]:
    """The statement with what the envelope says, and the value inside. Ill-typed keys are passed over."""
    if not (any(invited) and isinstance(value, dict) and VALUE in value):
        return said, value

    def listed(key: str, kind: type) -> list[Any]:
        items = value.get(key) or []
        return [item for item in (items if isinstance(items, list) else [items]) if isinstance(item, kind)]

    quotes = [
        Quote(one["field"].removeprefix(f"{VALUE}."), one["quote"])
        for one in listed("quotes", dict)
        if isinstance(one.get("field"), str) and isinstance(one.get("quote"), str)
    ]
    own = (path.replace(VALUE, "$") for path in listed("worked_out", str) if path.strip())
    said = replace(
        said,
        remarks=(*said.remarks, *listed("remarks", str)),
        is_guess=value.get("guess") is True,
        quotes=(*(said.quotes or ()), *quotes) if invited.quotes and quotes else said.quotes,
        own=(*said.own, *own),
    )
    return said, value[VALUE]
