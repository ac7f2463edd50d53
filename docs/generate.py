"""Writes the command reference, and the README's drawings of the graphs, from the code."""

import re
from pathlib import Path

import click

from ripieno.cli.main import ripieno
from ripieno.cli.options import SETTINGS
from ripieno.graphs.strategies import compiled

ROOT = Path(__file__).parents[1]

INTRODUCTION = """\
# Commands

Standard output carries only the result, and progress goes to standard error.
`docs/generate.py` writes this page.

| Exit status | Meaning |
|---|---|
| 0 | an answer |
| 1 | no answer, or a total was reached |
| 2 | wrong usage or input |
| 3 | a provider or a sandbox failed; the work can be continued |
| 130 | interrupted |
"""


def pages() -> dict[Path, str]:
    readme = ROOT / "README.md"
    drawings = r"(<!-- drawn from (\w+) -->\n```mermaid\n).*?```"
    drawn = re.sub(
        drawings, lambda old: f"{old[1]}{drawing(old[2])}\n```", readme.read_text(), flags=re.DOTALL
    )
    return {readme: drawn, ROOT / "docs" / "commands.md": reference()}


def drawing(strategy: str) -> str:
    graph = compiled(strategy).get_graph()
    names = {
        name: f"n{number}[{name}]" for number, name in enumerate(graph.nodes) if not name.startswith("__")
    }
    arrows = [
        f"  {names[edge.source]} {f'-. {edge.data} .->' if edge.data else '-->'} {names[edge.target]}"
        for edge in graph.edges
        if edge.source in names and edge.target in names
    ]
    return "\n".join(["flowchart LR", *arrows])


def reference() -> str:
    sections = [section(name, command) for name, command in ripieno.commands.items()]
    settings = click.HelpFormatter(width=110)
    settings.write_dl([row for flag in SETTINGS if (row := flag.get_help_record(click.Context(ripieno)))])
    return "\n".join([INTRODUCTION, *sections, f"## Settings\n\n```text\n{settings.getvalue()}```\n"])


def section(name: str, command: click.Command) -> str:
    own = [flag for flag in command.params if flag not in SETTINGS]
    shown = click.Command(name, params=own, help=command.help, epilog=command.epilog, add_help_option=False)
    text = shown.get_help(click.Context(shown, info_name=f"ripieno {name}", terminal_width=110))
    more = "\nIt also takes the [settings](#settings).\n" if len(own) < len(command.params) else ""
    return f"## {name}\n\n```text\n{text}\n```\n{more}"


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
