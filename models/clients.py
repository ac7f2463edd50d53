"""What the process keeps for each model: its client, its quirks and its queue. For the background loop."""

import asyncio
import threading
import weakref
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from math import inf

from langchain_core.language_models import BaseChatModel

from ..state.environment import Access, load_dotenv
from ..state.settings import Model
from .call import Call
from .habits import Habits
from .pace import Pace
from .places import Places
from .prices import price
from .prompt_cache import PromptCache
from .providers import access_to, hosted_client, identify, is_local, local_client, split
from .quirks import Quirk, fit_model

MOST_FITTED = 64


@dataclass
class SharedClient:
    client: BaseChatModel | None
    """None for a user's own chat model, which this must not keep alive."""
    quirks: Quirk = Quirk.NONE
    refused_temperatures: deque[float | None] = field(default_factory=lambda: deque(maxlen=32))
    """By value, since a model that refuses one may well take another."""
    refused_schemas: deque[int] = field(default_factory=lambda: deque(maxlen=32))
    """Their hashes. A server that refuses one may well take another."""
    refused_sampling: deque[str] = field(default_factory=lambda: deque(maxlen=32))
    habits: Habits = field(default_factory=Habits)
    refused_cap: float = inf
    """The smallest cap on a reply that was too large for the model."""
    pace: Pace = field(default_factory=Pace)
    prompt_cache: PromptCache = field(default_factory=PromptCache)
    _places: dict[int | None, Places] = field(default_factory=dict)
    _fitted: dict[object, BaseChatModel] = field(default_factory=dict)

    def fitted(self, chat: BaseChatModel, call: Call, quirks: Quirk) -> BaseChatModel:
        """Copies of our own clients are kept, since each is slow on its first call. A user's may change."""
        if self.client is None:
            return fit_model(_pooled(chat), call, quirks)
        key = (
            id(chat),
            call.temperature,
            call.reply_tokens,
            call.reasoning_effort,
            call.is_brief,
            call.tier,
            call.schema,
            call.probabilities,
            repr(call.sampling),
            quirks,
        )
        if key not in self._fitted:
            if len(self._fitted) >= MOST_FITTED:
                self._fitted.clear()
            self._fitted[key] = fit_model(chat, call, quirks)
        return self._fitted[key]

    def places(self, concurrency: int | None) -> Places:
        if concurrency not in self._places:
            self._places[concurrency] = Places(concurrency)
        return self._places[concurrency]


_clients: dict[object, Future[SharedClient]] = {}


async def shared_client(model: Model) -> SharedClient:
    """The model's client, opened by the first call that needs it."""
    access = Access(None, None)
    if isinstance(model, str) and not is_local(model):
        await load_dotenv()
        access = access_to(split(model)[0])
    key = (model, access) if isinstance(model, str) else id(model)
    opening = _clients.get(key)
    if opening is None or (opening.done() and opening.exception()):
        opening = _clients[key] = Future()
        opening.set_running_or_notify_cancel()  # One caller that gives up must not cancel it for the rest.
        # A daemon, so that Ctrl-C need not wait for a download.
        threading.Thread(target=_open, args=(opening, model, access), daemon=True).start()
        if not isinstance(model, str):
            weakref.finalize(model, _clients.pop, key, None)
    return opening.result() if opening.done() else await asyncio.wrap_future(opening)


def _open(opening: Future[SharedClient], model: Model, access: Access) -> None:
    try:
        price(model, 0, 0)  # Loads the price list here, off the loop.
        if not isinstance(model, str):
            if _opens_its_own_connections(model):
                from .connections import tls_context

                tls_context()  # It reads files.
            opening.set_result(SharedClient(None))
        else:
            client = local_client(model) if is_local(model) else _connected(hosted_client(model, access))
            opening.set_result(SharedClient(client))
    except Exception as error:
        opening.set_exception(error)


def _connected(chat: BaseChatModel) -> BaseChatModel:
    """Claude's client keeps a reply's headers to itself, so it is given our connections, which don't."""
    if not _opens_its_own_connections(chat):
        return chat
    import httpx2

    from .connections import Connections

    own = httpx2.AsyncClient(transport=Connections(proxies=True), follow_redirects=True)
    return chat.model_copy(update={"http_async_client": own})


def _pooled(chat: BaseChatModel) -> BaseChatModel:
    """Each copy of a user's Claude would open connections of its own."""
    if not _opens_its_own_connections(chat):
        return chat
    from .connections import client_for_any_loop

    return chat.model_copy(update={"http_async_client": client_for_any_loop()})


def _opens_its_own_connections(chat: BaseChatModel) -> bool:
    """Claude's client does so at its first call. One that was given a proxy must be left to it."""
    has_none = getattr(chat, "http_async_client", True) is None
    return has_none and identify(chat)[0] == "anthropic" and not getattr(chat, "anthropic_proxy", None)
