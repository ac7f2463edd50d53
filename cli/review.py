"""`ripieno review`."""

from __future__ import annotations

import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .terminal import note, plain, plain_json

if TYPE_CHECKING:
    from ..reviews.review import Review

EXAMPLE = """\b
Example:
  ripieno review answers.csv
  ripieno review answers.csv --accuracy
"""


@click.command(epilog=EXAMPLE)
@click.argument("output", metavar="OUT", type=click.Path(path_type=Path))
@click.option("--accuracy", is_flag=True, help="Print how accurate the table is, and open no page.")
@click.option("--json", "as_json", is_flag=True, help="Print that accuracy as JSON.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The page's port. Default: any free one."
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def review(output: Path, accuracy: bool, as_json: bool, port: int, no_browser: bool) -> None:
    """Correct a batch's answers in a local page, and measure how accurate they are.

    OUT is the batch's --out. The page shows the likeliest errors first, and rows drawn at random for the
    accuracy. Each verdict is saved at once, and OUT is kept up to date. It needs no model and no key.
    """
    from ..reviews.review import Review

    with Review(output) as opened:
        if not (accuracy or as_json):
            from ..reviews.page.serving import serve

            serve(opened, port, in_browser=not no_browser, on_ready=partial(_invite, output), on_remark=note)
        _print_accuracy(opened, as_json)
        if accuracy and not as_json and opened.accuracy()["advice"]:
            note(f"To read rows drawn at random: ripieno review {shlex.quote(str(output))}")


def _invite(output: Path, address: str) -> None:
    note(f"Review {output} at this address, which is for you alone. End with Ctrl-C.")
    click.echo(address)


def _print_accuracy(review: Review, as_json: bool) -> None:
    progress, table = review.progress(), review.accuracy()
    fields = {name: review.accuracy(name) for name in review.fields}
    if as_json:
        click.echo(plain_json({**table, **progress, "fields": fields}))
        return
    click.echo(
        f"{progress['reviewed']:,} of {progress['answered']:,} rows reviewed: "
        f"{table['audited']:,} drawn at random, {progress['corrected']:,} corrected."
    )
    click.echo(table["words"])
    # With no audit, each field's line would only repeat the table's.
    if table["audited"]:
        for field in fields.values():
            click.echo(f"  {plain(field['words'])}")
    if table["audited"] and table["low"] < table["high"]:
        click.echo("Each range is a 95% confidence interval.")
    if table["advice"]:
        click.echo(table["advice"])
