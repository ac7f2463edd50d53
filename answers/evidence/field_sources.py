"""Finds the quote for each extracted field that came with none, such as those of line items."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING, Any

from ...state.attachment import Attachment
from ...state.steps import Source
from ..structured.fields import Path, leaves, path_name
from .field_lookup import LARGEST_COUNT, is_worked_out, keys_in
from .line_index import LineIndex, LineRange

if TYPE_CHECKING:
    from ..structured.schemas import Schema

MOST_PLACES = 100
"""Of each of a row's values, that are tried as the row's line."""
SHORTEST_TEXT = 3
"""Characters. A shorter text, like a small count, may stand anywhere by chance."""

Value = str | Decimal
Row = dict[Path, Value]


def with_found_sources(
    value: Any,
    schema: "Schema",
    own: Sequence[str],
    files: Mapping[str, Attachment],
    quoted: Sequence[Source],
) -> list[Source]:
    """A value gets a quote only where its place is plain: it stands in one place, or in its row's line."""
    worked_out, has_quote = set(map(keys_in, own)), {source.get("about") for source in quoted}
    rows: defaultdict[Path, Row] = defaultdict(dict)
    for path, leaf in leaves(value):
        if _may_be_copied(leaf, schema, path) and not is_worked_out(path_name(path), worked_out):
            rows[_row_of(path)][path] = leaf if isinstance(leaf, str) else Decimal(str(leaf))
    wanted = {
        path: one for row in rows.values() for path, one in row.items() if path_name(path) not in has_quote
    }
    if not wanted:
        return list(quoted)
    index = LineIndex(files)
    lines = dict(_lines_of({place: row for place, row in rows.items() if place}, index))
    taken, sources = set(lines.values()), list(quoted)
    for path, one in wanted.items():
        if span := _span_of(one, lines.get(_row_of(path)), taken, index):
            sources.append({**index.source(span), "about": path_name(path)})
    return sources


def _may_be_copied(leaf: Any, schema: "Schema", path: Path) -> bool:
    """A label or a rating is its author's judgement, even where the file has the word."""
    return not (leaf is None or isinstance(leaf, bool) or schema.is_label(path) or schema.is_rating(path))


def _row_of(path: Path) -> Path:
    """The innermost item of a list that holds the field. Empty if there is none."""
    return path[: max((at + 1 for at, key in enumerate(path) if isinstance(key, int)), default=0)]


def _lines_of(rows: Mapping[Path, Row], index: LineIndex) -> Iterator[tuple[Path, int]]:
    """The line with most of each row's values. Rows that are alike get their lines in order."""
    alike: defaultdict[tuple[int, ...], list[Path]] = defaultdict(list)
    for place, row in rows.items():
        found = sorted(filter(None, map(index.find, set(row.values()))), key=len)
        tried = {line for lines in found[:3] for line in islice(lines, MOST_PLACES)}
        counts = {line: sum(line in lines for lines in found) for line in sorted(tried)}
        # Two values may meet by chance, in another row's line.
        if (most := max(counts.values(), default=0)) > max(len(found) / 2, 1):
            alike[tuple(line for line, count in counts.items() if count == most)].append(place)
    for lines, places in alike.items():
        if len(lines) == len(places):
            yield from zip(places, lines, strict=True)


def _span_of(value: Value, line: int | None, taken: Container[int], index: LineIndex) -> LineRange | None:
    """`line` is that of the value's own row. What stands on a `taken` line is another row's."""
    spans = index.find(value)
    if line is not None and line in spans:
        return spans[line]
    is_slight = (
        len(value) < SHORTEST_TEXT
        if isinstance(value, str)
        else value == int(value) and abs(value) <= LARGEST_COUNT
    )
    if is_slight or len(spans) != 1:
        return None
    (span,) = spans.values()
    return None if span.first in taken else span
