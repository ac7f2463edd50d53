"""`ripieno report`, and the tables that `ripieno eval` ends with."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .terminal import console, note, one_line, plain

if TYPE_CHECKING:
    from rich.table import Table

    from ..evals.report.outcomes import Entrant, Section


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
        details = (view(entrant) for view in (_fields, _confusions) for entrant in section.ranking)
        for table in (_table(section), *filter(None, details)):
            output.print(table)
            output.print()
    note(f"Wrote {write_page(folder, results)}.")


def _table(section: Section) -> Table:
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
    return _laid_out(section.title, rows, "Calls, tokens and cost are per problem." + gap_note * bool(gaps))


def _fields(entrant: Entrant) -> Table | None:
    from ..evals.report import wording
    from ..evals.report.structured import by_field

    rows = [
        {
            "Field": one_line(name),
            "Right": f"{field.accuracy.right}/{field.accuracy.count}",
            "Accuracy": wording.percent(field.accuracy.share),
            "Disputed": str(field.disputed),
            "Mistakes disputed": f"{field.caught} of {field.wrong}" if field.wrong else "",
        }
        for name, field in by_field(entrant)
    ]
    return _laid_out(f"By field: {entrant.label}", rows) if rows else None


def _confusions(entrant: Entrant) -> Table | None:
    from ..evals.report import wording
    from ..evals.report.structured import confusion

    if not (found := confusion(entrant)) or not found.mistakes:
        return None
    rows = [
        {
            "Expected": one_line(expected),
            "Given": one_line(wording.label(given)),
            "Times": f"{count} of {found.total(expected)}",
        }
        for expected, given, count in found.mistakes
    ]
    return _laid_out(f"Confused labels: {entrant.label}", rows, texts=2)


def _laid_out(title: str, rows: list[dict[str, str]], caption: str | None = None, texts: int = 1) -> Table:
    """The first `texts` columns hold words, and the rest figures. An empty column is left out."""
    from rich import box
    from rich.table import Table

    table = Table(
        title=plain(title),
        title_justify="left",
        title_style="bold",
        caption=caption,
        caption_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        min_width=min(len(title), 60),
    )
    headings = [heading for heading in rows[0] if any(row.get(heading) for row in rows)]
    for heading in headings[:texts]:
        table.add_column(heading, overflow="fold")
    for heading in headings[texts:]:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(row.get(heading, "") for heading in headings))
    return table
