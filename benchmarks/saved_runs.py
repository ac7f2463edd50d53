"""How listing and showing saved runs slow down as the runs pile up."""

import asyncio
import os
import secrets
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from support.command_line import COMMAND
from support.openai_mock import OpenAIMock

from . import Figure
from .model import REPLY
from .timing import side_by_side

FEW, MANY = 100, 10_000
TABLES = {"runs": "id", "checkpoints": "thread_id", "writes": "thread_id"}


def measure() -> list[Figure]:
    with TemporaryDirectory() as few, TemporaryDirectory() as many:
        return asyncio.run(_measure(few, many))


async def _measure(few: str, many: str) -> list[Figure]:
    first_of_few, first_of_many = _fill(few, FEW), _fill(many, MANY)
    list_few, list_many, show_few, show_many, langgraph = await side_by_side(
        partial(_command, few, COMMAND, "runs"),
        partial(_command, many, COMMAND, "runs"),
        partial(_command, few, COMMAND, "show", first_of_few[:8]),
        partial(_command, many, COMMAND, "show", first_of_many[:8]),
        partial(_command, few, sys.executable, "-c", "import langgraph.graph"),
        repeats=11,
    )
    return [
        (f"`ripieno runs` with {MANY:,} saved runs, against {FEW}", list_many / list_few, "at most 1.5"),
        ("the same for `ripieno show` of the oldest", show_many / show_few, "at most 1.5"),
        ("that `ripieno show`, against importing `langgraph.graph`", show_many / langgraph, "at most 0.35"),
    ]


def _fill(home: str, count: int) -> str:
    """Asks one question, and copies its rows under new ids. Gives the first run's id."""
    with OpenAIMock(REPLY) as model:
        variables = os.environ | model.env | {"RIPIENO_HOME": home}
        ask = [COMMAND, "ask", "Six sevens?", "-m", "openai:mock", "--form", "exact"]
        subprocess.run(ask, env=variables, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    with closing(sqlite3.connect(Path(home) / "runs.sqlite")) as database, database:
        [(first,)] = database.execute("SELECT id FROM runs")
        for table in TABLES:
            database.execute(f"CREATE TEMP TABLE copied_{table} AS SELECT * FROM {table}")
        for _ in range(count - 1):
            run_id = secrets.token_hex(5)
            for table, key in TABLES.items():
                database.execute(f"UPDATE copied_{table} SET {key} = ?", (run_id,))
                database.execute(f"INSERT INTO {table} SELECT * FROM copied_{table}")
    return first


async def _command(home: str, *words: str) -> None:
    variables = os.environ | {"RIPIENO_HOME": home}
    await asyncio.to_thread(subprocess.run, words, env=variables, stdout=subprocess.DEVNULL, check=True)
