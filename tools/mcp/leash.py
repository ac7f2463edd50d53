"""Runs a stdio server, and ends it with all that it started once Ripieno is gone, however that came about.

It is a script, started as the leader of a new process group: leash.py PARENT_PID COMMAND ARGUMENT...
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

POLL_SECONDS = 0.1
GRACE_SECONDS = 1


def main(parent: int, command: list[str]) -> None:
    stops: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: stops.append(number))
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"Can't run {command[0].split()[0]}: {error.strerror}.")
    # The pipes must close when the server closes them.
    os.close(0)
    os.close(1)
    while server.returncode is None and not stops and os.getppid() == parent:
        with suppress(subprocess.TimeoutExpired):
            server.wait(POLL_SECONDS)
    os.killpg(os.getpid(), signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        server.wait(GRACE_SECONDS)
    server.kill()
    server.wait()
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
