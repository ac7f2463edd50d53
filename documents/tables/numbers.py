"""What a column's numbers come to, however they are spelled."""

import string

import numpy as np

from .arrow import Texts, as_mask, matches, pa, pc
from .cells import ValueCounts
from .notations import (
    COMMA_GROUPS,
    CURRENCIES,
    DECIMAL_COMMA,
    GROUP_MARKS,
    MINUS,
    PLAIN,
    SPACES,
    ZEROS,
    Notation,
)
from .screening import holding
from .wording import quoted

EXACT_WHOLE_NUMBERS = 2**53
_AROUND = f"{string.ascii_letters}{CURRENCIES}{SPACES}{MINUS}()%°+-"
_ENDS_IN_DECIMAL_COMMA = r".*(?:,\d\d?|,\d{4,}|\.\d{3},\d+)|0,\d+|\d+(?:\.\d{3}){2,}"


def read_at_once(cells: ValueCounts) -> tuple[ValueCounts, np.ndarray, ValueCounts] | None:
    """A long column's plain cells, their numbers, and its other cells. None if only a pattern can tell."""
    if cells.counts is not None:
        return None
    is_other = holding(cells.values, _is_in_no_plain_number)
    plain = cells.only(~is_other)
    try:
        numbers = _floats(plain.values)
    except pa.ArrowInvalid:
        return None
    has_leading_zero = as_mask(pc.starts_with(plain.values, "0")) & (numbers >= 1)
    if has_leading_zero.any() or not np.isfinite(numbers).all():
        return None
    return plain, numbers, cells.only(is_other)


def _is_in_no_plain_number(data: np.ndarray) -> np.ndarray:
    is_other = (data < ord("0")) | (data > ord("9"))
    for mark in b".-+eE":
        is_other &= data != mark
    return is_other


def describe_numbers(parts: dict[Notation, ValueCounts], plain: np.ndarray | None) -> tuple[str, list[str]]:
    """The type and range, and what is odd. `plain` has the plain cells' numbers, if those are read."""
    has_decimal_commas = list(parts) != [PLAIN] and _has_decimal_commas(parts)
    numbers = np.concatenate(
        [
            plain
            if notation == PLAIN and plain is not None
            else _one_for_each_row(part, notation, has_decimal_commas)
            for notation, part in parts.items()
        ]
    )
    if (numbers[1:] < numbers[:-1]).any():
        numbers.sort()
    numbers = numbers[np.searchsorted(numbers, -np.inf, "right") : np.searchsorted(numbers, np.inf)]
    if not len(numbers) or max(-numbers[0], numbers[-1]) >= EXACT_WHOLE_NUMBERS:
        longest = max((value for part in parts.values() for value in part.sample(50)), key=len)
        return f"numbers such as {quoted(longest)}", ["some are too long for a float to hold exactly"]
    is_whole = all(np.array_equal(some, np.rint(some)) for some in (numbers[:100], numbers))
    summary = f"{'whole numbers' if is_whole else 'numbers'}, {_shown(numbers[0])} to {_shown(numbers[-1])}"
    if is_whole:
        distinct = 1 + np.count_nonzero(numbers[1:] != numbers[:-1])
        summary += ", all distinct" if distinct == len(numbers) else f", {distinct:,} distinct"
    else:
        summary += f", median {_shown(numbers[len(numbers) // 2])}"
    return summary, _ambiguities(parts, has_decimal_commas) + _extremes(numbers)


def _has_decimal_commas(parts: dict[Notation, ValueCounts]) -> bool:
    votes = 0.0
    for part in parts.values():
        sample = pc.utf8_trim(part.values[:1000], _AROUND)
        for pattern, side in ((_ENDS_IN_DECIMAL_COMMA, 1), (r".*(?:\.\d\d?|\.\d{4,}|,\d{3}[.,]\d+)", -1)):
            votes += side * part.total * matches(sample, pattern).mean()
    return votes > 0


def _one_for_each_row(part: ValueCounts, notation: Notation, has_decimal_commas: bool) -> np.ndarray:
    values = _parsed(part.values, notation, has_decimal_commas)
    if part.counts is None:
        return values
    order = np.argsort(values)
    return np.repeat(values[order], part.counts[order])


def _parsed(values: Texts, notation: Notation, has_decimal_commas: bool) -> np.ndarray:
    if notation == DECIMAL_COMMA:
        return _floats(pc.replace_substring(values, ",", "."))
    if notation in (PLAIN, ZEROS):
        return _floats(values)
    digits = pc.utf8_trim(values, _AROUND)
    # Digits, commas and points lie together in ASCII, and any other byte is part of a group mark.
    if holding(digits, lambda data: (data < ord(",")) | (data > ord("9"))).any():
        digits = pc.replace_substring_regex(digits, f"[{GROUP_MARKS}]", "")
    is_european = matches(digits, _ENDS_IN_DECIMAL_COMMA + (r"|\d+[.,]\d{3}" if has_decimal_commas else ""))
    numbers = pc.replace_substring(digits, ",", "")
    if is_european.any():
        is_european &= ~matches(digits, r".*,.*,.*")
        european = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
        numbers = pc.if_else(is_european, european, numbers)
    is_negative = as_mask(pc.match_substring_regex(values, f"[-({MINUS}]"))
    return np.where(is_negative, -1, 1) * _floats(numbers)


def _floats(values: Texts) -> np.ndarray:
    return values.cast(pa.float64()).to_numpy()


def _ambiguities(parts: dict[Notation, ValueCounts], has_decimal_commas: bool) -> list[str]:
    notes = []
    if has_decimal_commas and PLAIN in parts:
        unclear, _ = parts[PLAIN].split(r"-?[1-9]\d{0,2}\.\d{3}")
        if unclear.total:
            notes.append(f"beside decimal commas, a point may mark thousands: {unclear.shown(2)}")
    if COMMA_GROUPS in parts and (has_decimal_commas or len(parts) == 1):
        unclear, clear = parts[COMMA_GROUPS].split(r"-?\d+,\d{3}")
        if unclear.total and (has_decimal_commas or not clear.total):
            notes.append(f"the comma may be a decimal mark in {unclear.shown(2)}")
    return notes


def _extremes(numbers: np.ndarray) -> list[str]:
    """Notes on what stands out in sorted numbers: a stand-in such as -999, a slipped unit, or a total."""
    size, notes = len(numbers), []
    if size < 20:
        return []
    rest = float(numbers[:-1].sum())
    if numbers[-1] > 2 * numbers[-2] > 0 and abs(numbers[-1] - rest) <= 0.001 * rest and numbers[-4] > 0:
        return [f"{_shown(numbers[-1])} is about the sum of all the others: a totals row would double a sum"]
    low, high = numbers[size // 20], numbers[-1 - size // 20]
    if 0 < (negatives := int(np.searchsorted(numbers, 0))) <= size // 20:
        notes.append(f"{negatives:,} negative")
    if high > low:
        reach = 10 * (high - low)
        for word, outside in (
            ("below", numbers[: np.searchsorted(numbers, low - reach)]),
            ("above", numbers[np.searchsorted(numbers, high + reach, "right") :][::-1]),
        ):
            if len(outside):
                times = np.count_nonzero(outside == outside[0])
                notes.append(
                    f"{len(outside):,} far {word} the rest, such as {_shown(outside[0])} ({times:,})"
                )
    return notes


def _shown(number: float) -> str:
    return f"{number + 0.0:.0f}" if number == round(number) else f"{number:.15g}"
