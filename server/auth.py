"""Tells a LangGraph server who is calling, and keeps each caller to its own threads."""

from typing import Any

from langgraph_sdk import Auth

from .keys import caller, in_studio

auth = Auth()


@auth.authenticate
async def authenticate(headers: dict[Any, Any]) -> Auth.types.MinimalUserDict:
    # Aegra passes text, and LangGraph's own server bytes.
    header = headers.get("authorization") or headers.get(b"authorization", b"").decode("latin-1")
    identity = "operator" if in_studio() else caller(header)
    if identity is None:
        raise Auth.exceptions.HTTPException(401, "Send one of this server's keys as a bearer token.")
    return {"identity": identity}


@auth.on.threads
async def own_threads(ctx: Auth.types.AuthContext, value: Any) -> Auth.types.FilterType:
    owner = {"owner": ctx.user.identity}
    if ctx.action in ("create", "create_run", "update") and value.get("metadata") is not None:
        value["metadata"].update(owner)
    return owner


@auth.on
async def everything_else(ctx: Auth.types.AuthContext, value: Any) -> bool:
    return in_studio() or (ctx.resource == "assistants" and ctx.action in ("read", "search"))
