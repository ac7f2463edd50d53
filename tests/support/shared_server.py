"""What must hold on any LangGraph server that has keys."""

import httpx
import openai
import pytest
from langgraph_sdk import get_sync_client
from langgraph_sdk.errors import BadRequestError, NotFoundError, PermissionDeniedError

from .servers import question

ALICE, BOB = "alice-0123456789", "bob-0123456789"
OPERATOR = {"RIPIENO_API_KEY": f"{ALICE}, {BOB}", "RIPIENO_MODEL": "openai:mock", "RIPIENO_MAX_CALLS": "20"}


def client_of(url, key):
    return get_sync_client(url=url, api_key=None, headers={"authorization": f"Bearer {key}"})


def assert_keys_are_needed(url):
    for path in ("/v1/models", "/info", "/docs", "/threads/search", "/v1/chat/completions"):
        for headers in ({}, {"authorization": "Bearer wrong"}, {"x-auth-scheme": "langsmith"}):
            for method in ("GET", "POST"):
                assert httpx.request(method, url + path, headers=headers, verify=False).status_code == 401
    chat = openai.OpenAI(base_url=f"{url}/v1", api_key=BOB).chat.completions
    reply = chat.create(model="cot", messages=[{"role": "user", "content": question(1)}])
    assert reply.choices[0].message.content == "1001"


def assert_threads_are_private(url):
    alice, bob = client_of(url, ALICE), client_of(url, BOB)
    thread = alice.threads.create()["thread_id"]
    assert alice.runs.wait(thread, "cot", input={"question": question(2)})["answer"] == "1002"
    assert thread in [found["thread_id"] for found in alice.threads.search()]
    assert ALICE not in str([alice.runs.list(thread), alice.threads.get_history(thread)])

    owner = alice.threads.get(thread)["metadata"]["owner"]
    assert bob.threads.search() == []
    assert bob.threads.create(metadata={"owner": owner})["metadata"]["owner"] != owner
    for attempt in (bob.threads.get, bob.threads.get_state, bob.threads.get_history, bob.threads.delete):
        with pytest.raises(NotFoundError):
            attempt(thread)
    with pytest.raises(NotFoundError):
        bob.runs.create(thread, "cot", input={"question": question(3)})
    assert alice.threads.get_state(thread)["values"]["answer"] == "1002"


def assert_policy_holds(url):
    alice = client_of(url, ALICE)
    thread = alice.threads.create()["thread_id"]
    for context in ({"model": "openai:other"}, {"max_calls": 21}):
        with pytest.raises(BadRequestError, match="This server"):
            alice.runs.create(thread, "cot", input={"question": question(4)}, context=context)
    for attempt in (
        lambda: alice.runs.create(thread, "debate", command={"goto": "round"}),
        lambda: alice.threads.update_state(thread, {"panel": []}),
        lambda: alice.assistants.create("cot"),
        lambda: alice.store.put_item(["notes"], "key", {}),
    ):
        with pytest.raises(PermissionDeniedError):
            attempt()

    # The operator's limit is the default, and an input can't carry a state.
    given = {
        "question": question(5),
        "usage": {"calls": -99, "input_tokens": 0, "output_tokens": 0, "cost": 0},
    }
    context = {"rounds": 30, "agents": ["cot"], "max_calls": None}
    result = alice.runs.wait(thread, "debate", input=given, context=context)
    assert (result["stop"], result["usage"]["calls"]) == ("calls", 20)
