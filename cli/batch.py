"""`ripieno batch`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from .options import check_options, complete_strategy, settings_options, with_model
from .progress import conclude, progress, runner_options, spending
from .terminal import note

if TYPE_CHECKING:
    from ..runs.totals import Amounts

EXAMPLE = """\b
Example:
  ripieno batch questions.csv --out answers.csv --total-cost 5
"""


@click.command(epilog=EXAMPLE)
@click.argument("source", metavar="FILE", type=click.Path(path_type=Path))
@click.option(
    "--out",
    "output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The file for the answers: .csv, .tsv or .jsonl.",
)
@click.option(
    "-s",
    "--strategy",
    metavar="NAME",
    default="auto",
    show_default=True,
    shell_complete=complete_strategy,
    help="How to answer.",
)
@check_options
@runner_options
@settings_options
def batch(
    source: Path,
    output: Path,
    strategy: str,
    check: str | None,
    workers: int,
    totals: Amounts,
    settings: dict[str, Any],
) -> None:
    """Answer every row of a CSV or JSON Lines file that has a question column.

    The output has the input's rows and columns, and answer, status, calls, tokens and cost.
    Run the same command again to continue after any interruption.
    """
    import asyncio

    from ..runs.batch import Batch
    from ..runs.runner import Runner
    from ..state.result import Status

    work = Batch(source, output, strategy, with_model(settings), check)
    for name, column in work.added.items():
        if column != name and name != "error":
            note(f"The input has a column {name} of its own, so the new one is {column}.")
    with progress(spending) as watch:
        tally = asyncio.run(work.run(Runner(workers, totals, watch)))
    counts = {status: tally.statuses[status] for status in get_args(Status)}
    counts |= {"failed": tally.failed, "pending": tally.wanted - tally.finished - tally.failed}
    for status, count in counts.items():
        if count:
            click.echo(f"{status:<10} {count:>7,}")
    note(f"Wrote {output}.")
    conclude(tally)
