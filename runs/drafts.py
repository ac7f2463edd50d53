"""Writing a file so that a reader never sees half of it, and nobody sees it who should not."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from ..state.errors import InputError

PRIVATE = 0o600


@contextmanager
def written_whole(path: Path, advice: str, mode: int = PRIVATE) -> Iterator[Path]:
    """A draft that becomes `path` once it is complete. `advice` ends the error if it can't.

    A link is followed, and a file that is replaced keeps its mode and owner. `mode` is for a new one.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        replaced = target.stat() if target.exists() else None
        try:
            draft.touch(PRIVATE if replaced else mode, exist_ok=False)
            yield draft
            if replaced:
                _take_permissions(draft, replaced)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. {advice}") from None


def _take_permissions(draft: Path, replaced: os.stat_result) -> None:
    with suppress(AttributeError, PermissionError):  # Windows has no owners, and only root may give any.
        os.chown(draft, -1, replaced.st_gid)
        os.chown(draft, replaced.st_uid, -1)
    # Under another group, the group's rights would go to other people.
    same_group = draft.stat().st_gid == replaced.st_gid
    draft.chmod(stat.S_IMODE(replaced.st_mode) & ~(0 if same_group else stat.S_IRWXG))
