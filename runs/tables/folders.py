"""A folder as a table, with a row for each file."""

from pathlib import Path

from ...documents.folders import read_folder
from ...documents.paths import describe_left_out
from ...state.errors import InputError
from .table import Row, Table

FILE = "file"


def list_folder(path: Path) -> tuple[Table, str]:
    """Also gives a line that says which files were left out, if any."""
    listing = "list the files in a table, and give --file-column"
    try:
        files, left_out = read_folder(path)
    except InputError as error:
        raise InputError(f"{error} Or {listing}.") from None
    remark = describe_left_out(left_out)
    if "a picture" in left_out.values():
        remark += f" For pictures, {listing}."
    if not files:
        raise InputError(f"The folder {path} has no file to read. {remark or 'It is empty.'}")
    rows = [Row(number, {FILE: name}) for number, name in enumerate(files, 1)]
    return Table(path, "folder", [FILE], lambda: iter(rows)), remark
