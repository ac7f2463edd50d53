"""`ripieno report`, and the tables that `ripieno eval` ends with."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .terminal import console, note, plain

if TYPE_CHECKING:
    from rich.table import Table

    from ..evals.report.outcomes import Section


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

    results = read_results(folder)
    output = console(stderr=False)
    if not output.is_terminal:
        output.width = 200
    for section in results.sections:
        output.print(_table(section))
        output.print()
    note(f"Wrote {write_page(folder, results)}.")


def _table(section: Section) -> Table:
    from rich import box
    from rich.table import Table

    from ..evals.report import wording
    from ..evals.report.analysis import difference

    ranking = section.ranking
    leader, *others = section.contenders or [None]
    gaps = {other.label: difference(other, leader) for other in others if other and leader}
    rows = []
    for entrant in ranking:
        row = {"Strategy": plain(entrant.label)}
        if entrant.outcomes:
            accuracy = entrant.accuracy
            gap = gaps.get(entrant.label)
            row |= {
                "Right": f"{accuracy.right}/{accuracy.count}",
                "Accuracy": wording.percent(accuracy.share),
                "95%": wording.interval(accuracy),
                "Credit": "" if entrant.credit is None else wording.percent(entrant.credit),
                "Calls": f"{entrant.calls:.1f}",
                "Tokens": f"{entrant.tokens:,.0f}",
                "Cost": "" if entrant.cost is None else wording.dollars(entrant.cost),
                "Gap": f"{gap.points:+.1f}{'~' * gap.within_noise}" if gap else "",
            }
        rows.append(row | {"Failed": str(entrant.failures or "")})

    shared = len(leader.outcomes) if leader else 0
    gap_note = f" Gap: points from the best, on {shared:,} shared problems; ~ is within noise."
    table = Table(
        title=plain(section.title),
        title_justify="left",
        title_style="bold",
        caption="Calls, tokens and cost are per problem." + gap_note * bool(gaps),
        caption_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    headings = [heading for heading in rows[0] if any(row.get(heading) for row in rows)]
    table.add_column(headings[0], overflow="fold")
    for heading in headings[1:]:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(row.get(heading, "") for heading in headings))
    return table
