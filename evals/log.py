"""The folder of an evaluation or a batch. Its logs only ever grow, a whole line at a time."""

import json
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..state.errors import InputError

FORMAT = 1
SAMPLES = "samples.jsonl"
"""One line for each problem and strategy that is finished."""
SETBACKS = "setbacks.jsonl"
"""One line for each attempt that failed, was cut short by a total, or could not be scored."""
SETTINGS = "settings.json"
REPORT = "report.html"

Entry = dict[str, Any]
Key = tuple[str, str, str, bool]


def key_of(entry: Entry) -> Key:
    return entry["task"], str(entry["id"]), entry["strategy"], bool(entry.get("checked"))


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
            if line.strip() and (not _is_torn(line)):
                yield offset, _decode(line, f"{path}, line {number}")
            offset += len(line)


def append(path: Path, entry: Entry) -> None:
    with path.open("ab") as file:
        file.write(encode({"format": FORMAT, **entry}))


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Holds the folder against a second writer. The lock goes with the process, however that ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock", timeout=0).acquire()
    except Timeout:
        raise InputError(
            f"Another run is writing to {folder}. Wait for it, or choose another --out."
        ) from None
    except OSError as error:
        raise InputError(f"Can't write to {folder}: {error.strerror}. Choose another --out.") from None
    with lock:
        yield


def mend(path: Path) -> None:
    """Makes a log end with a whole line, so that the next one can follow it."""
    if not path.exists():
        return
    with path.open("r+b") as file:
        last = b"".join(deque(file, maxlen=1)) or b"\n"
        if _is_torn(last):
            file.truncate(file.tell() - len(last))
        elif not last.endswith(b"\n"):
            file.write(b"\n")


def read_settings(folder: Path) -> Entry:
    path = folder / SETTINGS
    if not path.exists():
        return {}
    stored = json.loads(text) if _is_json(text := path.read_bytes()) else None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT or "settings" not in stored:
        raise InputError(f"{path} was not written by this version of Ripieno. Choose another folder.")
    return stored["settings"]


def merge_settings(folder: Path, settings: Entry) -> Entry:
    """The folder's settings with these added. Refuses any that would change what its samples mean."""
    stored = read_settings(folder)
    if not stored and (any(read_log(folder / SAMPLES)) or (folder / REPORT).exists()):
        raise InputError(
            f"{folder} holds other work: it has results, but no {SETTINGS}. Choose another --out."
        )
    if not any(read_log(folder / SAMPLES)) and not any(
        "result" in entry for _, entry in read_log(folder / SETBACKS)
    ):
        # Nothing was answered, perhaps because a setting was wrong.
        return settings
    for name, value in settings.items():
        if stored.get(name, value) != value:
            raise InputError(
                f"{folder} was run with other settings: {name} was {json.dumps(stored[name])} and is now "
                f"{json.dumps(value)}. Use the same settings to continue, or choose another --out."
            )
    return stored | settings


def write_settings(folder: Path, settings: Entry) -> None:
    draft = folder / f".{SETTINGS}"
    draft.write_text(json.dumps({"format": FORMAT, "settings": settings}, indent=2) + "\n", encoding="utf-8")
    draft.replace(folder / SETTINGS)


def _is_torn(line: bytes) -> bool:
    # A power cut can leave zeros in place of a line.
    return not line.endswith(b"\n") and line.startswith((b"{", b"\0")) and not _is_json(line)


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def _decode(line: bytes, place: str) -> Entry:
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
