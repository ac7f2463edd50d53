"""`ripieno batch`."""

from __future__ import annotations

import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from .options import (
    check_options,
    complete_strategy,
    examples_option,
    instruction_options,
    settings_options,
    with_model,
)
from .progress import conclude, progress, runner_options, server_option
from .table_options import table_options
from .terminal import note, plain

if TYPE_CHECKING:
    from ..runs.jobs import SampleTally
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
    help="The file for the answers: .csv, .tsv, .jsonl or .xlsx.",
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
@click.option("--dry-run", is_flag=True, help="Show the first prompt and the expected cost, with no call.")
@click.option(
    "--limit", type=click.IntRange(1), metavar="N", help="Answer the first N rows, and project the rest."
)
@server_option
@table_options
@examples_option
@instruction_options
@check_options
@runner_options
@settings_options
def batch(
    source: Path,
    output: Path | None,
    rows_from: str | None,
    strategy: str,
    dry_run: bool,
    limit: int | None,
    url: str | None,
    options: TableOptions,
    examples: Path | None,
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
    if output is None and not dry_run:
        raise click.UsageError("Missing option '--out'.")
    output = output or Path(os.devnull, "answers.csv")  # No earlier batch can be there.
    import asyncio

    from ..background import run_as_a_command
    from ..runs.batch import Batch
    from ..runs.estimates.wording import describe_dry_run, describe_prompts, describe_rest
    from ..runs.runner import Runner
    from ..runs.wording import spending

    asking: dict[str, Any] = {}
    if url is not None:
        from ..runs.remote import asking_on

        settings, asking = asking_on(url, settings)
    work = Batch(source, output, strategy, with_model(settings), check, inputs, options, rows_from, examples)
    for remark in [*work.source.remarks, *([work.examples.remark] if work.examples else [])]:
        note(remark)
    for column, name in work.added.renamed.items():
        if name not in ("error", "reviewed", "model_answer"):  # Most outputs never get these.
            note(f"There is already a column {name}, so the new one is {column}.")
    runner = Runner(workers, totals, limit=limit, **asking)
    if dry_run:
        dry = asyncio.run(work.dry_run(runner))
        click.echo(plain(f"{describe_prompts(dry)}\n{describe_dry_run(dry)}".strip()))
        return
    with progress(spending) as watch:
        tally = run_as_a_command(work.run(replace(runner, watch=watch)))
    _count_statuses(tally, work.skipped)
    if tally.copies:
        note(f"Identical rows were asked once, which saved asking {tally.copies:,}.")
    if work.remark:
        note(work.remark)
    review = f" To review it, likeliest errors first: ripieno review {shlex.quote(str(output))}"
    note(f"Wrote {output}.{review * bool(tally.finished)}")
    conclude(tally)
    if tally.held_back:
        note(describe_rest(asyncio.run(work.estimate(runner)), tally, workers), style="")


def _count_statuses(tally: SampleTally, skipped: int) -> None:
    from ..state.result import Status

    counts = {status: tally.statuses[status] for status in get_args(Status)}
    counts |= {"failed": tally.failed, "pending": tally.wanted - tally.finished - tally.failed}
    for status, count in (counts | {"skipped": skipped}).items():
        if count:
            click.echo(f"{status:<10} {count:>7,}")
