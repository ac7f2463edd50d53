"""Expected usage, in fractions, with the costs of reading and writing kept apart."""

from collections.abc import Callable
from operator import add
from typing import NamedTuple

from ...state.result import Usage, usage_of


class Bill(NamedTuple):
    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    input_cost: float = 0
    output_cost: float = 0

    def plus(self, other: "Bill", times: float = 1) -> "Bill":
        return Bill(*map(add, self, (times * amount for amount in other)))

    def scaled(self, calls: float, read: float, written: float, prices: float = 1) -> "Bill":
        factors = (calls, read, written, read * prices, written * prices)
        return Bill(*(amount * factor for amount, factor in zip(self, factors, strict=True)))

    @property
    def cost(self) -> float:
        return self.input_cost + self.output_cost


def scaled_to_paid(bill: Bill, expected: Bill, paid: Usage) -> Bill:
    """Scales a bill by how far the answered rows' real one was from what they were `expected` to cost."""
    if not (expected.calls and paid["calls"]):
        return bill
    calls, read, written = (real / guess for real, guess in zip(_real(paid), expected[:3], strict=True))
    listed = expected.scaled(calls, read, written).cost
    # What is left of the difference in cost is a cache's discount.
    return bill.scaled(calls, read, written, paid["cost"] / listed if paid["cost"] and listed else 1)


def _real(usage: Usage) -> tuple[int, int, int]:
    return usage["calls"], usage["input_tokens"], usage["output_tokens"]


def as_usage(bills: list[Bill], pick: Callable[..., float], is_unpriced: bool) -> Usage:
    return usage_of(
        calls=round(pick(bill.calls for bill in bills)),
        input_tokens=round(pick(bill.input_tokens for bill in bills)),
        output_tokens=round(pick(bill.output_tokens for bill in bills)),
        cost=None if is_unpriced else pick(bill.cost for bill in bills),
    )
