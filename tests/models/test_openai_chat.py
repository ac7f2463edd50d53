"""Our short way to Chat Completions sends and gives what LangChain's own client does."""

import langchain_openai
import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import HumanMessage
from langchain_core.tracers.context import collect_runs

from ripieno.models import gate
from ripieno.models.providers import client_of
from ripieno.state.errors import ServiceError
from support.openai_mock import KEY, Response, thoughtful

SDKS_OWN_HEADERS = {"x-stainless-retry-count", "x-stainless-raw-response", "x-stainless-read-timeout"}


@pytest.mark.parametrize("ending", ["", "/", "/team%20a%2Fb"])
async def test_the_request_and_the_reply_are_langchains(serve, monkeypatch, ending):
    server = serve(thoughtful("Zwölf"))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url + ending)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "project-1")
    theirs = langchain_openai.ChatOpenAI(model="mock", api_key=KEY, base_url=server.url + ending)
    options = {"stop": ["\n"], "seed": 3, "extra_body": {"top_k": 4}}

    replies = [
        await chat.ainvoke("Wie viele Äpfel?", **options) for chat in (client_of("openai:mock"), theirs)
    ]

    assert server.paths[0] == server.paths[1]
    assert server.requests[0] == server.requests[1]
    sent, usual = ({n: v for n, v in each.items() if n not in SDKS_OWN_HEADERS} for each in server.headers)
    assert sent == usual
    assert (sent["openai-organization"], sent["openai-project"]) == ("org-1", "project-1")
    ours, expected = replies
    assert (ours.content, ours.usage_metadata) == (expected.content, expected.usage_metadata)
    about = ("finish_reason", "model_name", "id", "model_provider")
    assert [ours.response_metadata[key] for key in about] == [
        expected.response_metadata[key] for key in about
    ]


async def test_an_endpoint_keeps_its_query(serve, ask, monkeypatch):
    server = serve("4")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}?api-version=preview")
    await ask()
    assert server.paths == ["/v1/chat/completions?api-version=preview"]


async def test_a_callback_hears_the_call_and_changes_nothing(serve):
    heard = []

    class Listener(BaseCallbackHandler):
        def on_llm_end(self, response, **_):
            heard.append(response.generations[0][0].text)

    serve(thoughtful("4"))
    chat = client_of("openai:mock")
    watched, unwatched = await chat.ainvoke("Why?", {"callbacks": [Listener()]}), await chat.ainvoke("Why?")

    assert heard == ["4"]
    assert watched.model_dump(exclude={"id"}) == unwatched.model_dump(exclude={"id"})


async def test_a_tracer_that_was_turned_on_from_outside_sees_the_call(serve, ask):
    serve("4")
    with collect_runs() as tracer:
        await ask()
    assert [run.outputs["generations"][0][0]["text"] for run in tracer.traced_runs] == ["4"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Response(b"", 404), r"No reason was given \(HTTP 404\)"),
        (Response(b"No such route\n", 404), r"No such route \(HTTP 404\)"),
        (Response(b'{"detail": "Not served here"}', 404), r"Not served here.* \(HTTP 404\)"),
        (Response(b"<html>Sign in</html>", headers={"content-type": "text/html"}), "Sign in"),
    ],
)
async def test_a_reply_in_no_known_shape_is_quoted(serve, ask, reply, reason):
    serve(reply)
    with pytest.raises(ServiceError, match=reason):
        await ask()


async def test_a_connection_is_used_again_until_the_server_hangs_up(serve, ask, monkeypatch):
    monkeypatch.setattr(gate, "ATTEMPTS", 1)
    server = serve("4")
    await ask()
    await ask()
    assert len(server.connections) == 1

    server.hang_up()

    assert (await ask(messages=[HumanMessage("Again?")])).text == "4"
    assert (len(server.connections), len(server.requests)) == (2, 3)
