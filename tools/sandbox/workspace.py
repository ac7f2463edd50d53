"""A program's folder: puts the attached files in, and finds what the program wrote. Standard library only."""

import binascii
import os
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

WORK, TEMPORARY = "work", "tmp"
"""The program's folder, and beside it the one for its temporary files and caches."""
MAX_OUTPUTS = 100
MAX_OUTPUT_BYTES = 50 << 20
NAMES_TOLD = 5
CHUNK_BYTES = 1 << 20

Stamps = dict[str, tuple[int, ...]]


def fill(root: Path, sizes: Mapping[str, int], stream: BinaryIO) -> None:
    """Make the two folders, and put in the files whose bytes follow each other in the stream."""
    (root / WORK).mkdir()
    (root / TEMPORARY).mkdir()
    for folder in {name.rpartition("/")[0] for name in sizes} - {""}:
        (root / WORK / folder).mkdir(parents=True, exist_ok=True)
    for name, size in sizes.items():
        copy(stream, size, root / WORK / name)


def copy(stream: BinaryIO, size: int, path: Path) -> None:
    """A piece at a time, so that a large file takes no memory from the program."""
    with path.open("wb") as file:
        while size:
            if not (chunk := stream.read(min(size, CHUNK_BYTES))):
                raise EOFError("the attached files were cut short")
            size -= file.write(chunk)


def stamp_all(root: Path, names: Iterable[str]) -> Stamps:
    """What will show which of these files the program changed."""
    # Files' clocks are coarse, so a change made at once could leave the present time as it is.
    earlier = time.time() - 60
    stamps = {}
    for name in names:
        path = f"{root}/{WORK}/{name}"
        os.utime(path, (earlier, earlier))
        stamps[name] = _stamp(path)
    return stamps


def walk(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Everything in a folder that may be changing, by relative path. It follows no link."""
    prefixes = [""]
    while prefixes:
        prefix = prefixes.pop()
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(f"{folder}/{prefix}") as entries:
            for entry in entries:
                try:
                    status = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                yield prefix + entry.name, status
                if stat.S_ISDIR(status.st_mode):
                    prefixes.append(f"{prefix}{entry.name}/")


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__pycache__" for part in name.split("/"))


def collect(root: Path, stamps: Stamps) -> dict[str, Any]:
    """The `files` that the program wrote, and how many are `left` behind, with the first `left_names`."""
    written, left = [], []
    for path, status in walk(root):  # From the root, since the program's folder may have become a link.
        name = path.removeprefix(f"{WORK}/")
        if path.startswith(f"{TEMPORARY}/") or stat.S_ISDIR(status.st_mode) or is_hidden(name):
            continue
        if name == path:
            left.append(f"../{path}")
            continue
        is_regular = stat.S_ISREG(status.st_mode)
        if not (is_regular and name in stamps and stamps[name] == _stamp(f"{root}/{path}")):
            written.append((status.st_size, name, is_regular))
    files, room = {}, MAX_OUTPUT_BYTES
    # The smallest first, so that a scratch file doesn't take the place of a chart.
    for size, name, is_regular in sorted(written):
        if is_regular and size <= room and len(files) < MAX_OUTPUTS:
            with suppress(OSError, MemoryError), (root / WORK / name).open("rb") as file:
                files[name] = file.read(size)
                room -= size
        if name not in files:
            left.append(name)
    return {"files": files, "left": len(left), "left_names": left[:NAMES_TOLD]}


def _stamp(path: str) -> tuple[int, ...]:
    if (status := os.lstat(path)).st_mtime_ns:
        return status.st_ino, status.st_size, status.st_mtime_ns
    checksum = 0  # WebAssembly's files have no times.
    with Path(path).open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            checksum = binascii.crc32(chunk, checksum)
    return status.st_size, checksum
