"""Looks up the figures and codes of an extracted value in the files, field by field."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from ...state.steps import Doubt, Source
from ..structured.fields import Path, leaves, path_name
from ..values.moments import read_moment
from ..values.numbers import plain
from .figures import Figure, Figures, figures_in
from .grounds import Grounds
from .wording import brief

if TYPE_CHECKING:
    from ..structured.schemas import Schema

SMALLEST_COPIED = 10
"""A smaller whole number is mostly a count, a rank, or a quantity that the file leaves unsaid."""
_ROW = re.compile(r"\[[\d*]*\]")


def unfounded_fields(
    value: Any, schema: "Schema", own: Sequence[str], grounds: Grounds, sources: Sequence[Source]
) -> Iterator[Doubt]:
    # A mark on one row's field holds for that field in every row.
    worked_out = {_ROW.sub("", path).strip('`"$.') for path in own}
    quotes = {source.get("about"): source["quote"] for source in sources}
    for path, leaf in leaves(value):
        name = path_name(path)
        if not worked_out.isdisjoint(
            _ROW.sub("", path_name(path[:end])).strip("$") for end in range(len(path) + 1)
        ):
            continue
        for figure in _taken_from_files(leaf, schema, path, grounds):
            if not grounds.figures.has(figure):
                yield grounds.doubt_about(figure, name, f"The field {brief(name)}")
                break
            # It stands somewhere in the files, but not where its author says.
            if any(map(str.isdigit, quote := quotes.get(name, ""))) and not Figures([quote]).has(figure):
                text = f"The field {brief(name)} has {figure.written}, but its quote says: {brief(quote)}"
                yield Doubt(kind="value", about=name, text=text)
                break


def _taken_from_files(leaf: Any, schema: "Schema", path: Path, grounds: Grounds) -> list[Figure]:
    """Labels, ratings and dates are the author's judgement, or have too many spellings to be looked up."""
    if not isinstance(leaf, int | float | str) or isinstance(leaf, bool):
        return []
    if isinstance(leaf, str) and not any(map(str.isdigit, leaf)):
        return []
    if schema.is_label(path) or schema.is_rating(path):
        return []
    if not isinstance(leaf, str):
        is_small = abs(leaf) < SMALLEST_COPIED and leaf == int(leaf)
        return (
            [] if is_small else [Figure(f"{Decimal(str(abs(leaf))).normalize():f}", 0, may_be_rounded=False)]
        )
    if read_moment(leaf) is not None:
        return []
    is_sentence = len(leaf.split()) > 4
    copied = (figure._replace(may_be_rounded=False) for figure in figures_in(plain(leaf)))
    return list(grounds.unfounded_in(leaf) if is_sentence else copied)
