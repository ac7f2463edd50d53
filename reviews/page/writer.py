"""Writes a review's output in another process. In a thread, a large table's writing slows every request."""

import json
import subprocess
import sys
from pathlib import Path

from ...state.errors import InputError, RipienoError
from .. import unwritten

_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import main; main(sys.argv[1])"


def write_apart(output: Path) -> str | None:
    """As `Review.write`."""
    done = subprocess.run(
        [sys.executable, "-P", "-c", _START, output, *(Path(folder).absolute() for folder in sys.path)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the command, which waits for this to end.
    )
    if done.returncode:
        raise InputError(f"Your corrections are saved, but the process that writes {output.name} failed.")
    said = json.loads(done.stdout)
    if "fault" in said:
        raise InputError(said["fault"])
    return said["remark"]


def main(output: str) -> None:
    try:
        print(json.dumps({"remark": unwritten.write(Path(output))}))
    except (RipienoError, OSError) as error:
        print(json.dumps({"fault": str(error)}))
