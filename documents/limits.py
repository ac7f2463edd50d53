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
"""The limit for one document, and for all the text that is drawn from a question's files."""
MAX_MAIL_DEPTH = 5
"""How many times a mail may lie within another."""
MEMORY_BYTES, MAX_MEMORY_BYTES = 1_000_000_000, 6_000_000_000
SECONDS = 120


def memory_for(size: int) -> int:
    """For reading a file of this many bytes. A large workbook needs far more than a small file should."""
    return min(MEMORY_BYTES + size // 10**6 * 100_000_000, MAX_MEMORY_BYTES)


def seconds_for(size: int) -> float:
    return SECONDS + size // 10**6 * 10


def require_room(name: str, files: int, size: int) -> None:
    """`files` and `size` are the totals so far, with `name` counted."""
    if files > MAX_FILES:
        raise InputError(
            f"With {name}, more than {MAX_FILES:,} files are attached. "
            "Attach only the files or folders that matter."
        )
    if size > MAX_BYTES:
        raise InputError(f"With {name}, the files hold more than {MAX_BYTES // 10**6} MB. Attach less.")


def require_unpacked_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")


def require_room_for_pictures(name: str, pictures: int) -> None:
    if pictures > MAX_PICTURES:
        raise InputError(
            f"With {name}, more than {MAX_PICTURES} pages and pictures would have to be seen. "
            "Attach fewer of them, or add text to scans with an OCR program."
        )
