"""How much of a reviewed table is right, in figures and in words."""

from collections.abc import Iterator

from typing_extensions import TypedDict

from ..documents.tables.wording import counted
from .interval import Accuracy, Reading
from .table import ReviewedTable
from .wording import advice, words


class TableAccuracy(TypedDict):
    low: float
    high: float
    """A 95% interval for the share of rows that are right as they now stand."""
    audited: int
    """The random rows that it rests on."""
    words: str
    advice: str
    """What more reading would buy. It is empty when nothing is left to read."""


def accuracy_of(table: ReviewedTable, depth: float, field: str | None) -> TableAccuracy:
    readings = {
        id: Reading(one.is_wrong if field is None else field in one.wrong_fields, one.depth)
        for id, one in table.outcomes.items()
    }
    # A row with no answer is known to be wrong without being read, so it is never a draw.
    readings |= dict.fromkeys(table.unanswered, Reading(wrong=True, depth=0))
    still_wrong = len(table.unanswered - table.outcomes.keys())
    found = table.audit.accuracy(readings, depth, still_wrong)
    left_out = _left_out(table)
    # A figure for a part of the table must not pass for the whole table's, even if it is quoted alone.
    whole = "the answered part of this table" if left_out else "this table"
    if field is None:
        sentences = [words(found, whole), *_reservations(found), *left_out]
    else:
        sentences = [words(found, f"the field {field}" + f" in {whole}" * bool(left_out))]
    return TableAccuracy(
        low=found.low, high=found.high, audited=found.audited, words=" ".join(sentences), advice=advice(found)
    )


def _reservations(found: Accuracy) -> Iterator[str]:
    if found.passed_over:
        rows = counted(found.passed_over, "row")
        yield f"The range is widened by {rows} in the random sample with no verdict yet."
    if found.still_wrong == 1:
        yield "1 row has no answer, and counts as wrong until you give one."
    elif found.still_wrong:
        yield f"{found.still_wrong:,} rows have no answer, and count as wrong until you give one."


def _left_out(table: ReviewedTable) -> list[str]:
    skipped = len(table.rows.skipped)
    waiting = len(table.rows.ids) - skipped - len(table.samples.offsets)
    kinds = [f"{counted(waiting, 'row')} that the batch has not answered (failed or pending)"] * (waiting > 0)
    kinds += [f"{counted(skipped, 'row')} with nothing to ask (skipped)"] * (skipped > 0)
    return [f"That leaves out {' and '.join(kinds)}."] * bool(kinds)
