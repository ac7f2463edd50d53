"""The logs of an evaluation or a batch. They grow a whole line at a time, and only their owner reads them."""

import json
import os
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..state.errors import InputError
from .drafts import PRIVATE, written_whole

FORMAT = 1
SAMPLES = "samples.jsonl"
"""One line for each problem and strategy that is finished."""
SETBACKS = "setbacks.jsonl"
"""One line for each attempt that failed, was interrupted or cut short by a total, or could not be scored.

Where a sample reuses an earlier attempt's calls, a line with negative usage moves their cost to the sample.
"""
SAME_AS = "same_as"
"""In the sample of a job that was not asked, the id of the identical one whose answer it has."""

Entry = dict[str, Any]
Key = tuple[str, str, str, bool]


def key_of(entry: Entry) -> Key:
    return entry["task"], str(entry["id"]), entry["strategy"], bool(entry.get("checked"))


def version_of(entry: Entry) -> int:
    """The version of the graph that made it. The first version recorded none."""
    return entry.get("version", 1)


def encode(entry: Entry) -> bytes:
    # Half a surrogate pair, which JSON allows and UTF-8 does not, becomes its JSON escape.
    return json.dumps(entry, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def read_log(path: Path) -> Iterator[tuple[int, Entry]]:
    """Each entry with its offset. A last line that a kill tore is left out."""
    if not path.exists():
        return
    offset = 0
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if line.strip() and not is_torn(line):
                yield offset, decode(line, f"{path}, line {number}")
            offset += len(line)


def read_entry(path: Path, offset: int) -> Entry:
    with path.open("rb") as file:
        file.seek(offset)
        return json.loads(file.readline())


def append(path: Path, *entries: Entry) -> None:
    rest = b"".join(encode({"format": FORMAT, **entry}) for entry in entries)
    try:
        with open(path, "ab", buffering=0, opener=partial(os.open, mode=PRIVATE)) as file:
            end = file.tell()
            try:
                while rest:
                    rest = rest[file.write(rest) :]
            except OSError:
                file.truncate(end)  # A full disk took half a line, which no later one may follow.
                raise
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Run again to continue.") from None


def amend(path: Path, changes: dict[int, Entry]) -> None:
    """Changes some fields of the entries at these offsets."""
    with written_whole(path, "The samples are as they were.") as draft, draft.open("wb") as file:
        file.writelines(encode(entry | changes.get(offset, {})) for offset, entry in read_log(path))


def mend(path: Path) -> None:
    """Makes a log end with a whole line, so that the next one can follow it."""
    if not path.exists():
        return
    with path.open("r+b") as file:
        last = b"".join(deque(file, maxlen=1)) or b"\n"
        if is_torn(last):
            file.truncate(file.tell() - len(last))
        elif not last.endswith(b"\n"):
            file.write(b"\n")


def is_torn(line: bytes) -> bool:
    # A power cut can leave zeros in place of a line.
    return not line.endswith(b"\n") and line.startswith((b"{", b"\0")) and not _is_json(line)


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def decode(line: bytes, place: str) -> Entry:
    try:
        entry = json.loads(line)
        if entry.get("format", FORMAT) != FORMAT:
            raise InputError(f"{place}: written by a newer Ripieno. Upgrade to read it.")
        key_of(entry)
        entry["usage"]["calls"]
    except InputError:
        raise
    except (ValueError, RecursionError, AttributeError, KeyError, TypeError):
        raise InputError(f"{place}: not a sample. Remove the line if it is damaged.") from None
    return entry
