"""Chooses and reads the files of a folder."""

import codecs
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..state.errors import InputError
from ..state.file_names import is_safe_name
from . import limits
from .formats import TEXT_FORMATS, format_of, why_unsupported
from .gitignore import IgnoreFiles, is_ignored, rules_above, rules_in
from .privacy import KEYS, holds_key, why_private

MAX_ENTRIES = 50_000
"""Files and folders that are looked at, with those that are then left out."""


class LeftOut(NamedTuple):
    reason: str
    is_private: bool = False
    """Whether it is hidden, ignored or a key, and so was never meant to be read."""
    advice: str = ""
    """Whole sentences, where there is a fix."""


_KEY = LeftOut(KEYS, is_private=True)
_UNOPENED = LeftOut("can't be opened")
_UNREADABLE = LeftOut("neither a known document nor UTF-8 text")
_TOO_LARGE = "too large"


def read_folder(folder: Path) -> tuple[dict[str, bytes], dict[str, str]]:
    """The files, and the reasons for leaving out the rest, by their sorted paths within the folder."""
    files: dict[str, bytes] = {}
    left_out: dict[str, str] = {}
    size = 0
    for name, found in each_file(folder, with_pictures=False):
        if isinstance(found, bytes):
            files[name] = found
            size += len(found)
            limits.require_room(f"the folder {folder}", len(files), size)
        elif found.reason == _TOO_LARGE:
            raise InputError(found.advice)
        else:
            left_out[name] = found.reason
    return dict(sorted(files.items())), dict(sorted(left_out.items()))


def each_file(folder: Path, with_pictures: bool) -> Iterator[tuple[str, bytes | LeftOut]]:
    """Each path within the folder, with the file's bytes or the reason why it was not read."""
    root = folder.resolve()
    links: list[str] = []
    read: set[Path] = set()
    for name, entry in _walk(folder, root):
        if isinstance(entry, LeftOut):
            yield name, entry
        elif entry.is_symlink():
            links.append(name)
        else:
            if isinstance(found := _read(folder / name, with_pictures), bytes):
                read.add(root / name)
            yield name, found
    for name in links:
        target = Path(os.path.realpath(root / name))
        if not target.is_relative_to(root):
            yield name, LeftOut("a link that leads out of the folder")
        elif target in read:
            yield name, _read(target, with_pictures)
        else:
            yield name, LeftOut("a link to a folder, or to something left out")


def _walk(folder: Path, root: Path) -> Iterator[tuple[str, os.DirEntry[str] | LeftOut]]:
    """The files and links, and whatever its name rules out. No link is followed."""
    waiting = [("", rules_above(root))]
    room = MAX_ENTRIES
    while waiting:
        within, rules = waiting.pop()
        try:
            with os.scandir(root / within) as listing:
                entries = list(islice(listing, room + 1))
        except OSError as error:
            if not within:
                raise InputError(f"Can't read {folder}: {error.strerror}.") from None
            yield within.removesuffix("/"), _UNOPENED
            continue
        if (room := room - len(entries)) < 0:
            raise InputError(
                f"The folder {folder} has more than {MAX_ENTRIES:,} files and folders. "
                "Give only the files or folders that matter."
            )
        rules = [*rules, *rules_in(root / within)]
        for entry in entries:
            name = within + entry.name
            if left_out := _ruled_out(name, entry, rules):
                yield name, left_out
            elif entry.is_dir(follow_symlinks=False):
                waiting.append((f"{name}/", rules))
            elif entry.is_symlink() or entry.is_file():
                yield name, entry
            else:
                yield name, LeftOut("not a regular file")


def _ruled_out(name: str, entry: os.DirEntry[str], rules: IgnoreFiles) -> LeftOut | None:
    is_folder = entry.is_dir(follow_symlinks=False)
    if reason := why_private(entry.name, is_folder):
        return LeftOut(reason, is_private=True)
    if is_ignored(rules, Path(entry.path), is_folder):
        return LeftOut("in .gitignore", is_private=True)
    return None if is_safe_name(name) else LeftOut("a name that programs can't be given")


def _read(path: Path, with_pictures: bool) -> bytes | LeftOut:
    try:
        with path.open("rb") as file:
            start = file.read(8192)
            kind = format_of(path.name, start)
            if kind == "picture" and not with_pictures:
                return LeftOut("a picture")
            if kind == "unsupported":
                return _UNREADABLE._replace(advice=why_unsupported(path.name))
            # The start tells a film from text, so that its size doesn't get the folder refused.
            if kind in TEXT_FORMATS and not _is_text(start, whole=False):
                return _UNREADABLE
            limits.require_room(str(path), 1, os.fstat(file.fileno()).st_size)
            data = start + file.read()
    except InputError as error:
        return LeftOut(_TOO_LARGE, advice=str(error))
    except OSError:
        return _UNOPENED
    if kind in TEXT_FORMATS and not _is_text(data, whole=True):
        return _UNREADABLE
    return _KEY if holds_key(path.name, data) else data


def _is_text(data: bytes, whole: bool) -> bool:
    try:
        return "\0" not in codecs.getincrementaldecoder("utf-8")().decode(data, final=whole)
    except UnicodeDecodeError:
        return False
