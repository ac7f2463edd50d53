"""An evaluation's results in the terminal: each section's tables, and what they show in words."""

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from ..evals.report import wording
from ..evals.report.analysis import StatusResult, by_status
from ..evals.report.comparison import Differences, differences
from ..evals.report.findings import findings
from ..evals.report.outcomes import Accuracy, Section
from ..evals.report.structured import Confusion, FieldResult, by_field, confusions
from .terminal import console, one_line, plain


def print_section(section: Section) -> None:
    gaps = differences(section)
    said = [Text.assemble((f"{topic}: ", "bold"), plain(text)) for topic, text in findings(section, gaps)]
    parts = [
        _accuracies(section, gaps),
        *([Text("\n").join(said)] if said else []),
        *([_statuses(statuses)] if (statuses := by_status(section)) else []),
        *(_fields(label, fields) for label, fields in by_field(section).items()),
        *(_mistakes(label, found) for label, found in confusions(section).items() if found.wrong),
    ]
    output = console(stderr=False)
    if not output.is_terminal:
        output.width = 200
    for part in parts:
        output.print(part)
        output.print()


def _accuracies(section: Section, gaps: Differences) -> Table:
    leader = section.ranking[0].label
    rows = []
    for entrant in section.ranking:
        row = {"Strategy": plain(entrant.label)}
        if entrant.outcomes:
            gap = gaps.get((leader, entrant.label))
            row |= {
                **_figures(entrant.accuracy),
                "Credit": "" if entrant.credit is None else wording.percent(entrant.credit),
                "Calls": f"{entrant.calls:.1f}",
                "Tokens": f"{entrant.tokens:,.0f}",
                "Cost": "" if entrant.cost is None else wording.dollars(entrant.cost),
                "Gap": f"{-gap.points:+z.1f}{'~' * gap.within_noise}" if gap else "",
            }
        rows.append(row | {"Failed": str(entrant.failures or "")})

    caption = "Calls, tokens and cost are per problem."
    if any(row.get("Gap") for row in rows):
        caption += " Gap: points from the first, on the problems that both finished; ~ marks a tie."
    return _laid_out(section.title, rows, caption)


def _statuses(results: list[StatusResult]) -> Group:
    rows = [
        {"Status": result.status, "Strategy": plain(label), **_figures(accuracy)}
        | ({} if result.is_measured else {"95%": ""})
        | {"May be wrong": result.risk(label)}
        for result in results
        for label, accuracy in result.accuracies.items()
    ]
    meanings = (Text.assemble((f"{result.status}: ", "bold"), result.meaning) for result in results)
    return Group(_laid_out("By status", rows, texts=2), *meanings)


def _fields(label: str, fields: list[tuple[str, FieldResult]]) -> Table:
    rows = [
        {
            "Field": one_line(name),
            **_figures(field.accuracy),
            "Disputed": str(field.disputed),
            "Mistakes disputed": f"{field.caught} of {field.accuracy.wrong}" if field.accuracy.wrong else "",
        }
        for name, field in fields
    ]
    return _laid_out(f"By field: {label}", rows)


def _mistakes(label: str, found: Confusion) -> Group:
    rows = [
        {
            "Expected": one_line(expected),
            "Given": one_line(wording.choice(given)),
            "Times": f"{count} of {found.accuracy(expected).count}",
        }
        for expected, given, count in found.mistakes
    ]
    caption = f"The table leaves out {found.unlisted:,} of the mistakes." if found.unlisted else None
    return Group(_laid_out(f"Confused labels: {label}", rows, caption, texts=2), Text(plain(found.summary)))


def _figures(accuracy: Accuracy) -> dict[str, str]:
    return {
        "Right": f"{accuracy.right}/{accuracy.count}",
        "Accuracy": wording.percent(accuracy.share),
        "95%": wording.interval(accuracy),
    }


def _laid_out(title: str, rows: list[dict[str, str]], caption: str | None = None, texts: int = 1) -> Table:
    """The first `texts` columns hold words, and the rest figures. An empty column is left out."""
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
