"""Postgres, Redis and two Aegra workers, all on loopback."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from .servers import ROOT, Process, clean_environment, free_port, responds

AEGRA = [sys.executable, "-m", "uvicorn", "aegra_api.main:app", "--host", "127.0.0.1", "--port"]
CONFIG = {"AEGRA_CONFIG": str(ROOT / "langgraph.json")}


def missing():
    programs = ("initdb", "postgres", "pg_isready", "redis-server", "redis-cli")
    absent = [program for program in programs if not shutil.which(program)]
    return absent if importlib.util.find_spec("aegra_api") else [*absent, "aegra-api"]


def _succeeds(*command):
    return lambda: subprocess.run(list(map(str, command)), capture_output=True).returncode == 0


@contextmanager
def _postgres(log, port):
    # Postgres will not run as root, and another user can't enter pytest's folders.
    user = "nobody" if os.geteuid() == 0 else None
    with TemporaryDirectory() as data:
        if user:
            shutil.chown(data, user)
        options = {"user": user, "cwd": data, "env": clean_environment()}
        subprocess.run(
            ["initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "-N", data],
            check=True,
            stdout=subprocess.DEVNULL,
            **options,
        )
        command = ["postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        ready = _succeeds("pg_isready", "-h", "127.0.0.1", "-p", port)
        with Process(command, log, ready, stops_on=signal.SIGINT, **options) as postgres:
            yield postgres


@contextmanager
def cluster(folder: Path, **variables):
    database, queue = free_port(), free_port()
    environment = clean_environment(
        **CONFIG,
        DATABASE_URL=f"postgresql://test@127.0.0.1:{database}/postgres",
        REDIS_URL=f"redis://127.0.0.1:{queue}/0",
        REDIS_BROKER_ENABLED="true",
        AEGRA_CHECKPOINT_DURABILITY="sync",
        CRON_ENABLED="false",
        # 30 runs at once on each, so that neither can take all of 50.
        WORKER_COUNT="1",
        N_JOBS_PER_WORKER="30",
        **variables,
    )

    def worker(name):
        port = free_port()
        url = f"http://127.0.0.1:{port}"
        process = Process([*AEGRA, port], folder / name, lambda: responds(f"{url}/live"), env=environment)
        process.url = url
        return process

    redis = Process(
        ["redis-server", "--bind", "127.0.0.1", "--port", queue, "--save", ""],
        folder / "redis.log",
        _succeeds("redis-cli", "-h", "127.0.0.1", "-p", queue, "ping"),
    )
    with ExitStack() as stack:
        yield SimpleNamespace(
            postgres=stack.enter_context(_postgres(folder / "postgres.log", database)),
            redis=stack.enter_context(redis),
            # One after the other, since the first creates the tables.
            first=stack.enter_context(worker("first.log")),
            second=stack.enter_context(worker("second.log")),
        )
