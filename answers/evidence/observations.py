"""What a sandbox's report of a program says about its result."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import PurePosixPath
from typing import Any

from ...state.file_names import suffix_of
from ...state.request import Request

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
# Python prints a warning's place, and below it the line that raised it.
_WARNING = re.compile(r"^\S+:\d+: (\w*Warning): (.*)\n(?:(?:\S.*)?\n)*?(?:  .*(?:\n|\Z)|\Z)", re.MULTILINE)
_ABOUT_DATA = ("ParserWarning", "UserWarning")


def paths_of_the_user(sought: Sequence[str], request: Request) -> list[str]:
    """Those that the user spoke of. Programs and libraries also look for settings and caches of their own."""
    if not sought:
        return []
    said = "\n".join(
        [request["question"], request["system"], *(one["text"] for one in request["conversation"])]
    )

    def is_named(path: str) -> bool:
        if path == ".":
            return True
        parts = PurePosixPath(path).parts
        names = (
            ["/" + "/".join(parts[1:3])] if path.startswith("/") else [PurePosixPath(path).stem, *parts[:-1]]
        )
        return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", said, re.IGNORECASE) for name in names)

    return [path for path in sought if is_named(path)]


def printed_remarks(printed: str, result: str | None) -> list[str]:
    """What a program printed beside its result, less any line that only repeats that."""
    printed = _WARNING.sub(lambda found: f"{found[2]}\n" * (found[1] in _ABOUT_DATA), printed)
    repeats = {line.strip() for line in (result or "").splitlines()}
    lines = (line.strip() for line in printed.splitlines())
    endings = tuple(f" {result}{mark}" for mark in ("", "."))
    return [
        line
        for line in lines
        if any(map(str.isalpha, line)) and line not in repeats and not line.endswith(endings)
    ]


def tables_digest(outputs: Mapping[str, bytes]) -> str | None:
    """Equal for tables with the same cells below their headers, whatever their names, order and notation.

    Other files are passed over, since no two programs draw the same chart.
    """
    rows = []
    for name, data in outputs.items():
        with suppress(Exception):  # A program may write anything under any name.
            rows += ["\t".join(sorted(map(_evened, row))) for table in _tables(name, data) for row in table]
    return blake2b("\n".join(sorted(rows)).encode(), digest_size=8).hexdigest() if rows else None


def _tables(name: str, data: bytes) -> Iterator[Iterable[Sequence[Any]]]:
    if separator := _SEPARATORS.get(suffix_of(name)):
        yield [*filter(None, csv.reader(io.StringIO(data.decode(errors="replace")), delimiter=separator))][1:]
    elif suffix_of(name) == ".xlsx":
        from openpyxl import load_workbook

        from ...documents.archives import require_archive

        require_archive(name, data)
        yield from (
            sheet.iter_rows(min_row=2, values_only=True) for sheet in load_workbook(io.BytesIO(data), True)
        )


def _evened(cell: Any) -> str:
    text = "" if cell is None else str(cell).strip()
    with suppress(ValueError):
        return f"{float(text):.12g}"
    return text
