"""Writing a file so that a reader never sees half of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from ..state.errors import InputError


@contextmanager
def written_whole(path: Path, advice: str) -> Iterator[Path]:
    """A draft that becomes `path` once it is complete. `advice` ends the error if it can't."""
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. {advice}") from None
