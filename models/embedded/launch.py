"""Starting a model's server. In a process of its own, llama.cpp can't print to, stall or crash ours."""

import json
import os
import secrets
import subprocess
import sys
import threading

from ...state import errors
from ...state.environment import Access, cache_folder

_starting = threading.Lock()
_servers: dict[str, tuple[subprocess.Popen[str], Access]] = {}


def start_embedded(name: str) -> Access:
    """The key and base URL of this model's server, which is started on first use."""
    with _starting:
        if name not in _servers or _servers[name][0].poll() is not None:
            _servers[name] = _launch(name)
        return _servers[name][1]


def _launch(name: str) -> tuple[subprocess.Popen[str], Access]:
    key = secrets.token_urlsafe(32)
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        # Threads that spin while they wait crawl on a busy machine.
        env={"OMP_WAIT_POLICY": "passive", **os.environ},
    )
    assert process.stdin and process.stdout
    print(
        json.dumps({"name": name, "key": key, "cache": str(cache_folder())}), file=process.stdin, flush=True
    )
    report = json.loads(process.stdout.readline())
    if "error" in report:
        raise getattr(errors, report["error"])(report["message"])
    return process, Access(key, f"{report['address']}/v1")
