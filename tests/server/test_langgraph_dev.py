"""`langgraph dev` on this repository's langgraph.json. It raises on any call that blocks its loop."""

import importlib.util

import httpx
import pytest
from langgraph_sdk import get_sync_client

from ripieno.graphs.strategies import STRATEGIES
from ripieno.runs.remote import RemoteServer
from support import shared_server
from support.openai_mock import OpenAIMock
from support.pictures import picture
from support.servers import (
    adder,
    langgraph_dev,
    question,
)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not importlib.util.find_spec("langgraph_api"), reason="needs the studio group"),
]
MODEL = {"model": "openai:mock"}


@pytest.fixture(scope="module")
def model():
    with OpenAIMock(adder) as server:
        yield server


class TestWithNoKey:
    @pytest.fixture(scope="class")
    @staticmethod
    def url(model, tmp_path_factory):
        with langgraph_dev(tmp_path_factory.mktemp("studio"), OPENAI_BASE_URL=model.url) as url:
            yield url

    @pytest.fixture
    def client(self, url):
        with get_sync_client(url=url, api_key=None) as client:
            yield client

    def test_every_strategy_shows_its_picture_its_form_and_a_chat(self, client):
        assistants = client.assistants.search(limit=100)
        assert {assistant["graph_id"] for assistant in assistants} == set(STRATEGIES)
        for assistant in assistants:
            schemas = client.assistants.get_schemas(assistant["assistant_id"])
            assert schemas["context_schema"]["properties"]["rounds"]["description"].startswith("Default: 16")
            assert {"question", "messages"} <= set(schemas["input_schema"]["properties"])
            assert "messages" in schemas["state_schema"]["properties"]
            assert "finish" in [
                node["id"] for node in client.assistants.get_graph(assistant["assistant_id"])["nodes"]
            ]

    @pytest.mark.parametrize("strategy", ["meta", "debate", "auto"])
    def test_a_program_really_runs(self, client, strategy):
        result = client.runs.wait(None, strategy, input={"question": question(7)}, context=MODEL)
        assert result["answer"] == "1007"
        assert {step["answer"] for step in result["steps"] if step["kind"] == "program"} == {"1007"}

    def test_an_image_and_a_check_block_nothing(self, client):
        given = {"question": question(8), "images": [picture()], "check": "check = lambda answer: True"}
        assert client.runs.wait(None, "debate", input=given, context=MODEL)["status"] == "verified"

    def test_a_follow_up_sees_the_chat_and_starts_afresh(self, client, model):
        thread = client.threads.create()["thread_id"]
        first, second = (
            client.runs.wait(thread, "meta", input={"messages": [("user", question(n))]}, context=MODEL)
            for n in (11, 22)
        )
        said = [message["content"] for message in second["messages"]]
        assert said == [question(11), "1011", question(22), "1022"]
        assert second["usage"] == first["usage"]
        assert question(11) in str(model.requests[-1])

    def test_with_no_model_a_run_names_the_choices(self, client):
        with pytest.raises(Exception, match="OPENAI_API_KEY"):
            client.runs.wait(None, "cot", input={"question": question(1)})

    def test_studio_can_keep_settings_in_an_assistant(self, client):
        assistant = client.assistants.create("cot", context=MODEL | {"agents": [], "max_calls": 500})
        result = client.runs.wait(None, assistant["assistant_id"], input={"question": question(9)})
        assert result["answer"] == "1009"

    def test_studio_is_the_only_page_that_gets_in(self, url):
        studio = {"origin": "https://smith.langchain.com", "x-auth-scheme": "langsmith"}
        reply = httpx.post(f"{url}/assistants/search", json={}, headers=studio)
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (200, studio["origin"])
        asking = {"access-control-request-method": "POST", "access-control-request-headers": "x-auth-scheme"}
        assert httpx.options(f"{url}/threads", headers=studio | asking).status_code == 200
        for other in ({"origin": "https://example.com"}, {"host": "example.com"}):
            assert httpx.post(f"{url}/threads", json={}, headers=studio | other).status_code == 403


class TestWithKeys:
    @pytest.fixture(scope="class")
    @staticmethod
    def url(model, tmp_path_factory):
        with langgraph_dev(tmp_path_factory.mktemp("keyed"), **model.env, **shared_server.OPERATOR) as url:
            yield url

    def test_every_route_needs_a_key(self, url):
        shared_server.assert_keys_are_needed(url)

    def test_callers_see_only_their_own_threads(self, url):
        shared_server.assert_threads_are_private(url)

    def test_callers_are_held_to_the_policy(self, url):
        shared_server.assert_policy_holds(url)

    async def test_an_evaluation_can_ask_it(self, url):
        server = RemoteServer(url, shared_server.ALICE)
        settings = server.settings()
        assert (settings["model"], settings["max_calls"]) == ("openai:mock", 20)
        result = await server.ask(question(6), strategy="cot", images=(), check=None, **settings)
        assert (result["answer"], result["usage"]["calls"]) == ("1006", 1)
