"""Whether two attempts gave the same value for a field, by what the schema says of that field."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..values.equality import DIFFERENT, LONGEST_UNORDERED, SAME, UNSURE, Likeness, compare
from ..values.numbers import number_alone
from .fields import Path, by_key, key_of, path_name, same_data
from .json_text import as_json

if TYPE_CHECKING:
    from .schemas import Schema


@dataclass(frozen=True)
class Sameness:
    schema: "Schema"
    settle: Callable[[str, str, Likeness, str], bool]
    """Is given two values' texts, what code makes of them, and their field."""
    question: str

    def same(self, first: Any, second: Any, path: Path) -> bool:
        if same_data(first, second):
            return True
        if isinstance(first, dict) and isinstance(second, dict):
            return all(self.same(first.get(key), second.get(key), (*path, key)) for key in first | second)
        if isinstance(first, list) and isinstance(second, list):
            return len(first) == len(second) and self._same_lists(first, second, path)
        return self._settled(first, second, self._likeness(first, second, path), path)

    def _same_lists(self, first: list[Any], second: list[Any], path: Path) -> bool:
        if self.schema.is_set(path):
            pairs = ((first, by_key(second)), (second, by_key(first)))
            return all(self.holds(theirs, item, path) for ours, theirs in pairs for item in ours)
        if sorted(map(as_json, first)) == sorted(map(as_json, second)):
            # Only the request tells whether the order matters.
            return self._settled(
                first, second, UNSURE if len(first) <= LONGEST_UNORDERED else DIFFERENT, path
            )
        return all(self.same(one, second[place], (*path, place)) for place, one in enumerate(first))

    def holds(self, members: Mapping[Hashable, Any], item: Any, path: Path) -> bool:
        if key_of(item) in members:
            return True
        others = members.values() if len(members) <= LONGEST_UNORDERED else ()
        return any(self.same(item, other, (*path, 0)) for other in others)

    def _settled(self, first: Any, second: Any, likeness: Likeness, path: Path) -> bool:
        return self.settle(as_json(first), as_json(second), likeness, path_name(path))

    def _likeness(self, first: Any, second: Any, path: Path) -> Likeness:
        if first in (None, "") or second in (None, ""):
            return SAME if first in (None, "") and second in (None, "") else DIFFERENT
        if not all(isinstance(one, str | int | float) for one in (first, second)) or self.schema.is_label(
            path
        ):
            return DIFFERENT
        numbers = [number_alone(str(one)) for one in (first, second)]
        if None not in numbers:
            if numbers[0] != numbers[1]:
                return DIFFERENT
            # As text, 1.10 and 1.1 may be two versions, and 007 and 7 two codes.
            return SAME if self.schema.takes_numbers(path) else UNSURE
        return compare(str(first), str(second), self.question)
