"""A JSON object around an answer, for what its author says beside it. A bare answer is read as well."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..replies.certainty import read_certainty
from ..replies.markdown import fences
from ..replies.statement import WHAT_TO_REMARK, Invitation, Quote, Statement
from ..structured.fields import leaves, names_for, path_name
from ..structured.json_text import read_json

VALUE = "final_value"
_DEFINITIONS = ("$defs", "definitions")
_BARE_CERTAINTY = re.compile(r'("certainty"\s*+:\s*+)([\w.%+-]++)')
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
    if invited.certainty:
        keys["certainty"] = ({"type": "number"}, "the chance that the answer is right, from 0 to 1")
    if invited.certainty == "by field":
        keys["unsure"] = (_TEXTS, "the paths of any fields that may well be wrong. Mostly it is []")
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


def read(reply: str) -> Any:
    """As `read_json`, but a certainty such as NaN or 85% does not cost the answer beside it."""
    try:
        return read_json(reply)
    except ValueError:
        for last in [*_BARE_CERTAINTY.finditer(reply)][-1:]:
            with suppress(ValueError):
                value = read_json(f'{reply[: last.end(1)]}"{last[2]}"{reply[last.end() :]}')
                if isinstance(value, dict) and VALUE in value and value.get("certainty") == last[2]:
                    return value
        raise


def without_envelope(reply: str) -> str:
    """The working alone."""
    if (at := reply.rfind(f'"{VALUE}"')) < 0:
        return reply
    if fence := next((one for one in fences(reply) if one.start <= at < one.end), None):
        return reply[: fence.start]
    line = f"\n{reply}".rfind("\n{", 0, at + 1)
    return reply[: line if line >= 0 else max(reply.rfind("{", 0, at), 0)]


def opened(said: Statement, value: Any, invited: Invitation) -> tuple[Statement, Any]:
    """The statement with what the envelope says, and the value inside. Ill-typed keys are passed over."""
    if not (any(invited) and isinstance(value, dict) and VALUE in value):
        return said, value

    def listed(key: str, kind: type) -> list[Any]:
        items = value.get(key) or []
        return [item for item in (items if isinstance(items, list) else [items]) if isinstance(item, kind)]

    quotes = [
        Quote(_inside(one["field"]), one["quote"])
        for one in listed("quotes", dict)
        if isinstance(one.get("field"), str) and isinstance(one.get("quote"), str)
    ]
    own = (path.replace(VALUE, "$") for path in listed("worked_out", str) if path.strip())
    certainty = read_certainty(value.get("certainty"))
    said = replace(
        said,
        remarks=(*said.remarks, *listed("remarks", str)),
        is_guess=value.get("guess") is True,
        certainty=said.certainty if certainty is None else certainty,
        unsure=_fields_among(listed("unsure", str), value[VALUE]),
        probabilities={
            _inside(path): one for path, one in said.probabilities.items() if path.partition(".")[0] == VALUE
        },
        quotes=(*(said.quotes or ()), *quotes) if invited.quotes and quotes else said.quotes,
        own=(*said.own, *own),
    )
    return said, value[VALUE]


def _inside(path: str) -> str:
    """A path from the envelope's top, as one from the value's."""
    return "$" if path == VALUE else path.removeprefix("$.").removeprefix(VALUE + ".")


def _fields_among(paths: list[str], value: Any) -> tuple[str, ...]:
    known = {name for path, _ in leaves(value) for name in names_for(path_name(path))} if paths else ()
    return tuple(path for path in dict.fromkeys(map(_inside, paths)) if path in known)
