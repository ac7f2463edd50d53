"""Opens the files that a row gave the model. The page can name a row, but never a path."""

from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ...documents.formats import format_of
from ...documents.paths import read_bytes
from ...documents.viewing import Viewer
from ...state.errors import InputError
from ..rows import ReviewRow


class _File(NamedTuple):
    path: Path
    digest: str | None
    """None for the picture of an `image` column, whose digest a batch doesn't keep."""
    version: tuple[int, int]
    """Its size and time, so that a file which changes is opened again."""


def viewer_of(row: ReviewRow) -> Viewer:
    named = ((row["file"], row["digest"]), (row["image"], None))
    return _opened(tuple(_found(Path(path), digest) for path, digest in named if path))


def _found(path: Path, digest: str | None) -> _File:
    try:
        if path.is_file():
            return _File(path, digest, ((status := path.stat()).st_size, status.st_mtime_ns))
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    raise InputError(f"{path} is no longer there. Put it back to see it here.")


@lru_cache(maxsize=2)
def _opened(files: tuple[_File, ...]) -> Viewer:
    contents: dict[str, bytes] = {}
    for path, digest, _ in files:
        name, data = path.name, read_bytes(path)
        if digest and sha256(data).hexdigest() != digest:
            raise InputError(
                f"{path} has changed since the model read it. Put the earlier file back to see it here."
            )
        # With no digest to vouch for it, a file is opened only as a picture, whatever its name says.
        contents[name if digest or format_of(name, b"") == "picture" else f"{name}.png"] = data
    return Viewer(contents)
