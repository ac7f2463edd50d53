"""`ripieno report`, which `ripieno eval` also ends with."""

from pathlib import Path

import click

from .terminal import note


@click.command(epilog="Example: ripieno report results")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
def report(folder: Path) -> None:
    """Print an evaluation's results, and write DIR/report.html.

    The report is made from the samples in DIR alone. It calls no model, and works on a run in progress.
    """
    show_report(folder)


def show_report(folder: Path) -> None:
    from ..evals.report.page import write_page
    from ..evals.report.results import read_results
    from .report_tables import print_section

    results = read_results(folder)
    try:
        for section in results.sections:
            print_section(section)
    finally:  # Also when the reader has gone, as `head` does, or an older page would pass for this one.
        note(f"Wrote {write_page(folder, results)}.")
