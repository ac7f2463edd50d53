"""Where a passage lies in a file, as a person would look for it."""

from ..state.attachment import Attachment


def place_of(file: Attachment, start: int, end: int) -> str:
    """Such as `page 3`, or `lines 10 to 12`."""
    unit, mark = ("page", "\f") if file["kind"] == "pages" else ("line", "\n")
    first = file["text"].count(mark, 0, start) + 1
    # A last page with no text lies after the last mark.
    is_at_end = unit == "page" and end == len(file["text"])
    last = first + file["text"].count(mark, start, end if is_at_end else max(end - 1, start))
    return f"{unit} {first}" if first == last else f"{unit}s {first} to {last}"
