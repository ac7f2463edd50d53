from contextlib import ExitStack

import pytest
from langchain_core.messages import HumanMessage

from ripieno.models import gate, pace
from ripieno.models.call import Call
from support.mock_server import in_turn
from support.openai_mock import OpenAIMock


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(pace, "FIRST_PAUSE_SECONDS", 0.001)


@pytest.fixture
def serve(monkeypatch):
    """Start a mock that gives these replies in turn, or asks one function, and point Ripieno at it."""
    with ExitStack() as servers:

        def start(*replies, mock=OpenAIMock, delay=0.0):
            reply = replies[0] if len(replies) == 1 else in_turn(*replies)
            server = servers.enter_context(mock(reply, delay))
            for name, value in server.env.items():
                monkeypatch.setenv(name, value)
            return server

        yield start


@pytest.fixture
def ask():
    def call(model="openai:mock", messages=None, **options):
        sending = {name: options.pop(name, None) for name in ("allowance", "seconds", "on_words", "meter")}
        fields = {"temperature": 0.1, "concurrency": 32} | options
        return gate.send(Call(model, messages or [HumanMessage("What is 2 + 2?")], **fields), **sending)

    return call
