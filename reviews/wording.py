"""An accuracy in words. Bounds are rounded outwards, and only a table that was all read is called 100%."""

import math

from .interval import Accuracy

# Further reading is forecast in this many rows, or in about as many as were audited.
STEP = 100


def words(accuracy: Accuracy, subject: str = "this table") -> str:
    if not accuracy.rows:
        return "No row has an answer yet."
    if not accuracy.unread:
        share = _floor(accuracy.low, 1000) if accuracy.still_wrong else 100
        return f"Every answer has been read, so {share}% of {subject} is right."
    if not accuracy.audited:
        return f"It takes rows drawn at random to say how much of {subject} is right."
    span = _span(accuracy.low, accuracy.high)
    return f"{span[0].upper()}{span[1:]} of {subject} is right."


def advice(accuracy: Accuracy) -> str:
    """What more reading would buy. It is empty when nothing is left to read."""
    if not accuracy.unread:
        return ""
    # A reader who only corrects leaves out the right rows, so the verdicts so far foretell nothing.
    if accuracy.passed_over > accuracy.audited / 10:
        return "Go on with the random rows, and accept those that are right."
    now = _span(accuracy.low, accuracy.high)
    step = max(STEP, round(accuracy.audited, -2))
    for more in (step, 2 * step, 4 * step):
        if more >= accuracy.unread:
            break
        span = _span(*accuracy.after(more))
        if not accuracy.audited:
            return f"If {more:,} random rows are all right, you can say that {span} is right."
        if span != now:
            return f"If {more:,} more random rows go like those so far, you can say that {span} is right."
    else:
        return "More random rows would hardly narrow this."
    rest = "the last unread row" if accuracy.unread == 1 else f"the {accuracy.unread:,} unread rows"
    return f"Reading {rest} would settle it."


def _span(low: float, high: float) -> str:
    steps = 1000 if high - low < 0.03 else 100
    bottom, top = _floor(low, steps), f"{100 * math.ceil(round(high * steps, 9)) / steps:g}"
    if top == "100":
        return f"at least {bottom}%"
    return f"{top}%" if top == bottom else f"between {bottom}% and {top}%"


def _floor(share: float, steps: int) -> str:
    # The inner rounding keeps 0.29 * 100 from falling to 28.
    return f"{100 * min(math.floor(round(share * steps, 9)), steps - 1) / steps:g}"
