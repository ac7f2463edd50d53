"""Votes among JSON values, field by field."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ...state.long_numbers import LongNumber
from ..values.parsing import is_prose

if TYPE_CHECKING:
    from .sameness import Sameness

Path = tuple[str | int, ...]
Row = dict[str, Any]

MOST_RIVALS = 20
OPINIONS_OF_AN_OPEN_FIELD = 4
"""A field with this many values, no two alike, is free text, and more attempts won't settle it."""


class Ballot(NamedTuple):
    value: Any
    weight: float
    voter: int
    doubted: frozenset[str] = frozenset()
    """The fields whose values the files don't bear out. On those, its weight is halved."""


@dataclass
class FieldVote:
    """The outcome for all fields. Of values with equal support, the earlier voter's wins."""

    sameness: "Sameness"
    lead: float
    """The smallest lead among the fields that votes can settle."""
    value: Any = None
    disputed: dict[str, list[Any]] = field(default_factory=dict)
    """The values that were given for each field, the best supported first."""
    outvoted: list[int] = field(default_factory=list)
    """Each voter appears here once for every field that they lost."""


def vote_by_field(ballots: Sequence[Ballot], sameness: "Sameness") -> FieldVote:
    """A key that the schema doesn't declare is kept only if the first ballot has it."""
    vote = FieldVote(sameness, lead=_weight(ballots))
    vote.value = _elect(vote, ballots, ())
    return vote


def same_data(first: Any, second: Any) -> bool:
    """Equal, apart from the order of keys, spacing, the spelling of numbers, and null for a missing key."""
    if isinstance(first, dict) and isinstance(second, dict):
        return all(same_data(first.get(key), second.get(key)) for key in first.keys() | second.keys())
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same_data, first, second))
    if isinstance(first, str) and isinstance(second, str):
        return first.split() == second.split()
    return first == second and isinstance(first, bool) == isinstance(second, bool)


def key_of(value: Any) -> Hashable:
    """Equal for values that JSON Schema takes as equal, so that a set can hold them."""
    if isinstance(value, dict):
        return frozenset((name, key_of(item)) for name, item in value.items())
    if isinstance(value, list):
        return ("list", *map(key_of, value))
    return ("truth", value) if isinstance(value, bool) else value


def by_key(items: Iterable[Any]) -> dict[Hashable, Any]:
    return {key_of(item): item for item in items}


def path_name(path: Iterable[str | int]) -> str:
    """Such as `items[2].price`. The whole value is `$`."""
    name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    return name.removeprefix(".") or "$"


def enclosing(name: str) -> list[str]:
    """A field's path, and then those of all that hold it."""
    return [name, *(name[:at] for at in reversed(range(1, len(name))) if name[at] in ".[")]


def names_for(name: str) -> set[str]:
    """The paths by which a model may speak of a field, such as `items[].price` for `items[2].price`."""
    return {*enclosing(name), *enclosing(re.sub(r"\[\d+\]", "[]", name))}


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def with_texts(value: Any, is_wanted: Callable[[Path], bool], path: Path = ()) -> Any:
    """The value with a text in place of each long number, in the fields where that is wanted."""
    if isinstance(value, dict):
        return {key: with_texts(item, is_wanted, (*path, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, is_wanted, (*path, place)) for place, item in enumerate(value)]
    return value.written if isinstance(value, LongNumber) and is_wanted(path) else value


def depth_of(value: Any, most: int) -> int:
    """How deeply lists and objects are nested, counted no further than `most`."""
    depth, level = 0, [value]
    while depth < most and (
        level := list({id(one): one for one in level if isinstance(one, dict | list)}.values())
    ):
        level = [item for one in level for item in (one.values() if isinstance(one, dict) else one)]
        depth += 1
    return depth


def _elect(vote: FieldVote, ballots: Sequence[Ballot], path: Path) -> Any:
    name = path_name(path)
    ballots = [one._replace(weight=one.weight / 2) if name in one.doubted else one for one in ballots]
    if all(isinstance(one.value, list) and not _is_rows(one.value) for one in ballots) and (
        vote.sameness.schema.is_set(path)
    ):
        return _elect_members(vote, ballots, path)
    winners, *losers = sorted(_grouped(vote, ballots, path), key=_weight, reverse=True)
    if losers:
        vote.disputed[name] = [group[0].value for group in (winners, *losers)]
        vote.outvoted += [ballot.voter for group in losers for ballot in group]
        if not _is_open(ballots, 1 + len(losers)):
            vote.lead = min(vote.lead, _weight(winners) - _weight(losers[0]))
    first = winners[0].value
    if isinstance(first, dict):
        return _elect_keys(vote, winners, path)
    if _is_rows(first):
        rows = ([one._replace(value=one.value[place]) for one in winners] for place in range(len(first)))
        return [_elect(vote, row, (*path, place)) for place, row in enumerate(rows)]
    return first


def _elect_members(vote: FieldVote, ballots: Sequence[Ballot], path: Path) -> list[Any]:
    """Each member of a set is voted in or out by itself."""
    elected, seen = [], {}
    sets = {one.voter: by_key(one.value) for one in ballots}
    for member in (item for ballot in ballots for item in ballot.value):
        if vote.sameness.holds(seen, member, path):
            continue
        seen[key_of(member)] = member
        has_it = {voter: vote.sameness.holds(own, member, path) for voter, own in sets.items()}
        pro = [one for one in ballots if has_it[one.voter]]
        against = [one for one in ballots if not has_it[one.voter]]
        is_in = (_weight(pro), has_it[ballots[0].voter]) > (_weight(against), False)
        elected += [member] * is_in
        if against:
            vote.disputed.setdefault(path_name(path), []).append(member)
            vote.outvoted += [one.voter for one in (against if is_in else pro)]
            vote.lead = min(vote.lead, abs(_weight(pro) - _weight(against)))
    return elected


def _elect_keys(vote: FieldVote, ballots: Sequence[Ballot], path: Path) -> dict[str, Any]:
    elected = {}
    for key in dict.fromkeys(key for ballot in ballots for key in ballot.value):
        cast = [one._replace(value=one.value.get(key)) for one in ballots]
        has_null = any(key in one.value and one.value[key] is None for one in ballots)
        if key in vote.sameness.schema.names or all(key in one.value for one in ballots):
            if (value := _elect(vote, cast, (*path, key))) is not None or has_null:
                elected[key] = value
            continue
        # Attempts name a free key as they like, so a majority against each name would lose its value.
        if key in ballots[0].value:
            elected[key] = ballots[0].value[key]
        if any(one.value is not None for one in cast):
            vote.disputed[path_name((*path, key))] = [one.value for one in cast]
    return elected


def _comparable(vote: FieldVote, first: Any, second: Any, path: Path) -> bool:
    """Objects are voted on by key, and lists of them by row if their rows line up. All else is one value."""
    if _is_rows(first) and _is_rows(second) and len(first) == len(second) and _line_up(first, second):
        return True
    return (isinstance(first, dict) and isinstance(second, dict)) or vote.sameness.same(first, second, path)


def _line_up(ours: list[Row], theirs: list[Row]) -> bool:
    """Whether none of our rows is more like another of theirs than the one in its place."""
    holding: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in theirs:
        for key, value in row.items():
            holding[key, repr(value)].append(row)
    for row, beside in zip(ours, theirs, strict=True):
        differing = _differing(row, beside)
        # A likelier row has one of the values that this one lacks. A value that many have tells little.
        rivals = (other for key in differing for other in holding[key, repr(row[key])][:MOST_RIVALS])
        if any(len(_differing(row, other)) < len(differing) for other in rivals):
            return False
    return True


def _differing(row: Row, other: Row) -> list[str]:
    return [key for key, value in row.items() if not same_data(value, other.get(key))]


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _is_open(ballots: Sequence[Ballot], opinions: int) -> bool:
    is_wording = all(isinstance(one.value, str) and is_prose(one.value) for one in ballots)
    return is_wording or opinions == len(ballots) >= OPINIONS_OF_AN_OPEN_FIELD


def _grouped(vote: FieldVote, ballots: Sequence[Ballot], path: Path) -> list[list[Ballot]]:
    groups: list[list[Ballot]] = []
    for ballot in ballots:
        fitting = (one for one in groups if _comparable(vote, one[0].value, ballot.value, path))
        if (group := next(fitting, None)) is None:
            groups.append(group := [])
        group.append(ballot)
    return groups


def _weight(ballots: Iterable[Ballot]) -> float:
    return sum(ballot.weight for ballot in ballots)
