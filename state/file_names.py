"""The names that attached and written files may have: relative paths that stay inside a folder."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from .characters import is_plain_line
from .errors import InputError

MAX_NAME_BYTES = 250
"""The limit for the name of one folder or file."""
MAX_PATH_BYTES = 900


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_safe_name(name: str) -> bool:
    if not is_plain_line(name) or "\\" in name or ":" in name or len(name.encode()) > MAX_PATH_BYTES:
        return False
    return all(part.strip(". ") and len(part.encode()) <= MAX_NAME_BYTES for part in name.split("/"))


def require_names(names: Iterable[str]) -> None:
    names = set(names)
    for name in names:
        if not is_safe_name(name):
            raise InputError(
                f"{name[:80]!r} can't be a file's name. Give a plain one, such as data.csv, "
                "with no colon, backslash or control character."
            )
        folder = name
        while folder := folder.rpartition("/")[0]:
            if folder in names:
                raise InputError(f"{folder} is the name of both a file and a folder. Rename one.")
