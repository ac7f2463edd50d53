"""`ripieno batch`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from .options import check_options, complete_strategy, instruction_options, settings_options, with_model
from .progress import conclude, progress, runner_options, spending
from .tables import table_options
from .terminal import note

if TYPE_CHECKING:
    from ..runs.tables.source import TableOptions
    from ..runs.totals import Amounts

EXAMPLE = """\b
Example:
  ripieno batch questions.csv --out answers.csv --total-cost 5
  ripieno batch invoices/ --template "Read this invoice." --schema invoice.json --out invoices.csv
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
    "--rows-from",
    metavar="FIELD",
    help="Write a row for each item of this list in the schema, such as items or order.lines.",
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
@table_options
@instruction_options
@check_options
@runner_options
@settings_options
def batch(
    source: Path,
    output: Path,
    rows_from: str | None,
    strategy: str,
    options: TableOptions,
    inputs: dict[str, Any],
    check: str | None,
    workers: int,
    totals: Amounts,
    settings: dict[str, Any],
) -> None:
    """Answer every row of a CSV, JSON Lines or Parquet file or a workbook, or every file of a folder.

    The question is in a question column, or is made by --template. The output has the input's rows and
    columns, a column for each field of a --schema, and answer, status, confidence, calls, tokens, cost,
    doubts and remarks.
    Run the same command again to continue after any interruption.
    """
    import asyncio

    from ..runs.batch import Batch
    from ..runs.runner import Runner
    from ..state.result import Status

    work = Batch(source, output, strategy, with_model(settings), check, inputs, options, rows_from)
    for remark in work.source.remarks:
        note(remark)
    for column, name in work.added.renamed.items():
        if name not in ("error", "reviewed", "model_answer"):
            note(f"There is already a column {name}, so the new one is {column}.")
    with progress(spending) as watch:
        tally = asyncio.run(work.run(Runner(workers, totals, watch)))
    counts = {status: tally.statuses[status] for status in get_args(Status)}
    counts |= {"failed": tally.failed, "pending": tally.wanted - tally.finished - tally.failed}
    counts["skipped"] = work.skipped
    for status, count in counts.items():
        if count:
            click.echo(f"{status:<10} {count:>7,}")
    note(f"Wrote {output}.")
    conclude(tally)
