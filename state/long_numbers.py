"""Reads and writes JSON with no loss: of the digits that a float would round, or of a repeated key."""

import json
from decimal import Decimal
from functools import partial
from math import isfinite
from typing import Any


class LongNumber(float):
    """A float for whoever computes with it. It prints as it was written."""

    def __init__(self, written: str) -> None:
        self.written = written

    def __repr__(self) -> str:
        return self.written

    def __eq__(self, other: object) -> bool:
        if isinstance(other, LongNumber):
            return Decimal(self.written) == Decimal(other.written)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return super().__hash__()


def read_number(written: str) -> float:
    number = float(written)
    is_rounded = number and isfinite(number) and Decimal(repr(number)) != Decimal(written)
    return LongNumber(written) if is_rounded else number


def without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook`. The library would keep the last value in silence."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("An object has the same key twice.")
    return found


def exact_json(value: Any, *, allow_nan: bool = True) -> str:
    """The library would write a long number as the float that it rounds to."""
    if type(value) is int or (type(value) is float and isfinite(value)):
        return repr(value)  # As the library writes it, but without making an encoder for each cell.
    if not _holds_one(value):
        return json.dumps(value, ensure_ascii=False, allow_nan=allow_nan)
    write = partial(exact_json, allow_nan=allow_nan)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{write(key)}: {write(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(write, value))}]" if isinstance(value, list) else repr(value)


def _holds_one(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_one, value.values() if isinstance(value, dict) else value))
    return isinstance(value, LongNumber)
