"""What the commands do with --mcp and its flags."""

import os
from typing import Any

from .terminal import note


def lasting_path(path: str) -> str:
    """Absolute, so that a run can be resumed from another folder. Its reader refuses a bad one."""
    return os.path.join(os.getcwd(), os.path.expanduser(path))  # noqa: PTH109, PTH111, PTH118


def started(settings: dict[str, Any]) -> dict[str, Any]:
    """For a command that answers many questions: reads the file once, and shows at once what will fail."""
    from ..background import wait_for
    from ..tools.mcp.config import with_mcp
    from ..tools.mcp.tools import describe_withheld, list_tools

    settings = with_mcp(settings)
    if withheld := describe_withheld(wait_for(list_tools(settings["mcp"], settings.get("experts", ())))):
        note(withheld, style="yellow")
    return settings
