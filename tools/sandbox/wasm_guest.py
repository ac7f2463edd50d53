"""Sets up CPython inside WebAssembly for the harness. Sent there as text, after the harness's own."""

import io
import os
import sys
import tempfile
import types
from pathlib import Path
from typing import TextIO

PACKAGES, FOLDER = "/packages", "/data"


class _Capped(io.RawIOBase):
    """Drops what is written past the cap, since the runtime would keep it all in the host's memory."""

    def __init__(self, stream: TextIO, room: int) -> None:
        self.stream, self.room = stream, room

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # pyright: ignore[reportIncompatibleMethodOverride]
        if self.room > 0:
            self.stream.write(bytes(data[: self.room]).decode(errors="replace"))
            self.room -= len(data)
        return len(data)


def set_up(code: str, files: dict[str, str], characters: int) -> None:
    os.chdir(FOLDER)
    tempfile.tempdir = FOLDER
    while files:
        name, text = files.popitem()
        Path(name).write_bytes(text.encode(errors="replace"))
    sys.path += [PACKAGES, FOLDER]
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
