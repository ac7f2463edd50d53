"""The process that fetches and serves one model. It lives until its standard input closes."""

import json
import os
import signal
import sys
from pathlib import Path

import xllamacpp

from ...state.errors import RipienoError
from .names import parse
from .store import obtain

SLOTS = 8
CONTEXT_TOKENS = 8192
SHARED_TOKENS = 24576


def parameters(key: str, model: Path, projector: Path | None = None) -> xllamacpp.CommonParams:
    params = xllamacpp.CommonParams()
    params.model.path = str(model)
    params.mmproj.path = str(projector or "")
    params.api_keys = [key]
    params.ui = False
    params.endpoint_slots = False
    params.verbosity = 1
    params.warmup = False
    params.fit_params = False
    params.n_parallel = SLOTS
    params.kv_unified = True
    params.n_ctx = SHARED_TOKENS
    params.kv_unified_per_slot = CONTEXT_TOKENS
    params.cache_ram_mib = 1024
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = len(os.sched_getaffinity(0))
    return params


def main() -> None:
    order = json.loads(sys.stdin.readline())
    try:
        files = obtain(parse(order["name"]), Path(order["cache"]))
    except RipienoError as error:
        print(json.dumps({"error": type(error).__name__, "message": str(error)}), flush=True)
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    server = xllamacpp.Server(parameters(order["key"], *files))
    print(json.dumps({"address": server.listening_address}), flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
