"""What a LangGraph server runs: every strategy under the operator's policy, behind the request guard."""

from functools import partial

from fastapi import FastAPI
from starlette.types import ASGIApp

from ..graphs.strategies import STRATEGIES
from ..state.environment import dotenv
from ..state.errors import InputError
from .cors import AllowedPages
from .guard import RequestGuard
from .keys import in_studio, server_keys
from .options import server_options
from .policy import callers_settings, operator_settings
from .protocol import screen
from .routes import openai_routes

STUDIO = ("https://smith.langchain.com", "https://eu.smith.langchain.com")

dotenv()  # Read now, so that no node blocks on it.
if not (server_keys() or in_studio()):
    raise InputError("Set RIPIENO_API_KEY to the keys of this server's callers, separated by commas.")

operator, options = operator_settings(), server_options()
schema = callers_settings(operator, trusted=in_studio())
graphs = {name: strategy.build(schema=schema) for name, strategy in STRATEGIES.items()}


class Application(FastAPI):
    """Aegra takes only a FastAPI application. Both servers put its middleware before their own routes too."""

    def build_middleware_stack(self) -> ASGIApp:
        # Outermost, or Aegra would refuse the preflight of any page that langgraph.json does not list.
        return AllowedPages(super().build_middleware_stack(), options.origins)


app = Application(title="Ripieno")
app.add_middleware(
    RequestGuard, origins=(*STUDIO, *options.origins), screen=None if in_studio() else partial(screen, schema)
)
for method, path, endpoint in openai_routes(operator, options.dispute_notice):
    app.add_api_route(path, endpoint, methods=[method])
