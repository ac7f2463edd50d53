"""Writes the command reference, and the README's drawings of the graphs, from the code."""

import re
from pathlib import Path

import click

from ripieno.cli.main import ripieno
from ripieno.cli.options import MCP_DETAILS, SETTINGS
from ripieno.graphs.skipping import NO_CHECK, NO_PROGRAM
from ripieno.graphs.strategies import compiled
from ripieno.methods.reasoning.table import DEBATERS

ROOT = Path(__file__).parents[1]
SHARED_FLAGS = [*SETTINGS, *MCP_DETAILS]
# The nodes of the methods, and those that seat and prepare them, are drawn as one.
FOLDED = {
    **dict.fromkeys(["round", "prepare", "attempt", *DEBATERS], "agents"),
    **dict.fromkeys(["lint", "tester", "trial", "arbiter"], "tests"),
    "confronter": "examiner",
}
# Nodes and edges' labels that are not drawn: the reading of long files or a draft, and the exits at a limit.
LEFT_OUT = {"__end__", "read", "gather", "draft", "at a limit", "out of time"}
# Nor are the shortcuts past a node that has nothing to do.
LEFT_OUT |= {NO_CHECK, NO_PROGRAM}
# The stage that `auto` is in when it leaves each of these nodes.
STAGES = {
    "agents": "answering",
    "write": "answering",
    "witness": "answering",
    "calculate": "calculating",
    "conductor": "conducting",
    "expert": "conducting",
}
MOST_ARROWS_ACROSS = 8
"""A larger drawing runs down the page, since a page's width would shrink its words."""

INTRODUCTION = """\
# Commands

This page lists every command and flag. `docs/generate.py` writes it from the commands' own help.

A command prints only its result on standard output, so you can pipe it or save it to a file. Progress goes to
standard error. The exit status tells a script how the command ended.

| Exit status | Meaning |
|---|---|
| 0 | There is an answer. |
| 1 | There is no answer, or a batch or an evaluation reached one of its totals. |
| 2 | The usage or the input is wrong. |
| 3 | A provider, a sandbox or an MCP server failed. The work can be continued. |
| 130 | The command was interrupted. |
"""


def pages() -> dict[Path, str]:
    readme = ROOT / "README.md"
    drawings = r"(<!-- drawn from (\w+) -->\n```mermaid\n).*?```"
    drawn = re.sub(
        drawings, lambda old: f"{old[1]}{drawing(old[2])}\n```", readme.read_text(), flags=re.DOTALL
    )
    return {readme: drawn, ROOT / "docs" / "commands.md": reference()}


def drawing(strategy: str) -> str:
    paths = main_paths(strategy)
    arrows: dict[frozenset[str], str] = {}
    for (source, target), label in paths.items():
        arrow = "<-->" if (target, source) in paths else f"-->|{label}|" if label else "-->"
        arrows.setdefault(frozenset((source, target)), f"  {source} {arrow} {target}")
    return "\n".join([f"flowchart {'LR' if len(arrows) <= MOST_ARROWS_ACROSS else 'TB'}", *arrows.values()])


def main_paths(strategy: str) -> dict[tuple[str, str], str | None]:
    """The label of each edge that is drawn, in the order that a run can reach them."""
    edges = [
        (FOLDED.get(edge.source, edge.source), FOLDED.get(edge.target, edge.target), edge.data)
        for edge in compiled(strategy).get_graph().edges
        if not LEFT_OUT & {edge.source, edge.target, edge.data}
    ]
    # A node that every stage shares would tangle the drawing, so each stage's arrow passes through it.
    onward = {(source, label): target for source, target, label in edges if label in STAGES.values()}
    reached = [target for source, target, _ in edges if source == "begin"]
    paths = {}
    for node in reached:
        for source, target, label in edges:
            while (target, STAGES.get(source)) in onward:
                target = onward[target, STAGES[source]]
            if source == node != target:
                paths[source, target] = label
                if target not in reached:
                    reached.append(target)
    return paths


def reference() -> str:
    sections = [section(name, command) for name, command in ripieno.commands.items()]
    settings = click.HelpFormatter(width=110)
    settings.write_dl([row for flag in SHARED_FLAGS if (row := flag.get_help_record(click.Context(ripieno)))])
    return "\n".join([INTRODUCTION, *sections, f"## Settings\n\n```text\n{settings.getvalue()}```\n"])


def section(name: str, command: click.Command) -> str:
    own = [flag for flag in command.params if flag not in SHARED_FLAGS]
    shown = click.Command(name, params=own, help=command.help, epilog=command.epilog, add_help_option=False)
    text = shown.get_help(click.Context(shown, info_name=f"ripieno {name}", terminal_width=110))
    more = "\nIt also takes the [settings](#settings).\n" if len(own) < len(command.params) else ""
    return f"## {name}\n\n```text\n{text}\n```\n{more}"


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
