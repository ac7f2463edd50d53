"""Whether an output is as its batch wrote it. Only such a file is replaced unread."""

import os
from datetime import datetime
from hashlib import file_digest, sha256
from pathlib import Path

from ...state.errors import InputError
from ..drafts import written_whole
from ..log import SAMPLES, SETBACKS
from ..review_log import REVIEWS

WRITTEN = "written.txt"
"""The digest of each output that this batch wrote, and the progress that it showed."""
SAVED = "saved"
"""The workbooks that the user saved, and that were then written again."""


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def progress_of(folder: Path) -> str:
    """It changes whenever a row is answered, fails or is reviewed."""
    logs = (folder / name for name in (SAMPLES, SETBACKS, REVIEWS))
    return ",".join(str(log.stat().st_size if log.exists() else 0) for log in logs)


def note_as_own(file: Path, folder: Path, progress: str) -> None:
    with (folder / WRITTEN).open("a", encoding="utf-8") as record:
        record.write(f"{digest_of(file)} {progress}\n")


def last_written_at(folder: Path) -> str:
    """The progress that the latest output shows."""
    record = folder / WRITTEN
    return "".join(record.read_text(encoding="utf-8").split()[-1:]) if record.exists() else ""


def is_edited(output: Path, folder: Path) -> bool:
    """Refuses what can't be an edit of the batch's output, since it has written none."""
    exists = os.path.exists(output)  # noqa: PTH110 (Path raises for a long name)
    if not exists or (output.is_file() and output.stat().st_size == 0):
        return False
    if not ((folder / WRITTEN).exists() and output.is_file()):
        raise InputError(f"{output} holds other work. Move it, or choose another --out.")
    return digest_of(output) not in (folder / WRITTEN).read_text(encoding="utf-8").split()


def keep_copy(data: bytes, output: Path, folder: Path) -> Path:
    """A saved workbook may hold work that we can't see, such as colours."""
    copy = folder / SAVED / f"{datetime.now():%Y-%m-%d-%H%M%S}-{sha256(data).hexdigest()[:6]}{output.suffix}"
    with written_whole(copy, "Make room for it, and run the command again.") as draft:
        draft.write_bytes(data)
    return copy


def require_own(output: Path, folder: Path) -> None:
    if is_edited(output, folder):
        raise InputError(
            f"{output} has changed since this batch wrote it. Move it, and run the command again. "
            f"To correct answers so that they last, use `ripieno review {output}`."
        )
