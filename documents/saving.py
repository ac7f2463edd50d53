"""Writes the files that a program made into a user's folder, and changes nothing that is there."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from ..state.attachment import as_bytes
from ..state.errors import InputError
from ..state.file_names import require_names
from .contents import unpacked


def require_folder(folder: Path) -> None:
    """Make it now, so that no call is paid for whose files can't be kept."""
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()


def save_outputs(outputs: Mapping[str, str], folder: str | os.PathLike[str]) -> list[Path]:
    """Write a result's `outputs`, and give their paths. A name that is taken is numbered: `chart (2).png`."""
    require_names(outputs)
    require_folder(folder := Path(folder))
    with _explained(folder):
        return [_save(folder, name, unpacked(content)) for name, content in outputs.items()]


def _save(folder: Path, name: str, content: str | bytes) -> Path:
    *inner, own = name.split("/")
    for part in inner:
        folder = next(path for path in _numbered(folder / part) if _is_own_folder(path))
    paths = _numbered(folder / own)
    while True:
        # Exclusive creation fails on a link too, even one that leads nowhere.
        with suppress(FileExistsError), (path := next(paths)).open("xb") as file:
            try:
                file.write(as_bytes(content))
                file.flush()
            except OSError:
                path.unlink()
                raise
            return path


def _is_own_folder(path: Path) -> bool:
    with suppress(FileExistsError):
        path.mkdir()
    return path.is_dir() and path.resolve() == path.parent.resolve() / path.name


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem[:200]} ({number})") for number in count(2))


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Can't save files in {folder}: {error.strerror}. Choose another folder.") from None
