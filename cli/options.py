"""Flags that several commands share. They restate `Settings`, whose import is too slow for `--help`."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ..state.errors import InputError
from .mcp_flags import lasting_path, started
from .terminal import note

Command = Callable[..., Any]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _flag(*names: str, about: str, **details: Any) -> click.Option:
    return click.Option(names, help=about, **details)


SETTINGS = [
    _flag("-m", "--model", metavar="MODEL", about="openai:NAME, google_genai:NAME, local, and so on."),
    _flag("--expert-model", metavar="MODEL", about="The experts' model. Default: --model."),
    _flag("--judge-model", metavar="MODEL", about="The model that disagreements go to. Default: --model."),
    _flag("--form", type=click.Choice(["exact", "text", "code"]), about="Default: auto's plan decides."),
    _flag(
        "--cross-check/--no-cross-check",
        default=None,
        about="Spend further calls on examining a text or testing code. Default: on.",
    ),
    _flag("--agent", "agents", multiple=True, metavar="METHOD[=MODEL]", about="A debater. Repeat it."),
    _flag("--expert", "experts", multiple=True, metavar="NAME=MODEL", about="An expert on its own model."),
    _flag("--mcp", metavar="FILE.json", about="An mcpServers file. The servers' tools become experts."),
    _flag("--rounds", type=int, about="Default: 16 for meta, 5 for auto's conductor, 2 for a debate."),
    _flag("--samples", type=int, about="Samples for self-consistency. Default: 5."),
    _flag(
        "--temperature", type=float, about="Default: the provider's in auto, else 0.1, or 0.7 for samples."
    ),
    _flag("--sampling", multiple=True, metavar="NAME=VALUE", about="Such as top_p=0.9 or seed=1. Repeat it."),
    _flag("--reasoning-effort", metavar="LEVEL", about="For models that think: low, medium or high."),
    _flag(
        "--service-tier",
        type=click.Choice(["flex", "default", "priority"]),
        about="flex is slower, at half the price. priority is faster and dearer.",
    ),
    _flag("--reply-tokens", type=int, about="The longest reply of one call."),
    _flag("--context-tokens", type=int, about="The model's window. Default: by its name, else 32000."),
    _flag("--text-only/--no-text-only", default=None, about="Send files without their pages and pictures."),
    _flag("--concurrency", type=int, about="Calls in flight per model. Default: 512, or 32 under strain."),
    _flag("--sandbox", type=click.Choice(["local", "e2b", "off"]), about="Default: local."),
    _flag("--program-seconds", type=float, about="A program's time limit. Default: 10."),
    _flag("--program-memory", type=int, metavar="MB", about="A program's memory limit. Default: 1024."),
    _flag("--program-output", type=int, about="Characters of a program's output. Default: 8000."),
    _flag("--max-calls", type=int, about="The most model calls for a question. Default: 100."),
    _flag("--max-tokens", type=int, about="The most tokens for a question."),
    _flag("--max-cost", type=float, metavar="USD", about="The most money for a question."),
    _flag("--timeout", type=float, metavar="SECONDS", about="The most time for a question."),
]
MCP_DETAILS = [
    _flag(
        "--allow-tool",
        "allow_tools",
        multiple=True,
        metavar="[SERVER/]TOOL",
        about="An MCP tool that may run though it is not read-only. * matches anything. Repeat it.",
    ),
    _flag("--tool-seconds", type=float, about="An MCP server's time to start, and for a call. Default: 60."),
]


def settings_options(command: Command) -> Command:
    """Add a flag for each setting. The command receives those that were given, as `Settings` takes them."""

    @wraps(command)
    def with_servers(settings: dict[str, Any], **values: Any) -> Any:
        if settings.keys() & {"mcp", "allow_tools", "tool_seconds"}:
            settings = started(settings)
        return command(settings=settings, **values)

    return saved_settings_options(with_servers)


def saved_settings_options(command: Command) -> Command:
    """The same flags as plain JSON, for a run that stores them. Of MCP servers it holds only the path."""
    flags = [*SETTINGS, *MCP_DETAILS]

    @wraps(command)
    def with_settings(**values: Any) -> Any:
        given = {str(flag.name): values.pop(str(flag.name)) for flag in flags}
        settings = {name: value for name, value in given.items() if value not in (None, ())}
        settings |= {name: read(settings[name]) for name, read in _READERS.items() if name in settings}
        return command(settings=settings, **values)

    vars(with_settings).setdefault("__click_params__", []).extend(reversed(flags))
    return with_settings


def check_options(command: Command) -> Command:
    """Add --check and --tests. The command receives the check's source, as `check`."""

    @click.option("--check", type=FILE, help="A Python file whose check(answer) must return True.")
    @click.option("--tests", type=FILE, help="A pytest file that imports the answer as `solution`.")
    @wraps(command)
    def with_check(check: Path | None, tests: Path | None, **values: Any) -> Any:
        from ..tools.checks import check_from_tests
        from ..tools.text_files import read_text

        if check and tests:
            raise InputError("Give --check or --tests, not both.")
        source = read_text(path) if (path := check or tests) else None
        if source is not None and not source.strip():
            raise InputError(f"{path} is empty, so it would check nothing.")
        return command(check=check_from_tests(source) if source and tests else source, **values)

    return with_check


def draft_options(command: Command) -> Command:
    """Add --draft and --draft-file. The command receives the text, as `draft`."""

    @click.option("--draft", metavar="TEXT", help="An answer that you already have, to be checked.")
    @click.option("--draft-file", type=FILE, help="The same, from a text file.")
    @wraps(command)
    def with_draft(draft: str | None, draft_file: Path | None, **values: Any) -> Any:
        from ..tools.text_files import read_text

        if draft is not None and draft_file:
            raise InputError("Give --draft or --draft-file, not both.")
        return command(draft=read_text(draft_file) if draft_file else draft, **values)

    return with_draft


examples_option = click.option(
    "--examples",
    type=FILE,
    help="A reviewed output, or any table with right answers. The nearest few are shown to the model.",
)


def instruction_options(command: Command) -> Command:
    """Add --system, --schema and --choice. The command receives those that were given, as `inputs`."""

    @click.option("--system", metavar="TEXT", help="Standing instructions, for every call that answers.")
    @click.option("--schema", type=FILE, help="A JSON Schema that the answer must fit.")
    @click.option("--choice", "choices", multiple=True, metavar="X", help="A possible answer. Repeat it.")
    @wraps(command)
    def with_inputs(system: str | None, schema: Path | None, choices: tuple[str, ...], **values: Any) -> Any:
        inputs = {name: value for name, value in (("system", system), ("choices", list(choices))) if value}
        return command(inputs=inputs | ({"schema": _read_schema(schema)} if schema else {}), **values)

    return with_inputs


def _read_schema(path: Path) -> Any:
    from ..answers.structured.schemas import schema_text
    from ..tools.text_files import read_text

    text = read_text(path)
    try:
        return json.loads(schema_text(json.loads(text)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def complete_strategy(_context: click.Context, _flag: click.Parameter, typed: str) -> list[str]:
    from ..graphs.strategies import STRATEGIES

    return [name for name in STRATEGIES if name.startswith(typed)]


def with_model(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings with the model named, so that a run goes on with the model that it began with."""
    from ..models.names import NoModelError, default_model

    try:
        return {**settings, "model": settings.get("model") or default_model()}
    except NoModelError:
        note("No model or key is set, so the small embedded model (local) answers.")
        return {**settings, "model": "local"}


def _named_model(entry: str) -> tuple[str, str]:
    name, _, model = entry.partition("=")
    if not (name and model):
        raise InputError(f"--expert takes NAME=MODEL, such as Lawyer=openai:NAME, not {entry!r}.")
    return name, model


def _named_value(entry: str) -> tuple[str, Any]:
    name, _, value = (part.strip() for part in entry.partition("="))
    if not (name and value):
        raise InputError(f"--sampling takes NAME=VALUE, such as top_p=0.9, not {entry!r}.")
    with suppress(ValueError, RecursionError):
        value = json.loads(value)
    return name.replace("-", "_"), value


_READERS: dict[str, Callable[[Any], Any]] = {
    "agents": list,
    "experts": lambda entries: dict(map(_named_model, entries)),
    "sampling": lambda entries: dict(map(_named_value, entries)),
    "mcp": lasting_path,
    "allow_tools": list,
}
