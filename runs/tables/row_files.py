"""The file that a row names. Only its hash is kept until the row is asked."""

from collections.abc import Container
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ...documents.files import take_in
from ...documents.paths import read_bytes
from ...documents.privacy import permitted_path
from ...state.attachment import Attachment
from ...state.errors import InputError


class RowFile(NamedTuple):
    path: str
    name: str
    digest: str
    fault: str = ""
    """Why it can't be read, if that is known already."""

    def attached(self) -> dict[str, Attachment]:
        """Reads and converts the file. Slow, so call it in a thread."""
        if self.fault:
            raise InputError(self.fault)
        data = read_bytes(self.path)
        if sha256(data).hexdigest() != self.digest:
            raise InputError(f"{self.path} changed during the run. Run the command again.")
        return take_in({self.name: data})


def find_row_file(folder: Path, cell: str, own_paths: Container[str] = ()) -> RowFile:
    path = Path(cell) if cell in own_paths else path_in_cell(folder, cell)
    return RowFile(str(path), path.name, sha256(read_bytes(path)).hexdigest())


def path_in_cell(folder: Path, cell: str) -> Path:
    """`folder` is the table's. A table may come from anyone, and must not get private files sent."""
    path = folder / cell.replace("\\", "/")  # As a table from Windows has it.
    try:
        if permitted_path(path, (folder, Path.cwd())).is_dir():
            raise InputError(f"{str(path)!r} is a folder.")
    except InputError as error:
        raise InputError(
            f"{error} A cell must give the path, from the table's folder, of an ordinary file within that "
            "folder or the working one."
        ) from None
    return path
