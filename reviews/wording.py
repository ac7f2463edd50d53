"""An accuracy in words. Bounds are rounded outwards, and only a table that was all read is called 100%."""

import math

from .interval import Accuracy

LEAST_STEP = 50
FIRST_STEP = 100


def words(accuracy: Accuracy, subject: str = "this table") -> str:
    if not accuracy.rows:
        return "No row has an answer yet."
    if not accuracy.unread:
        return f"Every row has been read, so 100% of {subject} is right."
    if not accuracy.audited:
        return f"It takes rows drawn at random to say how much of {subject} is right."
    span = _span(accuracy.low, accuracy.high)
    return f"{span[0].upper()}{span[1:]} of {subject} is right."


def advice(accuracy: Accuracy) -> str:
    """What more reading would buy. It is empty when nothing is left to read."""
    if not accuracy.unread:
        return ""
    more = max(LEAST_STEP, round(accuracy.audited, -2)) if accuracy.audited else FIRST_STEP
    while more < accuracy.unread:
        span = _span(*accuracy.after(more))
        if not accuracy.audited:
            return f"If {more:,} random rows are all right, that shows that {span} is right."
        if span != _span(accuracy.low, accuracy.high):
            return f"If {more:,} more random rows are like those so far, that shows that {span} is right."
        more *= 2
    rest = "the last unread row" if accuracy.unread == 1 else f"the {accuracy.unread:,} unread rows"
    return f"Reading {rest} would settle it."


def _span(low: float, high: float) -> str:
    steps = 1000 if high - low < 0.03 else 100
    # The inner rounding keeps 0.29 * 100 from falling to 28.
    bottom = min(math.floor(round(low * steps, 9)), steps - 1)
    top = math.ceil(round(high * steps, 9))
    if top == steps:
        return f"at least {100 * bottom / steps:g}%"
    if top == bottom:
        return f"{100 * top / steps:g}%"
    return f"between {100 * bottom / steps:g}% and {100 * top / steps:g}%"
