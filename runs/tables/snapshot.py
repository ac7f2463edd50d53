"""A private copy of a file, so that saving the file during a run changes nothing in that run."""

import io
import shutil
import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any

IN_MEMORY_BYTES = 1 << 20


class Snapshot:
    """A large copy is a file with no name, so not even a kill leaves it behind."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._copy = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (it lives as long as we do)
        self._lock = threading.Lock()
        weakref.finalize(self, self._copy.close)
        with path.open("rb") as file:
            shutil.copyfileobj(file, self._copy)

    def read_at(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._copy.seek(offset)
            return self._copy.read(size)

    def open(self, encoding: str) -> io.TextIOWrapper:
        """The text from its start, with its own line ends. Several may be open at once."""
        return io.TextIOWrapper(io.BufferedReader(_Reader(self)), encoding=encoding, newline="")


class _Reader(io.RawIOBase):
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.offset = snapshot, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.snapshot.read_at(self.offset, len(buffer))
        buffer[: len(data)] = data
        self.offset += len(data)
        return len(data)
