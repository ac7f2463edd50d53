"""What a LangGraph server runs: every strategy under the operator's policy, behind the request guard."""

from functools import partial

from fastapi import FastAPI

from ..graphs.strategies import STRATEGIES
from ..state.environment import dotenv
from ..state.errors import InputError
from ..state.result import Result
from .chat import chat_routes
from .guard import RequestGuard
from .keys import in_studio, server_keys
from .policy import callers_settings, operator_settings
from .protocol import screen

STUDIO = ("https://smith.langchain.com", "https://eu.smith.langchain.com")

dotenv()  # Read now, so that no node blocks on it.
if not (server_keys() or in_studio()):
    raise InputError("Set RIPIENO_API_KEY to the keys of this server's callers, separated by commas.")

operator = operator_settings()
schema = callers_settings(operator, trusted=in_studio())
# A server streams only a graph's outputs, and a chat view needs the messages among them.
outputs = {"output_channels": [*Result.__annotations__, "messages"]}
graphs = {name: strategy.build(schema=schema).copy(outputs) for name, strategy in STRATEGIES.items()}

# Aegra takes only a FastAPI application. Both servers put its middleware before their own routes too.
app = FastAPI(title="Ripieno")
app.add_middleware(RequestGuard, origins=STUDIO, screen=None if in_studio() else partial(screen, schema))
for method, path, endpoint in chat_routes(operator):
    app.add_api_route(path, endpoint, methods=[method])
