"""How much of a reviewed table is right, in figures and in words."""

from typing_extensions import TypedDict

from .interval import Reading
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
    sentences = [words(found) if field is None else words(found, f"the field {field}")]
    if still_wrong:
        rows = (
            "1 row has no answer, and counts"
            if still_wrong == 1
            else f"{still_wrong:,} rows have no answer, and count"
        )
        sentences.append(f"{rows} as wrong until you give one.")
    sentences += _left_out(table)
    return TableAccuracy(
        low=found.low, high=found.high, audited=found.audited, words=" ".join(sentences), advice=advice(found)
    )


def _left_out(table: ReviewedTable) -> list[str]:
    skipped = len(table.rows.skipped)
    waiting = len(table.rows.ids) - skipped - len(table.samples.offsets)
    kinds = [f"{_rows(waiting)} that the batch has not answered (failed or pending)"] * (waiting > 0)
    kinds += [f"{_rows(skipped)} with nothing to ask (skipped)"] * (skipped > 0)
    return [f"That leaves out {' and '.join(kinds)}."] * bool(kinds)


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
