"""The operator's MCP servers, and what a run keeps of their tools."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from os import PathLike
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

McpSource = str | PathLike[str] | Mapping[str, Any]
"""An `mcpServers` file, or what one holds."""
Pairs = tuple[tuple[str, str], ...]
HAS_ACTING_TOOLS = "x-has-acting-tools"
"""In a LangGraph server's schema of its settings: whether its operator allows a tool that changes things."""


@dataclass(frozen=True)
class Server:
    """Equal servers share a session. Any field but the name may hold a secret, so none is ever shown."""

    name: str
    transport: Literal["stdio", "http", "sse"] = field(repr=False)
    command: tuple[str, ...] = field(repr=False)
    env: Pairs = field(repr=False)
    cwd: str = field(repr=False)
    url: str = field(repr=False)
    headers: Pairs = field(repr=False)
    only: tuple[str, ...] | None = field(repr=False)
    hidden: tuple[str, ...] = field(repr=False)
    secrets: frozenset[str] = field(repr=False)
    digest: str = field(repr=False)
    """Of all that the file says of it, less its credentials, so that renewing one changes nothing."""

    def offers(self, tool: str) -> bool:
        return tool not in self.hidden and (self.only is None or tool in self.only)


@dataclass(frozen=True)
class Mcp:
    """What `read_mcp` gives. No JSON value stands for one, so a graph's caller can't name a server."""

    servers: tuple[Server, ...]
    allow_tools: tuple[str, ...]
    tool_seconds: float

    def allows(self, server: str, tool: str, *, read_only: bool) -> bool:
        return read_only or any(matches(pattern, server, tool) for pattern in self.allow_tools)


def matches(pattern: str, server: str, tool: str) -> bool:
    return fnmatchcase(f"{server}/{tool}" if "/" in pattern else tool, pattern)


class McpTool(TypedDict):
    """A tool as its server listed it when the run began."""

    expert: str
    """The name that the conductor knows it by: its own, unless another expert has that."""
    server: str
    name: str
    description: str
    schema: str
    """Of its arguments, as JSON text."""
    read_only: bool
    allowed: bool
    instructions: NotRequired[str]
    """What its server says of using all its tools. Only the first of them that may run has it."""
