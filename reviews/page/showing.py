"""A row as the page is given it."""

from collections.abc import Iterator
from typing import Any

from ...answers.structured.fields import Path, key_of, path_name, same_data
from ...answers.structured.json_text import from_json
from ...answers.structured.schemas import Schema
from ...documents.viewing import PAGE_CHARACTERS, marked
from ...runs.tables.fields import value_at
from ..rows import ReviewRow
from .marks import marks_of
from .outline import ABSENT, outline

_AS_THEY_ARE = ("id", "revision", "answer", "model_answer", "reviewed", "status", "confidence", "rivals")


def shown_row(row: ReviewRow, schema: Schema | None) -> dict[str, Any]:
    marks = marks_of(row)
    quotes = {mark["quote"] for mark in marks}
    cells = {name: row["input"][name] for name in row["asked"] if row["input"].get(name)}
    others = [(name, text) for name, text in row["input"].items() if name not in cells and text]
    return {name: row[name] for name in _AS_THEY_ARE} | {
        "number": row["row"] + 1,
        "cells": [(name, _marked_cell(text, quotes)) for name, text in cells.items()],
        "others": [("Question", row["question"]), *others],
        "has_file": bool(row["file"] or row["image"]),
        "has_schema": schema is not None,
        "doubts": row["doubts"],
        "remarks": row["remarks"],
        "confidences": [(field["path"], field["confidence"]) for field in row["fields"]],
        "marks": marks,
        "outline": _of_data(row, schema) if schema else _of_text(row["answer"], row["rivals"]),
    }


def _marked_cell(text: str, quotes: set[str]) -> list[tuple[str, list[str]]]:
    """A long cell is shown whole, but only its start is searched."""
    return [*marked(text[:PAGE_CHARACTERS], quotes), (text[PAGE_CHARACTERS:], [])]


def _of_text(text: str | None, rivals: list[str]) -> dict[str, Any]:
    others = [_of_text(rival, []) for rival in rivals]
    return {"name": "", "was": text, "hint": "", "text": text or "", "options": [], "rivals": others}


def _of_data(row: ReviewRow, schema: Schema) -> dict[str, Any]:
    rivals = {field["path"]: field["rivals"] for field in row["fields"]}
    # Where attempts found different items, the doubt is about the list, which is no field of its own.
    doubted = {doubt["about"] for doubt in row["doubts"] if doubt["kind"] == "rival"} - rivals.keys()
    given = [from_json(rival) for rival in row["rivals"]] if doubted else []
    for path, own in _lists(row["data"], ()):
        if (name := path_name(path)) in doubted:
            others = (value_at(data, path) for data in given)
            rivals[name] = [*{key_of(one): one for one in others if not same_data(one, own)}.values()]
    return outline(ABSENT if row["answer"] is None else row["data"], (), schema, rivals)


def _lists(value: Any, path: Path) -> Iterator[tuple[Path, list[Any]]]:
    if isinstance(value, list):
        yield path, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _lists(inner, (*path, key))
