"""Sets up CPython inside WebAssembly for the harness. Sent there as text, after the harness's own."""

import io
import os
import sys
import tempfile
import types
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import TextIO

PACKAGES, INBOX, ROOT = "/packages", "/inbox", "/data"
WRITE_BYTES = 4096


class _Capped(io.RawIOBase):
    """Drops what is written past the cap, since the runtime would keep it all in the host's memory."""

    name = "<output>"

    def __init__(self, stream: TextIO, room: int) -> None:
        self.stream, self.room = stream, room

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # pyright: ignore[reportIncompatibleMethodOverride]
        if self.room > 0:
            self.stream.write(bytes(data[: self.room]).decode(errors="replace"))
            self.room -= len(data)
        return len(data)


def _save_bytecode(_loader: object, path: str, data: bytes, **_: object) -> None:
    """The runtime fails a large write to the host, which would leave big modules to be compiled each time."""
    with suppress(OSError):
        Path(path).parent.mkdir(exist_ok=True)
        with Path(path).open("wb", buffering=0) as file:
            for start in range(0, len(data), WRITE_BYTES):
                file.write(data[start : start + WRITE_BYTES])


def set_up(code: str, folder: str, temporary: str, characters: int) -> None:
    os.chdir(folder)
    tempfile.tempdir = temporary
    SourceFileLoader.set_data = _save_bytecode  # pyright: ignore[reportAttributeAccessIssue]
    sys.path.append(PACKAGES)
    if "sympy" in code:
        # There is no ctypes here, and sympy only asks it for the size of a long.
        sys.modules["ctypes"] = types.SimpleNamespace(c_long=4, sizeof=int)  # pyright: ignore[reportArgumentType]
        import sympy  # noqa: F401

        del sys.modules["ctypes"]
    if "pytest" in code:
        import pytest  # noqa: F401
    sys.stderr.write("+")  # Starts the program's clock.
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(_Capped(stream, 4 * (characters + 1)), "utf-8", "replace", line_buffering=True)
        for stream in (sys.stdout, sys.stderr)
    )


def send(files: dict[str, bytes]) -> dict[str, int]:
    """Give the files' sizes. Their bytes go to the worker's own output, which is much faster than JSON."""
    for data in files.values():
        with open(1, "wb", closefd=False) as stream:
            stream.write(data)
    return {name: len(data) for name, data in files.items()}
