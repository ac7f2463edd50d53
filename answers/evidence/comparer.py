"""Tells whether two answers are the same: by code where that is certain, else by a model's stored word."""

from collections.abc import Iterable

from ...state.steps import Pair
from ..values.equality import SAME, UNSURE, Likeness

LONGEST_ASKED = 2000
"""Characters. Longer answers are not put to a model, so an unsure pair of them is different."""


class Comparer:
    def __init__(self, question: str = "", settled: Iterable[Pair] = ()) -> None:
        self.question = question
        self._settled = {(pair["about"], pair["first"], pair["second"]): pair["same"] for pair in settled}
        self._unsure: dict[tuple[str, str, str], None] = {}

    @property
    def unsure(self) -> list[Pair]:
        """The pairs that it met and nobody has settled. Until then, they count as different."""
        return [Pair(about=about, first=one, second=other, same=False) for about, one, other in self._unsure]

    def same(self, first: str, second: str, likeness: Likeness, about: str = "") -> bool:
        if likeness is not UNSURE:
            return likeness is SAME
        key = (about, min(first, second), max(first, second))
        if key not in self._settled and max(len(first), len(second)) <= LONGEST_ASKED:
            self._unsure[key] = None
        return self._settled.get(key, False)
