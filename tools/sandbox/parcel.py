"""How a job and its reply travel: a line of JSON, then the bytes of the files. Standard library only."""

import json
from collections.abc import Mapping
from typing import Any, BinaryIO


def pack(message: Mapping[str, Any]) -> list[bytes]:
    """In the line, each of the message's `files` is replaced by its size."""
    files = message.get("files", {})
    line = json.dumps({**message, "files": {name: len(data) for name, data in files.items()}})
    return [line.encode() + b"\n", *files.values()]


def unpack(stream: BinaryIO) -> dict[str, Any]:
    """Raises ValueError if the parcel is cut short."""
    message = json.loads(stream.readline())
    return {**message, "files": split(stream, message["files"])}


def split(stream: BinaryIO, sizes: Mapping[str, int]) -> dict[str, bytes]:
    files = {name: stream.read(size) for name, size in sizes.items()}
    if [*map(len, files.values())] != [*sizes.values()]:
        raise ValueError("a file was cut short")
    return files
