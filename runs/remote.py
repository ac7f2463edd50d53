"""Asks questions on a LangGraph server, whose workers share them out."""

import asyncio
from contextlib import suppress
from typing import Any, cast

import httpx
from langgraph_sdk import get_client, get_sync_client
from langgraph_sdk.schema import Run
from tenacity import retry, retry_if_exception, stop_after_delay, wait_exponential

from ..graphs.strategies import find_strategy
from ..models.names import NoModelError
from ..runtime.needs import needs_within_budget
from ..runtime.request import read_request
from ..state.errors import InputError, RipienoError, ServiceError
from ..state.result import Result, no_extras, no_usage
from ..state.settings import Settings
from ..state.state import Input
from .failures import SpentBeforeFailing

POLL_SECONDS = 0.5
OUTAGE_SECONDS = 120
"""How long a server may be away while a run is on it."""


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code >= 500 or error.response.status_code == 429
    return isinstance(error, httpx.TransportError)


_patiently = retry(
    retry=retry_if_exception(_may_pass),
    stop=stop_after_delay(OUTAGE_SECONDS),
    wait=wait_exponential(max=10),
    reraise=True,
)


class Server:
    def __init__(self, url: str, key: str | None) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError("--server must be a URL that starts with http:// or https://.")
        # With no api_key at all, the client would send the user's LangSmith key.
        headers = {"authorization": f"Bearer {key}"} if key else {}
        self._connection: dict[str, Any] = {"url": url, "api_key": None, "headers": headers}
        self._client = get_client(**self._connection)

    def settings(self) -> dict[str, Any]:
        """The server's defaults, which an evaluation must record like any other settings."""
        try:
            with get_sync_client(**self._connection) as client:
                (assistant,) = client.assistants.search(graph_id="auto", limit=1)
                schema = client.assistants.get_schemas(assistant["assistant_id"])["context_schema"] or {}
            defaults = {name: field.get("default") for name, field in schema["properties"].items()}
        except httpx.HTTPError as error:
            raise _explain(error) from None
        except (httpx.InvalidURL, ValueError, KeyError):
            raise InputError("--server must be the URL of a LangGraph server that runs Ripieno.") from None
        return {name: value for name, value in defaults.items() if value is not None}

    async def preflight(self, question: str, *, strategy: str, **arguments: Any) -> int:
        if callable(arguments.get("check")):
            raise InputError("A task's check runs here and can't be sent. Drop --with-check or --server.")
        if arguments.get("mcp"):
            raise InputError("Only its operator names a server's MCP servers. Drop --mcp or --server.")
        given, settings = _input_and_settings(question, arguments)
        request, _ = await read_request(cast(Input, given | {"messages": []}), Settings(**settings))
        return needs_within_budget(find_strategy(strategy).needs, request, Settings(**settings)).calls

    async def ask(self, question: str, *, strategy: str, **arguments: Any) -> Result:
        given, settings = _input_and_settings(question, arguments)
        try:
            thread = (await _patiently(self._client.threads.create)())["thread_id"]
            try:
                # Never retried: a second run would be paid for twice.
                run = await self._client.runs.create(thread, strategy, input=given, context=settings)
                return await self._result(run)
            finally:
                # The log keeps the result. After Ctrl-C, this also stops the run.
                with suppress(httpx.HTTPError):
                    await self._client.threads.delete(thread)
        except httpx.HTTPError as error:
            raise _explain(error) from None

    async def _result(self, run: Run) -> Result:
        while run["status"] in ("pending", "running"):
            await asyncio.sleep(POLL_SECONDS)
            run = await _patiently(self._client.runs.get)(run["thread_id"], run["run_id"])
        snapshot = await _patiently(self._client.threads.get_state)(run["thread_id"])
        state = cast(dict[str, Any], snapshot["values"])
        if run["status"] == "success":
            return cast(
                Result, no_extras() | {name: state[name] for name in Result.__annotations__ if name in state}
            )
        ending = await self._client.runs.join(run["thread_id"], run["run_id"])
        error = ending.get("__error__", {})
        cause = error.get("message", run["status"])
        if error.get("error") in (InputError.__name__, NoModelError.__name__):
            raise InputError(f"The server refused: {cause}")
        raise SpentBeforeFailing(f"The run failed on the server: {cause}", state.get("usage") or no_usage())


def _input_and_settings(question: str, arguments: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    given = {name: value for name, value in arguments.items() if name in Input.__annotations__}
    settings = {name: value for name, value in arguments.items() if name not in given}
    earlier = [{"role": role, "content": text} for role, text in given.get("messages", ())]
    return given | {
        "question": question,
        "messages": earlier,
        "images": list(given.get("images", ())),
    }, settings


def _explain(error: httpx.HTTPError) -> RipienoError:
    if _may_pass(error):
        return ServiceError(f"The server did not answer: {str(error) or type(error).__name__}")
    return InputError(f"The server refused: {error} (Check --server, RIPIENO_API_KEY and the settings.)")
