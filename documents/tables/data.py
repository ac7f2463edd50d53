"""Describes a large file that is made for programs, as JSON and logs are."""

import json
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from .arrow import texts
from .cells import Cells
from .columns import Profile, profile
from .description import COLUMN_CHARACTERS, NAME_CHARACTERS, column_lines
from .layout import BYTE_ORDER_MARK
from .wording import counted, listed, quoted

MAX_KEYS = 300
MAX_DEPTH = 3
LINE_CHARACTERS = 240

_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", list: "array", dict: "object"}


def describe_data(text: str) -> str:
    body = text.removeprefix(BYTE_ORDER_MARK)
    count = (body.count("\n") or body.count("\r")) + (not body.endswith(("\n", "\r")))
    mark = " UTF-8 with a BOM (utf-8-sig)." if len(body) < len(text) else ""
    lines = [f"{counted(len(body), 'character')} in {counted(count, 'line')}.{mark}"]
    if body[:1000].lstrip().startswith(("{", "[")):
        lines += _json(body)
    first = body[: 3 * LINE_CHARACTERS].splitlines(keepends=True)[:8]
    last = body[-2 * LINE_CHARACTERS :].splitlines(keepends=True)[-5:]
    lines.append(f"It begins: {quoted(''.join(first), 3 * LINE_CHARACTERS)}")
    lines.append(f"It ends: {''.join(last)!r}")
    return "\n".join(lines)


def _json(text: str) -> list[str]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        return _json_lines(text) or ([f"Not valid JSON: {error}."] if _is_meant_as_json(text) else [])
    lines = []
    if isinstance(value, dict):
        keys = [f"{quoted(key)} ({_type(item)})" for key, item in list(value.items())[:20]]
        lines.append(f"A JSON object with the keys {listed(keys, len(value))}.")
    path, items = _longest_array(value, "", MAX_DEPTH)
    if len(items) > 1:
        lines.append(f"A JSON array of {counted(len(items), 'item')}{f' at {path}' if path else ''}.")
        lines += _records(items)
    return lines


def _is_meant_as_json(text: str) -> bool:
    """The lines of a log may begin with a time in brackets."""
    return text.lstrip("[ \t\r\n").startswith(("{", '"'))


def _json_lines(text: str) -> list[str]:
    items, faults = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                items.append(json.loads(line))
            except (ValueError, RecursionError):
                faults.append(f"line {number:,} {quoted(line)}")
                if len(faults) > 10 + len(items):
                    return []
    if len(faults) >= len(items):
        return []
    invalid = [f"Not valid JSON: {listed(faults[:3], len(faults))}"] if faults else []
    return [f"JSON Lines with {counted(len(items), 'item')}.", *invalid, *_records(items)]


def _longest_array(value: Any, path: str, depth: int) -> tuple[str, list[Any]]:
    if isinstance(value, list):
        return path, value
    inner = list(value.items())[:MAX_KEYS] if isinstance(value, dict) and depth else []
    found = [_longest_array(item, f"{path}[{quoted(key)}]", depth - 1) for key, item in inner]
    return max(found, key=lambda pair: len(pair[1]), default=("", []))


def _records(items: list[Any]) -> list[str]:
    fields: dict[tuple[str, ...], list[Any]] = defaultdict(list)

    def gather(value: Any, path: tuple[str, ...]) -> None:
        if type(value) is dict and value and len(path) < MAX_DEPTH:
            for key, item in value.items():
                gather(item, (*path, key))
        else:
            fields[path].append(value)

    for item in items:
        gather(item, ())
    paths = list(fields)[:MAX_KEYS]
    names = [
        "".join(f"[{quoted(key, NAME_CHARACTERS)}]" for key in path) or "the item itself" for path in paths
    ]
    lines = column_lines(names, [_field(fields[path], len(items)) for path in paths], COLUMN_CHARACTERS)
    more = [f"{counted(len(fields) - len(paths), 'more field')}."] if len(fields) > len(paths) else []
    return ["Fields, from every item (counts in brackets):", *lines, *more]


def _field(values: list[Any], items: int) -> Profile:
    types = Counter(map(_type, values))
    notes = [f"absent from {items - len(values):,}"] if len(values) < items else []
    if len(types) > 1:
        notes.append(f"JSON types {', '.join(f'{name} ({count:,})' for name, count in types.most_common())}")
    cells = [str(value) for value in values if type(value) in (str, int, float, bool)]
    if 2 * len(cells) < len(values) - types["null"] or not cells:
        kind = next((name for name, _ in types.most_common() if name != "null"), "null")
        return Profile(kind, kind, notes)
    column = profile(Cells.of(texts(cells)).value_counts(np.array([], int)))
    kinds = [name for name in types if name != "null"]
    is_evident = kinds == ["string" if column.kind == "text" else "number"] or len(kinds) > 1
    summary = column.summary if is_evident else f"{column.summary}, as JSON {kinds[0]}s"
    return Profile(column.kind, summary, notes + column.notes)


def _type(value: Any) -> str:
    return _TYPES.get(type(value), "null")
