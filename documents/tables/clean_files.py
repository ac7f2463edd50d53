"""The CSV files in which programs find a workbook's sheets."""

import csv
import io
import re

from ...state.characters import is_plain_line
from ...state.file_names import MAX_NAME_BYTES, MAX_PATH_BYTES
from .values import Rows


def as_csv(rows: Rows) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(rows)
    if "\r" in (text := out.getvalue()):
        # Some Pythons quote a cell only for the line end in use, so a lone return would split its row.
        return as_csv([[re.sub(r"\r\n?", "\n", cell) for cell in row] for row in rows])
    return text


def file_name(workbook: str, title: str, taken: dict[str, str]) -> str:
    """Distinct in any letter case, since some file systems ignore it."""
    folder, slash, file = workbook.rpartition("/")
    plain = "".join(
        letter if is_plain_line(letter) and letter not in '/\\:<>"|?*' else "_" for letter in title
    )
    room = min(MAX_NAME_BYTES, MAX_PATH_BYTES - len(folder.encode()) - 1) - len(" (200).csv")
    stem = (
        f"{file}.{plain.strip()}".removesuffix("." * (not title))
        .encode()[: max(room, 1)]
        .decode(errors="ignore")
    )
    names = (
        f"{folder}{slash}{stem}{f' ({copy})' if copy > 1 else ''}.csv" for copy in range(1, len(taken) + 2)
    )
    used = {name.casefold() for name in taken}
    return next(name for name in names if name.casefold() not in used)
