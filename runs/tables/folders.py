"""A folder as a table, with a row for each file."""

from hashlib import sha256
from pathlib import Path

from ...documents.folders import each_file
from ...documents.paths import describe_left_out
from ...state.errors import InputError
from .row_files import RowFile
from .table import Row, Table

FILE = "file"


def list_folder(path: Path) -> tuple[Table, dict[str, RowFile]]:
    """Also gives each row's file, by its name. A file that can't be read fails its own row."""
    files: dict[str, RowFile] = {}
    left_out: dict[str, str] = {}
    for name, found in each_file(path, with_pictures=True):
        file = RowFile(str(path / name), name.rpartition("/")[2], "")
        if isinstance(found, bytes):
            files[name] = file._replace(digest=sha256(found).hexdigest())
        elif found.is_private:
            left_out[name] = found.reason
        else:
            files[name] = file._replace(fault=found.advice or f"{name} was not read: {found.reason}.")
    remark = describe_left_out(dict(sorted(left_out.items())))
    if not files:
        raise InputError(f"The folder {path} has no file to read. {remark or 'It is empty.'}")
    rows = [Row(number, {FILE: name}) for number, name in enumerate(sorted(files), 1)]
    return Table(path, "folder", [FILE], lambda: iter(rows), remarks=(remark,) if remark else ()), files
