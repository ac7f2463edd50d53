"""Reads the `mcpServers` file that desktop assistants and editors keep. No error repeats a value from it."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from io import StringIO
from pathlib import Path
from typing import Annotated, Any, Literal

from dotenv import dotenv_values
from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, HttpUrl, ValidationError

from ...state.environment import access, variable
from ...state.errors import InputError
from ...state.mcp import Mcp, McpSource, Server
from ...state.settings import Amount
from ..documents.files import read_text
from .secrets import credentials, secrets

TOOL_SECONDS = 60
MAX_CHARACTERS = 1_000_000
MAX_VALUE = 20_000
MAX_SERVERS = 50

_EXAMPLE = '{"mcpServers": {"NAME": {"command": "…", "args": ["…"]}}}'
_STRING = r'("(?:\\.|[^"\\])*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])", re.DOTALL)
_VARIABLE = re.compile(r"\$\{(?:env:)?(input:[\w.-]+|\w+|/)(?::-([^{}]*+))?\}")
_TRANSPORTS: dict[str, Literal["stdio", "http", "sse"]] = {
    "stdio": "stdio",
    "http": "http",
    "streamablehttp": "http",
    "sse": "sse",
}


def _as_text(value: Any) -> Any:
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _spelt(*names: str, default: Any = None) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


_Text = Annotated[str, Field(max_length=MAX_VALUE), BeforeValidator(_as_text)]


class _Entry(BaseModel):
    """Other programs keep fields of their own here, which are ignored."""

    model_config = ConfigDict(hide_input_in_errors=True)

    transport: str | None = _spelt("type", "transport", "transportType")
    command: _Text = ""
    args: list[_Text] = []
    env: dict[str, _Text | None] = {}
    env_file: _Text = _spelt("envFile", default="")
    cwd: _Text = ""
    url: _Text = _spelt("url", "serverUrl", "httpUrl", default="")
    headers: dict[str, _Text] = {}
    disabled: bool = False
    enabled: bool = True
    only: list[str] | None = _spelt("includeTools")
    hidden: list[str] = _spelt("excludeTools", "disabledTools", default=[])


class _Details(BaseModel):
    allow_tools: list[str] | None
    tool_seconds: Amount | None


def _problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{problem['loc'][0]} is wrong: {problem['msg'].lower()}."


def read_mcp(
    source: McpSource, *, allow_tools: Sequence[str] | None = None, tool_seconds: float | None = None
) -> Mcp:
    """The servers of an `mcpServers` file or dictionary, for the setting `mcp`. It starts none of them.

    A tool that its server does not mark read-only runs only if it is among `allow_tools`, as `TOOL` or
    `SERVER/TOOL`, where `*` stands for anything. A server has `tool_seconds` to start, and for each call.
    """
    try:
        details = _Details.model_validate({"allow_tools": allow_tools, "tool_seconds": tool_seconds})
    except ValidationError as error:
        raise InputError(f"The setting {_problem(error)}") from None
    if isinstance(source, Mapping):
        servers = _servers(source, "The setting mcp", Path.cwd())
    # The file's text or a URL, given in place of its path, would be repeated in "Can't read …".
    elif isinstance(source, str | os.PathLike) and not re.search(r'":|://', str(source)):
        path = Path(source).expanduser().absolute()
        project = path.parent.parent if path.parent.name in (".vscode", ".cursor") else path.parent
        servers = _servers(_parse(path), str(path), project)
    else:
        raise InputError(f"mcp must be the path of a file, or in Python a dictionary, like {_EXAMPLE}.")
    return Mcp(servers, tuple(sorted(set(details.allow_tools or ()))), details.tool_seconds or TOOL_SECONDS)


def with_mcp(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings as `Settings` takes them, from the operator's keywords or flags. Never give it a caller's."""
    rest = dict(settings)
    details = {name: rest.pop(name, None) for name in ("allow_tools", "tool_seconds")}
    if (source := rest.get("mcp")) is not None and not isinstance(source, Mcp):
        return rest | {"mcp": read_mcp(source, **details)}
    if given := next((name for name, value in details.items() if value not in (None, [], ())), None):
        advice = "Give it to read_mcp." if source else "Name them with --mcp, or the setting mcp."
        raise InputError(f"{given} goes with a file of MCP servers. {advice}")
    return rest


def _parse(path: Path) -> Any:
    text = read_text(path)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} has over {MAX_CHARACTERS:,} characters. Copy its servers to a new file.")
    # Editors allow comments and last commas. Blanking them keeps the line numbers.
    for extra in (_COMMENT, _LAST_COMMA):
        text = extra.sub(lambda found: found[1] or re.sub(r".", " ", found[0]), text)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        reason = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
    except RecursionError:
        reason = "it is nested too deeply"
    except ValueError as error:
        reason = str(error)
    raise InputError(f"{path} is not valid JSON: {reason}.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if found.setdefault(name, value) != value:
            raise ValueError(f"{name!r:.60} is given twice")
    return found


def _servers(config: Any, place: str, project: Path) -> tuple[Server, ...]:
    # VS Code's own settings hold them under "mcp". LangChain's clients take them with no heading.
    for heading in ("mcpServers", "mcp", "servers"):
        if isinstance(config, Mapping) and heading in config and not _is_entry(config[heading]):
            config = config[heading]
    if not isinstance(config, Mapping) or not any(isinstance(one, Mapping) for one in config.values()):
        raise InputError(f"{place} names no MCP server. It should look like {_EXAMPLE}.")
    servers = []
    for name, given in config.items():
        try:
            entry = _entry(given)
            if entry.enabled and not entry.disabled:
                servers.append(_server(str(name), entry, project))
        except InputError as error:
            raise InputError(f"{place}, server {name!r:.60}: {error}") from None
    if not servers:
        raise InputError(f"{place} has only disabled servers. Enable one, or leave it out.")
    if len(servers) > MAX_SERVERS:
        raise InputError(f"{place} has {len(servers)} servers, and the limit is {MAX_SERVERS}. Disable some.")
    return tuple(servers)


def _is_entry(value: Any) -> bool:
    return isinstance(value, Mapping) and isinstance(value.get("command") or value.get("url"), str)


def _entry(given: Any) -> _Entry:
    if not isinstance(given, Mapping):
        raise InputError("It must be an object with a command or a url.")
    try:
        return _Entry.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise InputError(f"Its {_problem(error)}") from None


class _Variables:
    """Fills in `${NAME}`, and remembers what it took from the environment."""

    def __init__(self, project: Path) -> None:
        self.taken: dict[str, str] = {}
        self._built_in = {
            "workspaceFolder": str(project),
            "workspaceFolderBasename": project.name,
            "userHome": os.path.expanduser("~"),  # noqa: PTH111 (Path raises where there is no home)
            "pathSeparator": os.sep,
            "/": os.sep,
        }

    def fill(self, text: str) -> str:
        return _VARIABLE.sub(lambda found: self._value(found[1], found[2]), text)

    def _value(self, name: str, default: str | None) -> str:
        if name in self._built_in:
            return self._built_in[name]
        if name.startswith("input:"):
            raise InputError(
                f"Only an editor can ask for ${{{name}}}. Write ${{NAME}}, and set that variable."
            )
        if value := variable(name):
            return self.taken.setdefault(name, value)
        if default is None:
            raise InputError(f"The variable {name} is not set. Set it in your shell or in .env.")
        return default


def _server(name: str, entry: _Entry, project: Path) -> Server:
    variables = _Variables(project)
    url = variables.fill(entry.url).strip()
    transport = _transport(entry, url)
    command, env, headers, cwd = [], {}, {}, ""
    if transport == "stdio":
        command = [variables.fill(word) for word in (entry.command.strip(), *entry.args)]
        command[0], cwd = map(os.path.expanduser, (command[0], variables.fill(entry.cwd)))
        if entry.env_file:
            lines = StringIO(read_text(project / variables.fill(entry.env_file)))
            env = {key: text for key, text in dotenv_values(stream=lines, interpolate=False).items() if text}
        env |= {key: variables.fill(text) for key, text in entry.env.items() if text is not None}
    else:
        in_url = list(variables.taken)
        headers = {key.strip(): variables.fill(text).strip() for key, text in entry.headers.items()}
        _require_sendable(url, headers)
        for endpoint in in_url:
            for key in variables.taken:
                access(key, endpoint)  # A key from the shell never goes where .env points.
    named, words = [*env.items(), *headers.items(), *variables.taken.items()], [*command, url]
    said = json.dumps([name, transport, words, env, headers, cwd, entry.only, entry.hidden], sort_keys=True)
    for credential in sorted(credentials(named, words), key=lambda one: (-len(one), one)):
        said = said.replace(json.dumps(credential)[1:-1], "")
    return Server(
        name=name,
        transport=transport,
        command=tuple(command),
        env=tuple(env.items()),
        cwd=str(Path(cwd).absolute()),
        url=url,
        headers=tuple(headers.items()),
        only=None if entry.only is None else tuple(entry.only),
        hidden=tuple(entry.hidden),
        secrets=secrets(named, words),
        digest=blake2b(said.encode(), digest_size=8).hexdigest(),
    )


def _transport(entry: _Entry, url: str) -> Literal["stdio", "http", "sse"]:
    if entry.transport:
        transport = _TRANSPORTS.get(re.sub(r"[-_ ]", "", entry.transport.lower()))
        if transport is None:
            raise InputError("Its type must be stdio, http or sse.")
        if not (entry.command.strip() if transport == "stdio" else url):
            raise InputError(
                f"Its type is {transport}, so it needs a {'command' if transport == 'stdio' else 'url'}."
            )
        return transport
    if bool(entry.command.strip()) == bool(url):
        raise InputError("Give it either a command or a url.")
    if not url:
        return "stdio"
    return "sse" if url.partition("?")[0].rstrip("/").endswith("/sse") else "http"


def _require_sendable(url: str, headers: Mapping[str, str]) -> None:
    try:
        HttpUrl(url)
    except ValidationError:
        raise InputError("Its url must be a whole address, and begin with http:// or https://.") from None
    for name, value in headers.items():
        if not (re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) and re.fullmatch(r"[ -~]*", value)):
            raise InputError("Its headers must be names with values, each on one line and in ASCII.")
