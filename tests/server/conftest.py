from contextlib import ExitStack

import pytest
from openai import DefaultHttpxClient, OpenAI

from ripieno.models.connections import tls_context
from ripieno.server.options import server_options
from ripieno.server.policy import operator_settings
from ripieno.server.standalone import create_app
from support.servers import adder, serving


@pytest.fixture
def serve(openai):
    """Starts a server with the given settings, on a model that can add, and gives its URL."""
    openai.reply = adder
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            serving(create_app(operator_settings(**settings), server_options()))
        )


@pytest.fixture
def connect(serve):
    """The official client, on a server with the given settings."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            OpenAI(
                base_url=f"{serve(sandbox='off', **settings)}/v1",
                api_key="any",
                http_client=DefaultHttpxClient(verify=tls_context()),
            )
        )


@pytest.fixture
def client(connect):
    return connect()
