"""The process that fetches and serves one model. It lives until its standard input closes."""

# xllamacpp ships no type stubs.
# pyright: reportAttributeAccessIssue=false

import json
import os
import re
import signal
import sys
import tempfile
import threading
from pathlib import Path

import xllamacpp

from ...state.errors import InputError, RipienoError
from .names import CONTEXT_TOKENS, parse
from .store import obtain

# A processor multiplies four rows at a time, so more slots cost memory and add little speed.
MOST_SLOTS = 4
# A slot of a small model takes up to 1.5 GiB, and most of the machine is left to the user.
MACHINE_BYTES_PER_SLOT = 5 * 2**30
SAVED_PREFIX_MIB_PER_SLOT = 384
ERRORS_ONLY = 1


def main() -> None:
    """Read an order from standard input, and report an address or an error on standard output."""
    order = json.loads(sys.stdin.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    reports = os.fdopen(os.dup(1), "w")
    try:
        files = obtain(parse(order["name"]), Path(order["cache"]))
        server = _load(order["name"], parameters(order["key"], *files))
    except RipienoError as error:
        print(json.dumps({"error": type(error).__name__, "message": str(error)}), file=reports, flush=True)
        os._exit(1)
    # From here on, Ctrl-C in a notebook cancels a call and leaves the model loaded.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    print(json.dumps({"address": server.listening_address}), file=reports, flush=True)
    threading.Event().wait()


def parameters(key: str, model: Path, projector: Path | None = None) -> xllamacpp.CommonParams:
    memory = max(device["memory_total"] for device in xllamacpp.get_device_info())
    slots = min(max(memory // MACHINE_BYTES_PER_SLOT, 1), MOST_SLOTS)
    params = xllamacpp.CommonParams()
    params.model.path = str(model)
    params.mmproj.path = str(projector or "")
    params.api_keys = [key]
    params.ui = params.endpoint_slots = False
    params.verbosity = ERRORS_ONLY
    # At a few tokens a second, a model that thinks first would take minutes over every call.
    params.default_template_kwargs = {"enable_thinking": "false"}
    params.enable_reasoning = 0
    params.warmup = params.fit_params = False
    # Weights are repacked as they load, so a mapped file would hold them twice.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    # Every slot has room for a whole context: when a shared cache fills, all calls in it fail.
    params.n_parallel = slots
    params.n_ctx = slots * CONTEXT_TOKENS
    params.kv_unified = True
    params.kv_unified_per_slot = CONTEXT_TOKENS
    params.cache_idle_slots = False
    params.cache_ram_mib = slots * SAVED_PREFIX_MIB_PER_SLOT
    # Other calls, and cancellations, wait while a batch of prompt is read.
    params.n_batch = params.n_ubatch
    return params


def _load(name: str, params: xllamacpp.CommonParams) -> xllamacpp.Server:
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        try:
            return xllamacpp.Server(params)
        except RuntimeError as error:
            log.seek(0)
            causes = re.findall(r"\bE (.+)", log.read().decode(errors="replace"))
            raise InputError(
                f"llama.cpp can't load {name} ({causes[0] if causes else error}). Check that the file is "
                "whole and fits in memory, or name another model."
            ) from None


def _exit_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)
