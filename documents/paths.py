"""Reads the files and folders that a user names. Nothing that a server's caller sends may get here."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..state.characters import is_plain_line
from ..state.errors import InputError
from ..state.file_names import require_names
from . import limits
from .tables.wording import listed

_NAMES_SHOWN = 4
_NAME_LENGTH = 50


class Gathered(NamedTuple):
    files: dict[str, bytes]
    left_out: dict[str, str]
    """A short reason for each name. A folder that is left out whole is one name."""
    origins: dict[str, str]
    """The whole path of each file."""


class _Found(NamedTuple):
    given: Path
    name: str
    origin: str
    content: bytes


def read_paths(paths: Iterable[str | os.PathLike[str]]) -> Gathered:
    found: dict[tuple[str, str], _Found] = {}
    left_out: dict[str, str] = {}
    size = 0
    for given in paths:
        if not os.fspath(given):  # As from an unset variable. `Path` would make it the working directory.
            raise InputError("A file's path is empty. Give a file or a folder.")
        path = Path(given)
        if os.path.isdir(path):  # noqa: PTH112 (`Path.is_dir` raises for a name that is too long)
            contents, skipped = _read_folder(path)
            left_out.update(skipped)
        else:
            contents = {path.name: read_bytes(path)}
        for name, content in contents.items():
            if (name, origin := _origin(path, name)) not in found:
                found[name, origin] = _Found(path, name, origin, content)
                size += len(content)
                limits.require_room(str(path), len(found), size)
    named = _named_apart([*found.values()])
    require_names(named)
    return Gathered(
        {name: one.content for name, one in named.items()},
        {name: why for name, why in left_out.items() if name not in named},
        {name: one.origin for name, one in named.items()},
    )


def longer_name(name: str, origin: str) -> str:
    """With the folder above it. A name that is the whole path stays as it is."""
    folders = PurePosixPath(origin.removesuffix(name)).parts[1:]
    return "/".join((*folders[-1:], name))


def _named_apart(found: list[_Found]) -> dict[str, _Found]:
    """Where names clash, all the files of the paths concerned take on the folder above."""
    while len(counts := Counter(one.name for one in found)) < len(found):
        clashing = {one.given for one in found if counts[one.name] > 1}
        longer = [
            one._replace(name=longer_name(one.name, one.origin)) if one.given in clashing else one
            for one in found
        ]
        if longer == found:
            raise InputError(f"Two files are named {counts.most_common(1)[0][0]}. Rename one.")
        found = [*{(one.name, one.origin): one for one in longer}.values()]
    return {one.name: one for one in found}


def _origin(path: Path, name: str) -> str:
    """A folder's files are named from the folder itself on, unless it is the working one."""
    whole = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
    return (whole / name if whole == Path.cwd() else whole.parent / name).as_posix()


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    name = os.fspath(path)
    try:
        with Path(path).open("rb") as file:
            limits.require_room(name, 1, size := os.fstat(file.fileno()).st_size)
            # A pipe states no size. A bounded read reserves its whole bound, so a file gets none.
            data = file.read() if size else file.read(limits.MAX_BYTES + 1)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Can't read {name[:300]}: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{name[:80]!r} can't be a path. Give a file or a folder.") from None
    limits.require_room(name, 1, len(data))
    return data


def describe_left_out(left_out: Mapping[str, str]) -> str:
    """One line, with a few names for each reason. It is empty if nothing was left out."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        by_reason.setdefault(reason, []).append(name)
    groups = [f"{_some(names)} ({reason})" for reason, names in by_reason.items()]
    return f"Left out: {'; '.join(groups)}." if groups else ""


def _read_folder(path: Path) -> tuple[dict[str, bytes], dict[str, str]]:
    from .folders import read_folder

    files, left_out = read_folder(path)
    if not files:
        why = describe_left_out(left_out) or "It is empty."
        raise InputError(f"The folder {path} has no file to read. {why} Name the files that you want.")
    # A link to a folder gives its own name, as a link to a file does.
    name = path.resolve().name if path.name in ("", "..") else path.name
    prefix = f"{name}/" if name and not path.samefile(".") else ""
    return (
        {prefix + name: data for name, data in files.items()},
        {prefix + name: why for name, why in left_out.items()},
    )


def _some(names: list[str]) -> str:
    return listed(map(_for_terminal, names[:_NAMES_SHOWN]), len(names))


def _for_terminal(name: str) -> str:
    name = "".join(character if is_plain_line(character) else "?" for character in name)
    return name if len(name) <= _NAME_LENGTH else f"…{name[1 - _NAME_LENGTH :]}"
