"""Which fields of one JSON value another attempt's has too."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .fields import MOST_RIVALS, Path, key_of, leaves
from .sameness import Sameness


def agreement(ours: Any, theirs: Any, sameness: Sameness, path: Path = ()) -> Iterator[tuple[Path, bool]]:
    """For each of our leaves and empty lists, and for each list or key in which they have more than we."""
    if isinstance(ours, dict) and (ours or isinstance(theirs, dict)):
        other = theirs if isinstance(theirs, dict) else {}
        for key in ours | other:
            if key in ours:
                yield from agreement(ours[key], other.get(key), sameness, (*path, key))
            elif other[key] is not None:
                yield (*path, key), False
    elif isinstance(ours, list) and ours:
        other = theirs if isinstance(theirs, list) else []
        is_same = ours is theirs or sameness.same(ours, other, path)
        for place, (item, beside) in enumerate(
            zip(ours, ours if is_same else _paired(ours, other), strict=True)
        ):
            yield from agreement(item, beside, sameness, (*path, place))
        if not is_same and (len(ours) != len(other) or set(map(key_of, ours)) == set(map(key_of, other))):
            yield path, False
    else:
        yield path, ours is theirs or sameness.same(ours, theirs, path)


def _paired(ours: list[Any], theirs: list[Any]) -> list[Any]:
    """For each of our items, the likest of theirs. So a row that one attempt skipped shifts no other."""
    holding: defaultdict[tuple[Path, Any], list[int]] = defaultdict(list)
    facts = [set(leaves(item)) for item in theirs]
    for place, own in enumerate(facts):
        for fact in own:
            holding[fact].append(place)
    pairs = []
    for place, item in enumerate(ours):
        own = set(leaves(item))
        # A value that many rows have tells little.
        near = {other for fact in own for other in holding[fact][:MOST_RIVALS]} | (
            {place} if place < len(theirs) else set()
        )
        pairs += [(-len(own & facts[other]), abs(place - other), place, other) for other in near]
    paired: dict[int, Any] = {}
    taken: set[int] = set()
    for _, _, place, other in sorted(pairs):
        if place not in paired and other not in taken:
            paired[place] = theirs[other]
            taken.add(other)
    return [paired.get(place) for place in range(len(ours))]
