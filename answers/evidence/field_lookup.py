"""Looks up the figures and codes of an extracted value in the files, field by field."""

import re
from collections.abc import Container, Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from ...state.steps import Doubt, Source
from ..structured.fields import Path, leaves, path_name
from ..values.moments import read_moment
from ..values.numbers import plain_digits
from .figure_index import FigureIndex
from .figures import Figure, figures_in
from .grounds import Grounds
from .wording import brief

if TYPE_CHECKING:
    from ..structured.schemas import Schema

LARGEST_COUNT = 12
"""A whole number up to this is mostly a count, a rank or a month, which the file may leave unsaid."""
WORDS_OF_A_SENTENCE = 5

_ISO_DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])(?:-\d\d(?:T.*)?)?")


def unfounded_fields(
    value: Any, schema: "Schema", own: Sequence[str], grounds: Grounds, sources: Sequence[Source]
) -> Iterator[Doubt]:
    worked_out = set(map(keys_in, own))
    quotes = {source.get("about"): source["quote"] for source in sources}
    for path, leaf in leaves(value):
        name = path_name(path)
        if is_worked_out(name, worked_out):
            continue
        for figure in _taken_from_files(leaf, schema, path, grounds):
            if not grounds.figures.has(figure):
                yield grounds.doubt_about(figure, name, f"The field {brief(name)}")
                break
            # It stands somewhere in the files, but not where its author says.
            if any(map(str.isdigit, quote := quotes.get(name, ""))) and not FigureIndex([quote]).has(figure):
                text = f"The field {brief(name)} has {figure.written}, but its quote says: {brief(quote)}"
                yield Doubt(kind="value", about=name, text=text)
                break


def is_worked_out(name: str, worked_out: Container[tuple[str, ...]]) -> bool:
    keys = keys_in(name)
    return any(keys[:length] in worked_out for length in range(len(keys) + 1))


def keys_in(path: str) -> tuple[str, ...]:
    """However it is spelt. Rows' numbers are left out, so a mark on one row's field holds for all of them."""
    return tuple(key for key in re.split(r"[./\[\]*$`\"]", path) if key and not key.isdecimal())


def _taken_from_files(leaf: Any, schema: "Schema", path: Path, grounds: Grounds) -> list[Figure]:
    """Labels, ratings, shares and dates are the author's judgement, or have too many spellings."""
    is_number = isinstance(leaf, int | float) and not isinstance(leaf, bool)
    if not (is_number or (isinstance(leaf, str) and any(map(str.isdigit, leaf)))):
        return []
    if schema.is_label(path) or schema.is_rating(path):
        return []
    if not isinstance(leaf, str):
        size = Decimal(str(leaf)).copy_abs()
        is_own = size < 1 or (size <= LARGEST_COUNT and size == int(size))
        return [] if is_own else [Figure(f"{size.normalize():f}", may_be_rounded=False)]
    if _ISO_DATE.fullmatch(leaf) or read_moment(leaf) is not None:
        return []
    if len(leaf.split()) >= WORDS_OF_A_SENTENCE:
        return list(grounds.unfounded_in(leaf))
    if not any(map(str.isalpha, leaf)) and grounds.figures.has_dialled(leaf):
        return []
    return [figure._replace(may_be_rounded=False) for figure in figures_in(plain_digits(leaf))]
