"""Starting a model's server. In a process of its own, llama.cpp can't print to, stall or crash ours."""

import json
import os
import secrets
import subprocess
import sys
import threading
from typing import NamedTuple

from ...state.environment import Access, cache_folder
from ...state.errors import InputError, ServiceError

# Ctrl-C ends a download or a conversion at once and with no traceback, which frees the waiting thread.
PROGRAM = f"""
import signal
signal.signal(signal.SIGINT, signal.SIG_DFL)
from {__package__}.server import main
main()
"""


class Running(NamedTuple):
    process: subprocess.Popen[str]
    access: Access


_starting: dict[str, threading.Lock] = {}
_running: dict[str, Running] = {}


def start_embedded(name: str) -> Access:
    """The key and base URL of this model's server. Blocks while the first call fetches and loads it."""
    with _starting.setdefault(name, threading.Lock()):
        if name not in _running or _running[name].process.poll() is not None:
            _running[name] = _launch(name)
        return _running[name].access


def _launch(name: str) -> Running:
    key = secrets.token_urlsafe(32)
    order = json.dumps({"name": name, "key": key, "cache": str(cache_folder())})
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        # Threads that spin while they wait crawl on a busy machine.
        env={"OMP_WAIT_POLICY": "passive", "HF_HUB_VERBOSITY": "error", **os.environ},
    )
    assert process.stdin and process.stdout
    print(order, file=process.stdin, flush=True)
    report = json.loads(process.stdout.readline() or "{}")
    if "address" in report:
        return Running(process, Access(key, f"{report['address']}/v1"))
    process.communicate()
    failure = InputError if report.get("error") == InputError.__name__ else ServiceError
    raise failure(
        report.get("message")
        or f"The model {name} stopped while starting (exit status {process.returncode}). If it was not "
        "interrupted, it may need more memory than is free."
    )
