"""Chooses and reads the files of a folder."""

import codecs
import fnmatch
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ..state.errors import InputError
from ..state.file_names import is_safe_name
from . import limits
from .formats import format_of
from .gitignore import Rules, is_ignored, rules_above, rules_in

MAX_ENTRIES = 50_000
"""Files and folders that are looked at, with those that are then left out."""

_KEY_NAMES = [
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.ppk", "*.p8", "*.p12", "*.pfx"),
    *("*.jks", "*.keystore", "*.kdbx", "*.env", "*.tfstate", "*.tfstate.backup", "*.tfvars", "*.ovpn"),
    *("kubeconfig", "*.kubeconfig", "_netrc", "htpasswd", "*accesskeys.csv", "client_secret*.json"),
    *("*service?account*.json", "serviceaccount*.json", "token", "token.json", "token.txt"),
    *(
        stem + suffix
        for stem in ("*credentials", "secret", "*secrets", "password", "passwords", "*api?key", "*api?keys")
        for suffix in ("", ".json", ".yaml", ".yml", ".toml", ".ini", ".txt", ".csv", ".xml", ".properties")
    ),
]
_KEY_NAME = re.compile("|".join(map(fnmatch.translate, _KEY_NAMES)), re.IGNORECASE)
_KEY_HEADER = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY")
_KEY = "keys or credentials"
_UNREADABLE = "neither a known document nor UTF-8 text"


class _LeftOut(Exception):
    """Its message is the reason."""


def read_folder(folder: Path) -> tuple[dict[str, bytes], dict[str, str]]:
    """The files, and the reasons for leaving out the rest, by their sorted paths within the folder."""
    root = folder.resolve()
    files: dict[str, bytes] = {}
    left_out: dict[str, str] = {}
    links: list[str] = []
    size = 0
    for name, entry in _walk(folder, root, left_out):
        if entry.is_symlink():
            links.append(name)
            continue
        try:
            files[name] = _read(folder / name, size)
        except _LeftOut as reason:
            left_out[name] = str(reason)
        except OSError:
            left_out[name] = "can't be opened"
        else:
            size += len(files[name])
            limits.require_room(f"the folder {folder}", len(files), size)
    for name in links:
        target = Path(os.path.realpath(root / name))
        if not target.is_relative_to(root):
            left_out[name] = "a link that leads out of the folder"
        elif (data := files.get(target.relative_to(root).as_posix())) is not None:
            files[name] = data
        else:
            left_out[name] = "a link to a folder, or to something left out"
    return dict(sorted(files.items())), dict(sorted(left_out.items()))


def _walk(folder: Path, root: Path, left_out: dict[str, str]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """The files and links that nothing in their names rules out. No link is followed."""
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
            left_out[within.removesuffix("/")] = "can't be opened"
            continue
        if (room := room - len(entries)) < 0:
            raise InputError(
                f"The folder {folder} has more than {MAX_ENTRIES:,} files and folders. "
                "Attach only the files or folders that matter."
            )
        rules = [*rules, *rules_in(root / within)]
        for entry in entries:
            name = within + entry.name
            if reason := _reason_in_name(name, entry, rules):
                left_out[name] = reason
            elif entry.is_dir(follow_symlinks=False):
                waiting.append((f"{name}/", rules))
            elif entry.is_symlink() or entry.is_file():
                yield name, entry
            else:
                left_out[name] = "not a regular file"


def _reason_in_name(name: str, entry: os.DirEntry[str], rules: Rules) -> str | None:
    is_folder = entry.is_dir(follow_symlinks=False)
    if entry.name.startswith("."):
        return "hidden"
    if is_ignored(rules, Path(entry.path), is_folder):
        return "in .gitignore"
    if entry.name.lower() in ("secrets", "credentials") if is_folder else _KEY_NAME.match(entry.name):
        return _KEY
    if entry.name.startswith("~$"):
        return "an Office lock file"
    return None if is_safe_name(name) else "a name that programs can't be given"


def _read(path: Path, size_so_far: int) -> bytes:
    with path.open("rb") as file:
        start = file.read(8192)
        kind = format_of(path.name, start)
        if kind == "picture":
            raise _LeftOut("a picture")
        # The start tells a film from text, so that its size doesn't get the folder refused.
        if kind == "unsupported" or (kind == "text" and not _is_text(start, whole=False)):
            raise _LeftOut(_UNREADABLE)
        size = os.fstat(file.fileno()).st_size
        limits.require_room(str(path), 1, size_so_far + size)
        data = start + file.read()
    if kind == "text" and not _is_text(data, whole=True):
        raise _LeftOut(_UNREADABLE)
    if kind == "text" and _KEY_HEADER.search(data):
        raise _LeftOut(_KEY)
    return data


def _is_text(data: bytes, whole: bool) -> bool:
    try:
        return "\0" not in codecs.getincrementaldecoder("utf-8")().decode(data, final=whole)
    except UnicodeDecodeError:
        return False
