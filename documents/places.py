"""Where a passage lies in a file, as a person would look for it."""

from collections.abc import Iterator

from ..state.attachment import Attachment


def place_of(file: Attachment, start: int, end: int) -> str:
    """Such as `page 3`, or `lines 10 to 12`."""
    unit, mark = _unit_of(file)
    first = file["text"].count(mark, 0, start) + 1
    # A last page with no text lies after the last mark.
    is_at_end = unit == "page" and end == len(file["text"])
    last = first + file["text"].count(mark, start, end if is_at_end else max(end - 1, start))
    return f"{unit} {first}" if first == last else f"{unit}s {first} to {last}"


def lines_with_places(file: Attachment) -> Iterator[tuple[str, str]]:
    unit, mark = _unit_of(file)
    for number, part in enumerate(file["text"].split(mark), start=1):
        yield from ((line, f"{unit} {number}") for line in part.split("\n"))


def _unit_of(file: Attachment) -> tuple[str, str]:
    """What it is counted in, and the mark that ends each."""
    return ("page", "\f") if file["kind"] == "pages" else ("line", "\n")
