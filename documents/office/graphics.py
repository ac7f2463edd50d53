"""Charts and diagrams as their words and numbers. Each is in a part of its own."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from pptx.opc.package import Part

from ..tables.number_formats import formatter, with_all_digits
from ..tables.values import as_text
from .package import Element, Package, R, is_true, local_name, target

_Points = dict[int, str]
"""By index. A point without a value is missing."""


def graphic(package: Package, part: Part, element: Element) -> str:
    """`element` is the `chart`, or the diagram's `relIds`, that refers to it."""
    what = "chart" if local_name(element) == "chart" else "diagram"
    if (own := target(part, element.get(f"{R}id") or element.get(f"{R}dm"))) is None:
        return f"[A {what} is left out here.]"
    root = package.root(own)
    if root.find("{*}chart/{*}plotArea/*/{*}ser") is not None:
        return "\n".join(_chart(root))
    words = filter(None, map(_words, root.iter("{*}p", "{*}v", "{*}pt")))
    return f"[A {what} is left out here. Its words and numbers: {', '.join(words)}]"


def _chart(root: Element) -> Iterator[str]:
    area = root.find("{*}chart/{*}plotArea")
    plots = [plot for plot in area if plot.find("{*}ser") is not None]
    kinds = dict.fromkeys(local_name(plot).removesuffix("Chart").removesuffix("3D") for plot in plots)
    yield f"[Chart: {', '.join(kinds)}] {_name(root.find('{*}chart/{*}title'))}".strip()
    yield from (f"[Axis] {title}" for title in map(_name, area.iterfind("*/{*}title")) if title)

    from_1904 = is_true(root.find("{*}date1904"), "val")
    every = [series for plot in plots for series in plot.iterfind("{*}ser")]
    for labels, alike in groupby(every, lambda series: _points(series, from_1904, "cat", "xVal")):
        columns: list[tuple[str, _Points]] = []
        for series in alike:
            columns.append((_name(series) or "Value", _points(series, from_1904, "val", "yVal")))
            if sizes := _points(series, from_1904, "bubbleSize"):
                columns.append(("Size", sizes))
        yield " | ".join(["Category", *(name for name, _ in columns)])
        for n in sorted({*labels, *(n for _, points in columns for n in points)}):
            label = labels.get(n, "") if labels else str(n + 1)
            yield " | ".join([label, *(points.get(n, "") for _, points in columns)]).rstrip()


def _name(element: Element | None) -> str:
    text = None if element is None else element.find("{*}tx")
    return "" if text is None else " ".join(filter(None, map(_words, text.iter("{*}p", "{*}v"))))


def _words(element: Element) -> str:
    """Of a paragraph, or of an element that holds one value."""
    runs = element.iter("{*}t", "{*}br") if local_name(element) == "p" else [element]
    return " ".join("".join(run.text or " " for run in runs).split())


def _points(series: Element, from_1904: bool, *names: str) -> _Points:
    source = next(series.iterchildren(*(f"{{*}}{name}" for name in names)), None)
    if source is None:
        return {}
    form = source.findtext(".//{*}formatCode") or "General"
    points, *outer_levels = (
        {
            int(point.get("idx")): _shown(
                point.findtext("{*}v", ""), point.get("formatCode", form), from_1904
            )
            for point in level.iter("{*}pt")
        }
        for level in source.findall(".//{*}lvl") or [source]
    )
    # An outer label, such as the year above its quarters, is stored only with the first of them.
    for level in outer_levels:
        label = ""
        for n in sorted({*points, *level}):
            label = level.get(n, label)
            points[n] = f"{label} {points.get(n, '')}".strip()
    return points


def _shown(text: str, form: str, from_1904: bool) -> str:
    """A number with its currency or its percent sign, or the date that it stands for."""
    if form != "General":
        from openpyxl.styles.numbers import is_date_format
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

        with suppress(ValueError, ArithmeticError):  # Such as #N/A.
            if is_date_format(form):
                return as_text(from_excel(float(text), MAC_EPOCH if from_1904 else WINDOWS_EPOCH))
            if show := formatter(form):
                stored = as_text(float(text))
                return with_all_digits(show(stored), stored)
    return " ".join(text.split())
