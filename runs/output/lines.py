"""The output's lines for one row of the input: one, or with `--rows-from` one for each item."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from ...answers.structured.fields import Path, path_name
from ...state.result import total_tokens
from ...state.steps import Doubt
from ..columns import AddedColumns
from ..tables.fields import EACH, Field, value_at
from .findings import Findings
from .rows import StoredRow

Item = tuple[int, ...]
"""A line's place in each list that `--rows-from` opens. It stops short at a list that is empty."""


class Line(NamedTuple):
    row: StoredRow
    values: dict[str, Any]
    """By added column."""
    findings: Findings
    item: Item
    lines: int
    """How many the row has."""


def lines_of(
    row: StoredRow, found: Findings, error: str | None, added: AddedColumns, as_json: bool
) -> Iterator[Line]:
    sample, usage = found.sample, found.sample.get("usage")
    waiting = "skipped" if row.is_skipped else "pending" if error is None else "failed"
    shared = {
        "status": sample.get("status", waiting),
        "confidence": found.confidence,
        "remarks": (found.remarks if as_json else " ".join(found.remarks)) if usage else None,
        "reviewed": found.is_reviewed,
    }
    if waiting == "failed":
        shared["error"] = error
    # Only in a row's first line, so that a column's sum is right and a long list isn't written for each item.
    once = {"answer": found.answer, "model_answer": found.model_answer}
    if usage:
        cost = usage["cost"] and round(usage["cost"], 10)
        once |= {"calls": usage["calls"], "tokens": total_tokens(usage), "cost": cost}
    items = list(_items_of(found.data, added.opened))
    for item in items:
        own = shared | once | (_doubts(found, added.opened, item, as_json) if usage else {})
        if added.opened and item:
            own["item"] = path_name(_enclosing(added.opened, item))
        values = _fields(found, added, item)
        values |= {
            column: own.get(name) for name, column in added.own.items() if name != "error" or name in own
        }
        yield Line(
            row, {name: values[name] for name in added.names() if name in values}, found, item, len(items)
        )
        once = {}


def _items_of(data: Any, opened: Field, item: Item = ()) -> Iterator[Item]:
    if len(item) < opened.count(EACH):
        listed = value_at(data, _list_at(opened, item))
        if isinstance(listed, list) and listed:
            for place in range(len(listed)):
                yield from _items_of(data, opened, (*item, place))
            return
    yield item


def path_of(field: Field, item: Item) -> Path | None:
    """Where a column's value is on this line. None if the line has no such item."""
    if EACH not in field:
        return field
    places = iter(item)
    return (
        None
        if field.count(EACH) > len(item)
        else tuple(next(places) if key == EACH else key for key in field)
    )


def _list_at(opened: Field, item: Item) -> Path:
    """The next list to open within this item."""
    end = [place for place, key in enumerate(opened) if key == EACH][len(item)]
    return path_of(opened[:end], item) or ()


def _enclosing(opened: Field, item: Item) -> Path:
    return (*_list_at(opened, item[:-1]), item[-1])


def _fields(found: Findings, added: AddedColumns, item: Item) -> dict[str, Any]:
    values = {}
    for field, column in added.fields.items():
        path = path_of(field, item)
        values[column] = None if path is None else value_at(found.data, path)
    for field, (quote, page) in added.sources.items():
        path = path_of(field, item)
        finding = None if path is None else found.field(path)
        values[quote] = finding and finding["quote"]
        values[page] = finding and (finding["page"] or finding["place"])
    return values


def doubts_on(found: Findings, opened: Field, item: Item) -> list[Doubt]:
    """Without those about the items on other lines."""
    return [doubt for doubt in found.doubts if _is_on_line(doubt["about"], opened, item)]


def _is_on_line(about: str, opened: Field, item: Item) -> bool:
    return all(
        not about.startswith(start) or about.startswith(own) for start, own in _beginnings(opened, item)
    )


@lru_cache(maxsize=1000)
def _beginnings(opened: Field, item: Item) -> list[tuple[str, str]]:
    """For each opened list, how the paths of all its items begin, and how those of this line's item do."""
    names = (path_name(_enclosing(opened, item[: depth + 1])) for depth in range(len(item)))
    return [(name[: name.rindex("[") + 1], name) for name in names]


def _doubts(found: Findings, opened: Field, item: Item, as_json: bool) -> dict[str, Any]:
    doubts = doubts_on(found, opened, item)
    disputed = [name for name in found.disputed_fields if _is_on_line(name, opened, item)]
    if as_json:
        return {"doubts": doubts, "disputed_fields": disputed}
    return {"doubts": " ".join(found.in_words(doubts)), "disputed_fields": ", ".join(disputed)}
