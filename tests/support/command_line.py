"""The `ripieno` command, in this process or as a program, and the folder that it saves runs in."""

import json
import os
import sys
from pathlib import Path

from click.testing import CliRunner

from ripieno.cli.main import ripieno

COMMAND = str(Path(sys.executable).with_name("ripieno"))


def cli(*arguments, **options):
    return CliRunner().invoke(ripieno, arguments, catch_exceptions=False, **options)


def run_ids():
    """The earliest first."""
    return [run["id"] for run in reversed(json.loads(cli("runs", "--json").stdout))]


def stored_files():
    return [path for path in Path(os.environ["RIPIENO_HOME"]).rglob("*") if path.is_file()]


def files_holding(text):
    return [path.name for path in stored_files() if text in path.name or text.encode() in path.read_bytes()]
