"""What a sandbox's report of a program says about its result."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from itertools import zip_longest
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

    attached = {PurePosixPath(name).name for name in request["files"]}

    def is_named(given: str) -> bool:
        path = PurePosixPath(given)
        if path.name in attached:
            return False  # The file is there, and the program only mistook its folder.
        if given == "." or not (attached or path.suffix or path.is_absolute()):
            return True  # With nothing attached, any folder that it looks through is taken for the user's.
        names = ["/" + "/".join(path.parts[1:3])] if path.is_absolute() else [path.stem, *path.parts[:-1]]
        # Chinese and Japanese have no spaces around a path.
        return any(re.search(rf"(?a)(?<!\w){re.escape(name)}(?!\w)", said, re.IGNORECASE) for name in names)

    return [path for path in sought if is_named(path)]


def printed_remarks(printed: str, result: str | None) -> list[str]:
    """What a program printed beside its result, less any line that only repeats that."""
    printed = _WARNING.sub(lambda found: f"{found[2]}\n" * (found[1] in _ABOUT_DATA), printed)
    repeats = {line.strip() for line in (result or "").splitlines()}
    lines = (line.strip() for line in printed.splitlines())
    # A single digit may well be a count of something else too.
    endings = (f" {result}", f" {result}.") if len(result or "") > 1 else ()
    return [
        line
        for line in lines
        if any(map(str.isalpha, line)) and line not in repeats and not line.endswith(endings)
    ]


def tables_digest(outputs: Mapping[str, bytes]) -> str | None:
    """Equal for tables with the same cells below their headers, whatever their names, order and notation.

    Other files are passed over, since no two programs draw the same chart.
    """
    lines = []
    for name, data in outputs.items():
        with suppress(Exception):  # A program may write anything under any name.
            lines += [line for table in _tables(name, data) for line in _rows_and_columns(table)]
    return blake2b("\n".join(sorted(lines)).encode(), digest_size=8).hexdigest() if lines else None


def _rows_and_columns(table: Iterable[Sequence[Any]]) -> list[str]:
    """The cells of each, sorted. A column with no name is the index that pandas adds."""
    columns = [cells for name, *cells in zip_longest(*filter(None, table)) if name]
    evened = [[*map(_evened, cells)] for cells in columns]
    return ["\t".join(sorted(line)) for line in (*evened, *zip(*evened, strict=True))]


def _tables(name: str, data: bytes) -> Iterator[Iterable[Sequence[Any]]]:
    if separator := _SEPARATORS.get(suffix_of(name)):
        yield csv.reader(io.StringIO(data.decode(errors="replace")), delimiter=separator)
    elif suffix_of(name) == ".xlsx":
        from openpyxl import load_workbook

        from ...documents.archives import require_archive

        require_archive(name, data)
        yield from (sheet.values for sheet in load_workbook(io.BytesIO(data), read_only=True))


def _evened(cell: Any) -> str:
    text = "" if cell is None else str(cell).strip()
    with suppress(ValueError):
        return f"{float(text):.12g}"
    return text
