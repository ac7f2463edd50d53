"""A user's chat model object, another LangChain provider, and the route to the embedded model."""

import asyncio
import gc

import pytest
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI

from ripieno.models import clients, embedded
from ripieno.models.embedded.server import MOST_SLOTS
from ripieno.state.environment import Access
from ripieno.state.errors import ServiceError
from support.openai_mock import DROP, KEY, OpenAIMock, error


class Scripted(BaseChatModel):
    script: list
    loops: list

    @property
    def _llm_type(self):
        return "scripted"

    def _generate(self, *args, **kwargs):
        raise NotImplementedError

    async def _agenerate(self, messages, stop=None, run_manager=None):
        self.loops.append(asyncio.get_running_loop())
        if isinstance(step := self.script.pop(0), Exception):
            raise step
        return ChatResult(generations=[ChatGeneration(message=AIMessage(step))])


async def test_an_object_is_called_on_the_callers_loop_and_retried(ask):
    model = Scripted(script=[ConnectionResetError(), "4"], loops=[])
    assert (await ask(model)).text == "4"
    assert model.loops == [asyncio.get_running_loop()] * 2


async def test_an_objects_own_failure_is_not_retried(ask):
    with pytest.raises(ServiceError, match="Scripted failed: out of memory"):
        await ask(Scripted(script=[RuntimeError("out of memory"), "4"], loops=[]))


async def test_an_object_keeps_its_state_and_is_not_kept_alive(ask):
    model = FakeListChatModel(responses=["1", "2"])
    first, second = await ask(model), await ask(model)
    assert (first.text, second.text) == ("1", "2")
    del model
    async with asyncio.timeout(10):
        while clients._clients:
            await asyncio.sleep(0.01)
            gc.collect()


@pytest.mark.parametrize(("own", "sent"), [({}, 0.7), ({"temperature": 0.3}, 0.3)])
async def test_an_objects_own_temperature_wins(serve, ask, own, sent):
    server = serve("4")
    model = ChatOpenAI(model="gpt-4o", base_url=server.url, streaming=True, **own)
    reply = await ask(model, temperature=0.7)
    assert (server.requests[0]["temperature"], server.requests[0]["stream"]) == (sent, False)
    assert model.temperature == own.get("temperature")
    assert reply.usage["cost"] == pytest.approx(75e-6)


async def test_an_objects_key_is_hidden(serve, ask):
    server = serve(error(401, "my-own-secret is wrong"))
    with pytest.raises(ServiceError, match=r"\[key\] is wrong"):
        await ask(ChatOpenAI(model="gpt-4o", base_url=server.url, api_key="my-own-secret"))


async def test_another_provider_goes_through_langchain(serve, ask, monkeypatch):
    server = serve(error(503), "4")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    assert (await ask("azure_openai:gpt-4o")).text == "4"
    assert [request["temperature"] for request in server.requests] == [0.1, 0.1]


@pytest.mark.parametrize("path", ["", "/", "/openai", "/openai/v1/"])
async def test_azure_needs_only_its_key_and_base_url(serve, ask, monkeypatch, path):
    server = serve("4")
    monkeypatch.setenv("AZURE_OPENAI_BASE_URL", f"http://127.0.0.1:{server.port}{path}")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-0123456789")
    assert (await ask("azure_openai:my-deployment")).text == "4"
    assert (server.paths, server.requests[0]["model"]) == (["/openai/v1/chat/completions"], "my-deployment")
    assert server.headers[0]["authorization"] == "Bearer azure-0123456789"


async def test_local_calls_wait_in_our_queue_and_not_in_the_servers(ask, monkeypatch):
    with OpenAIMock("4", delay=0.2) as server:
        monkeypatch.setattr(embedded, "start_embedded", lambda _: Access("local-key", server.url))
        await asyncio.gather(*(ask("local") for _ in range(2 * MOST_SLOTS)))
        assert server.peak <= MOST_SLOTS


async def test_local_calls_are_free_capped_untimed_and_never_proxied(serve, ask, monkeypatch):
    with OpenAIMock("4", delay=0.1) as server, OpenAIMock("from the proxy") as proxy:
        monkeypatch.setattr(embedded, "start_embedded", lambda _: Access("local-key", server.url))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("RIPIENO_CALL_TIMEOUT", "0.01")
        reply = await ask("local")
        assert (reply.text, reply.usage["cost"], server.requests[0]["max_tokens"]) == ("4", 0.0, 1024)
        monkeypatch.delenv("RIPIENO_CALL_TIMEOUT")
        serve("direct")
        assert (await ask()).text == "from the proxy"


async def test_a_local_server_that_died_is_replaced(ask, monkeypatch):
    with OpenAIMock(DROP) as dead, OpenAIMock("4") as new:

        def start(_):
            return Access("local-key", new.url if dead.requests else dead.url)

        monkeypatch.setattr(embedded, "start_embedded", start)
        assert (await ask("local")).text == "4"
