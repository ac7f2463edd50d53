"""The names that attached and written files may have: relative paths that stay inside a folder."""

import os
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import PurePosixPath

from .characters import is_plain_line
from .errors import InputError

MAX_NAME_BYTES = 250
"""The limit for the name of one folder or file."""
MAX_PATH_BYTES = 900
# On a Windows disk, a colon would name a drive or a hidden stream.
_FORBIDDEN = "\\:" if os.name == "nt" else "\\"
NAME_RULE = f"no {'colon, ' * (':' in _FORBIDDEN)}backslash or control character"


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_safe_name(name: str) -> bool:
    if (
        not is_plain_line(name)
        or any(one in name for one in _FORBIDDEN)
        or len(name.encode()) > MAX_PATH_BYTES
    ):
        return False
    return all(part.strip(". ") and len(part.encode()) <= MAX_NAME_BYTES for part in name.split("/"))


def own_name(path: str) -> str:
    """A safe name for a file that a stranger's program has named, perhaps by its whole path."""
    name = path.replace("\\", "/").rpartition("/")[2]
    name = "".join(one if is_plain_line(one) and one not in _FORBIDDEN else "-" for one in name)
    if is_safe_name(name):
        return name
    return shorter if is_safe_name(shorter := f"attachment{suffix_of(name)}") else "attachment"


def numbered(name: str) -> Iterator[str]:
    """`a.txt`, `a-2.txt` and so on, for a name with no folder."""
    yield name
    path = PurePosixPath(name)
    yield from (f"{path.stem}-{number}{path.suffix}" for number in count(2))


def require_names(names: Iterable[str]) -> None:
    names = set(names)
    for name in names:
        if not is_safe_name(name):
            raise InputError(
                f"{name[:80]!r} can't be a file's name. Give a plain one, such as data.csv, with {NAME_RULE}."
            )
        folder = name
        while folder := folder.rpartition("/")[0]:
            if folder in names:
                raise InputError(f"{folder} is the name of both a file and a folder. Rename one.")
