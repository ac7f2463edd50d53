"""What the commands and `ripieno.batch` say of a run's tally."""

from ..state.money import dollars
from ..state.result import total_tokens
from .jobs import SampleTally


def spending(tally: SampleTally) -> str:
    """What is spent and what this run will come to, in dollars where the price is known."""
    asked = tally.finished - tally.copies
    to_come = (tally.goal - tally.finished) / asked if asked else 0
    if tally.spent["cost"] and tally.usage["cost"]:
        spent = dollars(tally.spent["cost"])
        projected = dollars(tally.spent["cost"] + to_come * tally.usage["cost"])
    else:
        spent = f"{total_tokens(tally.spent):,} tokens"
        projected = f"{total_tokens(tally.spent) + to_come * total_tokens(tally.usage):,.0f}"
    failed = f", {tally.failed:,} failed" if tally.failed else ""
    return f"{spent} spent" + (f", {projected} projected" if to_come else "") + failed


def broken_check(tally: SampleTally) -> str:
    return (
        f"The check raised the same exception on row after row, so the run stopped. {tally.last_error}\n"
        "Mend the check, or have it catch the exception and return a reason. Then run the command again: "
        "the answers are kept, and those rows are asked again."
    )


def reached_total(tally: SampleTally) -> str | None:
    if tally.stopped in (None, "failures", "check"):
        return None
    return f"Stopped at --total-{tally.stopped}. Raise it and run the command again to continue."


def failures(tally: SampleTally) -> str | None:
    if not tally.failed:
        return None
    early = ", so many in a row that the run stopped" if tally.stopped == "failures" else ""
    return (
        f"{tally.failed:,} failed{early}. Run the same command to try them again. "
        f"The last was {tally.last_error}"
    )
