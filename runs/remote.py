"""Asks questions on a LangGraph server, whose workers share them out."""

import asyncio
import json
from contextlib import suppress
from hashlib import blake2b
from time import monotonic
from typing import Any, cast

import httpx
from langgraph_sdk import get_client, get_sync_client
from langgraph_sdk.schema import Run
from tenacity import retry, retry_if_exception, stop_after_delay, wait_exponential

from ..graphs.strategies import find_strategy
from ..models import capacity
from ..models.names import NoModelError
from ..models.prices import price
from ..models.tiers import seconds_for
from ..models.tokens import likely_tokens
from ..runtime.journal import UNSEEN_REPLY_TOKENS, Errand, Journal, current_journal
from ..runtime.needs import needs_within_budget
from ..runtime.request import read_request
from ..runtime.showing import with_showing
from ..state.environment import variable
from ..state.errors import InputError, RipienoError, ServiceError
from ..state.mcp import HAS_ACTING_TOOLS
from ..state.result import Result, Usage, add_usage, no_extras, no_usage, total_tokens, usage_of
from ..state.settings import Settings
from ..state.state import Input
from .failures import StartAgain, UnusableFileError
from .totals import ran_short

POLL_SECONDS = 0.5
OUTAGE_SECONDS = 120
"""How long a server may be away while a run is on it."""
PROGRESS_SECONDS = 60
"""How often the state of a long run is fetched, to see that it still takes steps."""
_GOING = ("pending", "running")
_LIMITS = ("max_calls", "max_tokens", "max_cost")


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


class _Stalled(ServiceError):
    pass


class RemoteServer:
    def __init__(self, url: str, key: str | None) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError("--server must be a URL that starts with http:// or https://.")
        # With no api_key at all, the client would send the user's LangSmith key.
        headers = {"authorization": f"Bearer {key}"} if key else {}
        self._connection: dict[str, Any] = {"url": url, "api_key": None, "headers": headers}
        self._client = get_client(**self._connection)
        self._largest: dict[str, Usage] = {}
        """By strategy: the most that one of its runs has used."""
        self.has_acting_tools = False
        """It is known once `settings` has been called."""

    def settings(self) -> dict[str, Any]:
        """The server's defaults, which a folder must record like any other settings."""
        try:
            with get_sync_client(**self._connection) as client:
                (assistant,) = client.assistants.search(graph_id="auto", limit=1)
                schema = client.assistants.get_schemas(assistant["assistant_id"])["context_schema"] or {}
            defaults = {name: field.get("default") for name, field in schema["properties"].items()}
        except httpx.HTTPError as error:
            raise _explain(error) from None
        except (httpx.InvalidURL, ValueError, KeyError):
            raise InputError("--server must be the URL of a LangGraph server that runs Ripieno.") from None
        self.has_acting_tools = bool(schema.get(HAS_ACTING_TOOLS))
        return {name: value for name, value in defaults.items() if value is not None}

    async def preflight(self, question: str, *, strategy: str, **arguments: Any) -> int:
        if callable(arguments.get("check")):
            raise InputError("A task's check runs here and can't be sent. Drop --with-check or --server.")
        if objects := [name for name, one in arguments.items() if not _is_json(one) and name != "mcp"]:
            name = objects[0].replace("data_class", "schema")
            raise InputError(
                f"A server can't be sent the Python object in {name}. Give a name or JSON, or drop --server."
            )
        if arguments.get("mcp"):
            raise InputError("Only its operator names a server's MCP servers. Drop --mcp or --server.")
        given, settings = _input_and_settings(question, arguments)
        request, _ = await read_request(cast(Input, given | {"messages": []}), Settings(**settings))
        needs = needs_within_budget(find_strategy(strategy).needs, request, Settings(**settings))
        if request["files"]:  # It refuses files that are too long for the limits.
            await asyncio.to_thread(with_showing, request, needs, Settings(**settings))
        return needs.calls

    async def ask(self, question: str, *, strategy: str, **arguments: Any) -> Result:
        """Goes on with the thread of an earlier attempt that failed or was interrupted, if there is one."""
        given, settings = _input_and_settings(question, arguments)
        limits = {name: settings[name] for name in _LIMITS if name in settings}
        same = {
            name: one
            for name, one in settings.items()
            if name not in (*_LIMITS, "concurrency", "service_tier")
        }
        digest = blake2b(json.dumps([strategy, given, same], sort_keys=True).encode()).hexdigest()[:16]
        journal = current_journal()
        earlier = journal.errand
        try:
            if earlier:
                run = await self._run_to_go_on(journal, earlier, digest)
                errand = earlier
            else:
                run, thread = None, (await _patiently(self._client.threads.create)())["thread_id"]
                none = no_usage()
                errand = Errand(
                    thread=thread, run=None, digest=digest, limits=limits, finished=none, counted=none
                )
            if run is None:
                guess = add_usage(errand["finished"], self._guess(strategy, given, settings))
                journal.note_errand(errand := {**errand, "run": None, "counted": guess})
                run = await self._start(journal, errand, strategy, None if earlier else given, settings)
                journal.note_errand(errand := {**errand, "run": run["run_id"]})
            run = await self._ended(errand, run, _longest_step(settings.get("service_tier")))
            result = await self._result(journal, errand, run)
        except httpx.HTTPError as error:
            if isinstance(error, httpx.HTTPStatusError) and error.response.status_code == 413:
                raise UnusableFileError("The question and its file are more than the server takes.") from None
            raise _explain(error) from None
        self._largest[strategy] = max(
            self._largest.get(strategy, no_usage()), result["usage"], key=total_tokens
        )
        limit = f"max_{ran_short(result)}"
        if errand["limits"].get(limit) != limits.get(limit):
            raise StartAgain  # It may have run short of the limit that it began with.
        return result

    async def _run_to_go_on(self, journal: Journal, errand: Errand, digest: str) -> Run | None:
        """The errand's run if that went on meanwhile, or None if its thread needs another."""
        try:
            if errand["digest"] == digest and errand["run"]:
                run = await _patiently(self._client.runs.get)(errand["thread"], errand["run"])
                if run["status"] in (*_GOING, "success"):
                    return run
                if "version" in await self._state(errand):
                    return None
        except httpx.HTTPStatusError as error:
            if error.response.status_code != 404:
                raise
        await self._end(journal, errand)
        raise StartAgain

    def _guess(self, strategy: str, given: dict[str, Any], settings: dict[str, Any]) -> Usage:
        """What a run is taken to cost until it ends: as much as the largest so far, or else one call."""
        if strategy in self._largest:
            return self._largest[strategy]
        texts = [given["question"], *(file["text"] for file in given.get("files", {}).values())]
        read, written = sum(map(likely_tokens, texts)), UNSEEN_REPLY_TOKENS
        cost = price(settings.get("model") or "", read, written, wanted=settings.get("service_tier"))
        return usage_of(1, read, written, cost)

    async def _start(
        self, journal: Journal, errand: Errand, strategy: str, given: Any, settings: dict[str, Any]
    ) -> Run:
        try:
            # Never retried: a second run would be paid for twice.
            return await self._client.runs.create(errand["thread"], strategy, input=given, context=settings)
        except httpx.HTTPError:
            await self._end(journal, {**errand, "counted": errand["finished"]})
            raise

    async def _ended(self, errand: Errand, run: Run, longest_step: float) -> Run:
        """Waits for the run's end. One that takes no more steps is cancelled, and its thread is kept.

        A worker that loses its database as a run ends leaves it `running`, and nothing else shows that.
        """
        steps, moved, looked = 0, monotonic(), monotonic()
        try:
            while run["status"] in _GOING:
                await asyncio.sleep(POLL_SECONDS)
                if run["status"] == "pending":  # A queue may be of any length.
                    moved = looked = monotonic()
                elif monotonic() - looked >= PROGRESS_SECONDS:
                    looked = monotonic()
                    if (taken := len((await self._state(errand)).get("steps", ()))) != steps:
                        steps, moved = taken, looked
                    elif looked - moved >= longest_step:
                        raise _Stalled(
                            f"The run took no step on the server for {longest_step / 60:,.0f} minutes, so it "
                            "was cancelled. Its finished steps are kept."
                        )
                run = await _patiently(self._client.runs.get)(run["thread_id"], run["run_id"])
        except (asyncio.CancelledError, _Stalled):
            with suppress(httpx.HTTPError):
                await self._client.runs.cancel(run["thread_id"], run["run_id"])
            raise
        return run

    async def _result(self, journal: Journal, errand: Errand, run: Run) -> Result:
        state = await self._state(errand)
        usage = state.get("usage") or no_usage()
        errand = {**errand, "finished": usage, "counted": usage}
        if run["status"] == "success":
            await self._end(journal, errand)
            given = {name: state[name] for name in Result.__annotations__ if name in state}
            return cast(Result, no_extras() | {"confidence": None} | given)
        journal.note_errand(errand)
        ending = await self._client.runs.join(run["thread_id"], run["run_id"])
        if not usage["calls"]:
            await self._end(journal, errand)
        error = ending.get("__error__", {})
        cause = error.get("message", run["status"])
        if error.get("error") in (InputError.__name__, NoModelError.__name__):
            raise InputError(f"The server refused: {cause}")
        raise ServiceError(f"The run failed on the server: {cause}")

    async def _state(self, errand: Errand) -> dict[str, Any]:
        snapshot = await _patiently(self._client.threads.get_state)(errand["thread"])
        return cast(dict[str, Any], snapshot["values"] or {})

    async def _end(self, journal: Journal, errand: Errand) -> None:
        journal.note_errand(errand, is_over=True)
        with suppress(httpx.HTTPError):
            await self._client.threads.delete(errand["thread"])


def asking_on(url: str, settings: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings, laid over the server's own, and the arguments that make a `Runner` ask there."""
    server = RemoteServer(url, (variable("RIPIENO_API_KEY") or "").split(",")[0].strip())
    defaults, asking = server.settings(), {"ask": server.ask, "preflight": server.preflight}
    return defaults | settings, asking | {"is_remote": True, "has_acting_tools": server.has_acting_tools}


def _input_and_settings(question: str, arguments: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    given = {name: value for name, value in arguments.items() if name in Input.__annotations__}
    settings = {name: value for name, value in arguments.items() if name not in given}
    earlier = [{"role": role, "content": text} for role, text in given.get("messages", ())]
    return given | {
        "question": question,
        "messages": earlier,
        "images": list(given.get("images", ())),
    }, settings


def _longest_step(tier: str | None) -> float:
    """In seconds: three tries of a call that times out, and on the flex tier the wait for capacity."""
    return 3 * seconds_for(tier) + capacity.PATIENCE_SECONDS * (tier == "flex")


def _is_json(value: object) -> bool:
    with suppress(TypeError, ValueError):
        return bool(json.dumps(value))
    return False


def _explain(error: httpx.HTTPError) -> RipienoError:
    if _may_pass(error):
        return ServiceError(f"The server did not answer: {str(error) or type(error).__name__}")
    return InputError(f"The server refused: {error} (Check --server, RIPIENO_API_KEY and the settings.)")
