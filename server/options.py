"""What the operator chooses about the server itself. How a run goes is in `policy`."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, cast, get_args

from ..state.environment import variable
from ..state.errors import InputError
from .keys import listed, server_keys

NoticeRule = Literal["streams", "always", "never"]

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?")


class ServerOptions(NamedTuple):
    origins: tuple[str, ...]
    """The web pages that may call."""
    dispute_notice: NoticeRule


def server_options(origins: Sequence[str] = (), dispute_notice: str | None = None) -> ServerOptions:
    """From these flags, else from their variables."""
    rule = dispute_notice or variable("RIPIENO_DISPUTE_NOTICE") or "streams"
    if rule not in get_args(NoticeRule):
        raise InputError(f"RIPIENO_DISPUTE_NOTICE must be one of: {', '.join(get_args(NoticeRule))}.")
    allowed = tuple(map(_as_a_browser_sends, origins or listed("RIPIENO_ALLOWED_ORIGINS")))
    return ServerOptions(allowed, cast(NoticeRule, rule))


def _as_a_browser_sends(given: str) -> str:
    origin = given.lower().removesuffix("/")
    if origin == "*" and not server_keys():
        raise InputError("The origin * would let every web page spend your money. Set RIPIENO_API_KEY first.")
    if origin != "*" and not _ORIGIN.fullmatch(origin):
        raise InputError(f"{given!r} is no origin. Give a scheme and a host, as in http://localhost:3000.")
    return origin.removesuffix({"http": ":80", "https": ":443"}.get(origin.partition(":")[0], ""))
