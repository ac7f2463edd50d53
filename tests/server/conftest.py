from contextlib import ExitStack

import pytest

from ripieno.server.policy import operator_settings
from ripieno.server.standalone import create_app
from support.servers import adder, serving


@pytest.fixture
def serve(openai):
    """Starts a server with the given settings, on a model that can add, and gives its URL."""
    openai.reply = adder
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(serving(create_app(operator_settings(**settings))))
