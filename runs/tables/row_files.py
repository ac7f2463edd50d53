"""The file that a row names. Only its hash is kept until the row is asked."""

import os
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ...documents.files import take_in
from ...documents.paths import read_bytes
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


def find_row_file(folder: Path, cell: str) -> RowFile:
    path = folder / cell.replace("\\", "/")  # As a table from Windows has it.
    if not os.path.isfile(path):  # noqa: PTH113 (Path raises for a long name)
        raise InputError(f"there is no file {str(path)[:300]!r}. Give its path from the table's folder.")
    # A table may come from anyone, and must not get a user's keys sent to a model.
    real = path.resolve()
    within = [real.relative_to(root) for root in (folder.resolve(), Path.cwd()) if real.is_relative_to(root)]
    if not within:
        raise InputError(
            f"{path} is outside the table's folder and the working one. "
            "Run the command from a folder that holds the files."
        )
    if any(part.startswith(".") for part in within[0].parts):
        raise InputError(f"{path} is hidden, so it may hold keys. To send it, copy it under a plain name.")
    return RowFile(str(path), path.name, sha256(read_bytes(path)).hexdigest())
