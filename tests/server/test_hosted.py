"""The OpenAI routes and an allowed page on `langgraph dev`, which raises on any call that blocks its loop."""

import importlib.util

import httpx
import pytest
from openai import OpenAI

from support.openai_mock import OpenAIMock, tool_calls
from support.servers import role
from support.shared_server import ALICE, OPERATOR

from .test_langgraph_dev import langgraph_dev

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not importlib.util.find_spec("langgraph_api"), reason="needs the studio group"),
]
PAGE, STUDIO = "http://localhost:3000", "https://smith.langchain.com"


def reply(body):
    if "tools" in body:
        return tool_calls(add={"a": 1})
    return "text" if role(body) == "plan" else "Roses are red."


@pytest.fixture(scope="module", params=[OPERATOR, {"RIPIENO_MODEL": "openai:mock"}], ids=["keys", "no key"])
def url(request, tmp_path_factory):
    with OpenAIMock(reply) as model:
        variables = {**model.env, **request.param, "RIPIENO_ALLOWED_ORIGINS": PAGE}
        with langgraph_dev(tmp_path_factory.mktemp("hosted"), **variables) as url:
            yield url


def test_both_apis_stream_texts_and_call_tools(url):
    with OpenAI(base_url=f"{url}/v1", api_key=ALICE) as client:
        with client.responses.stream(model="auto", input="Write a rhyme.") as stream:
            assert stream.get_final_response().output_text == "Roses are red."
        chunks = client.chat.completions.create(
            model="auto",
            messages=[{"role": "user", "content": "Add."}],
            tools=[{"type": "function", "function": {"name": "add"}}],
            stream=True,
        )
        calling, _ = chunks
        assert calling.choices[0].delta.tool_calls[0].function.arguments == '{"a": 1}'


def test_an_allowed_page_gets_in_beside_studio(url):
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization"}
    for origin, status in ((PAGE, 200), (STUDIO, 200), ("https://other.example", 400)):
        assert (
            httpx.options(f"{url}/v1/responses", headers={"origin": origin, **asking}).status_code == status
        )
    headers = {"origin": PAGE, "authorization": f"Bearer {ALICE}"}
    for path, body in (("/threads", {}), ("/v1/responses", {"model": "auto", "input": "Write a rhyme."})):
        answered = httpx.post(url + path, json=body, headers=headers, timeout=60)
        assert (answered.status_code, answered.headers["access-control-allow-origin"]) == (200, PAGE)
