"""Text files attached to a question."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ...state.errors import InputError

MAX_FILES = 20
MAX_CHARACTERS = 50_000_000
"""For all the files of a question together."""
MAX_NAME_BYTES = 200


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is binary, or text in another encoding. Save it as UTF-8 text.") from None
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} has more than {MAX_CHARACTERS:,} characters. Give a part of it.")
    return text


def read_files(paths: Iterable[Path]) -> dict[str, str]:
    files: dict[str, str] = {}
    for path in paths:
        if path.name in files:
            raise InputError(f"Two files are named {path.name}. Programs open files by name: rename one.")
        files[path.name] = read_text(path)
    return files


def require_files(files: Mapping[str, str]) -> None:
    if len(files) > MAX_FILES:
        raise InputError(f"{len(files)} files are attached, and the limit is {MAX_FILES}. Join some.")
    if sum(map(len, files.values())) > MAX_CHARACTERS:
        raise InputError(f"The files hold more than {MAX_CHARACTERS:,} characters. Attach less.")
    for name, text in files.items():
        has_folder = name.strip(".") == "" or any(separator in name for separator in "/\\:")
        if has_folder or not name.isprintable() or len(name.encode()) > MAX_NAME_BYTES:
            raise InputError(f"{name[:80]!r} can't be a file's name. Give a plain one, such as data.csv.")
        if "\0" in text:
            raise InputError(f"{name} is binary, or text in another encoding. Save it as UTF-8 text.")
