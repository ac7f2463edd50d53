"""How much may be attached to one question."""

from ..state.errors import InputError

MAX_FILES = 2_000
MAX_BYTES = 200_000_000
"""The limit for all the files together."""
MAX_PAGES = 5_000
"""The limit for one PDF."""
MAX_PICTURES = 500
"""The pages and pictures of all the files together."""
MAX_UNPACKED_BYTES = 500_000_000
"""The limit for one Word file or workbook, and for all the text that is drawn from a question's files."""


def require_room(name: str, files: int, size: int) -> None:
    """`files` and `size` are the totals so far, with `name` counted."""
    if files > MAX_FILES:
        raise InputError(
            f"With {name}, more than {MAX_FILES:,} files are attached. "
            "Attach only the files or folders that matter."
        )
    if size > MAX_BYTES:
        raise InputError(f"With {name}, the files hold more than {MAX_BYTES // 10**6} MB. Attach less.")


def require_room_for_pictures(name: str, pictures: int) -> None:
    if pictures > MAX_PICTURES:
        raise InputError(
            f"With {name}, more than {MAX_PICTURES} pages are only pictures, with no text to read. "
            "Attach fewer of them, or add text with an OCR program."
        )
