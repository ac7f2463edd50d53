"""What `eval` and `batch` share: their flags, their progress bar, and how they end."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from time import monotonic
from typing import TYPE_CHECKING, Any

import click

from ..runs.workers import MAX_WORKERS
from .terminal import console, describe_usage, note

if TYPE_CHECKING:
    from ..runs.jobs import SampleTally

SECONDS_BETWEEN_LINES = 30
"""Where there is no terminal to draw a bar on."""

server_option = click.option(
    "--server", "url", metavar="URL", help="Let this LangGraph server's workers answer."
)


def runner_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds -j and the totals, and passes them on as `workers` and `totals`."""

    @click.option(
        "-j",
        "--jobs",
        "workers",
        type=click.IntRange(1, MAX_WORKERS),
        default=8,
        show_default=True,
        help="Questions in flight at once.",
    )
    @click.option("--total-calls", type=click.IntRange(1), help="The most calls for all questions together.")
    @click.option("--total-tokens", type=click.IntRange(1), help="The same, in tokens.")
    @click.option("--total-cost", type=click.FloatRange(0, min_open=True), help="The same, in US dollars.")
    @wraps(command)
    def with_totals(**arguments: Any) -> None:
        totals = {kind: arguments.pop(f"total_{kind}") for kind in ("calls", "tokens", "cost")}
        command(totals={kind: limit for kind, limit in totals.items() if limit is not None}, **arguments)

    return with_totals


@contextmanager
def progress(describe: Callable[[SampleTally], str]) -> Iterator[Callable[[SampleTally], None]]:
    """Gives the function that shows a tally, on standard error."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    screen = console()
    columns = BarColumn(10), MofNCompleteColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal)
    task = bar.add_task("Reading the questions", total=None)
    next_line = monotonic()

    def show(tally: SampleTally) -> None:
        nonlocal next_line
        text, total = describe(tally), tally.goal
        bar.update(task, total=total, completed=tally.finished + tally.failed, description=text)
        if bar.disable and monotonic() >= next_line:
            next_line = monotonic() + SECONDS_BETWEEN_LINES
            note(f"{tally.finished:,}/{total:,}: {text}")

    with bar:
        yield show


def conclude(tally: SampleTally) -> None:
    """Says what is left to do, if anything, and ends with the matching exit status."""
    from ..runs.wording import broken_check, failures, reached_total
    from ..state.errors import InputError, ServiceError

    note(f"Finished {tally.finished:,} of {tally.wanted:,}. In all: {describe_usage(tally.spent)}.")
    if tally.older:
        note(f"An older version of Ripieno answered {tally.older:,} of them, and those answers are kept.")
    if tally.stopped == "check":
        raise InputError(broken_check(tally))
    if limited := reached_total(tally):
        note(limited)
    if failed := failures(tally):
        raise ServiceError(failed)
    if limited:
        raise click.exceptions.Exit(1)
