"""Runs each benchmark in a process of its own, so that none warms or swells another."""

import importlib
import subprocess
import sys

NAMES = [
    "startup",
    "answers",
    "debates",
    "batches",
    "reviews",
    "bills",
    "saved_runs",
    "long_runs",
    "scoring",
    "runner_memory",
    "serve_load",
    "rate_limits",
    "mcp_server",
    "peer",
    "embedded",
    "pdfs",
    "tables",
]


def main(names: list[str]) -> int:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no benchmark {unknown.pop()!r}. Use any of: {', '.join(NAMES)}.")
    if len(names) > 1:
        return max(subprocess.call([sys.executable, "-m", "benchmarks", name]) for name in names)
    for what, ratio, target in importlib.import_module(f"benchmarks.{names[0]}").measure():
        print(f"| {what} | {ratio:.3f} | {target} |", flush=True)
    return 0


sys.exit(main(sys.argv[1:] or NAMES))
