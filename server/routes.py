"""The OpenAI-compatible routes. A request's `model` names the strategy."""

from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from ..graphs.strategies import STRATEGIES, compiled
from ..state.settings import Settings
from .body import RequestBody
from .chat_request import ChatRequest
from .delivery import Delivery
from .exchange import Json
from .options import NoticeRule
from .refusal import Refusal
from .responses_request import ResponsesRequest

Endpoint = Callable[[Request], Awaitable[Response]]


def openai_routes(settings: Settings, notice: NoticeRule) -> list[tuple[str, str, Endpoint]]:
    """Each route's method, path and endpoint."""
    for name in STRATEGIES:
        compiled(name)  # Compiling reads source files, which must not hold up a request.

    def answering(api: type[RequestBody]) -> Endpoint:
        async def reply(request: Request) -> Response:
            try:
                body = await _read(request, api)
                return await Delivery(body.asked(), body.presenter(), settings, notice).respond(request)
            except Refusal as refusal:
                return refusal.response()

        return reply

    return [
        ("POST", "/v1/chat/completions", answering(ChatRequest)),
        ("POST", "/v1/responses", answering(ResponsesRequest)),
        ("GET", "/v1/models", list_models),
        ("GET", "/v1/models/{name}", show_model),
    ]


async def list_models(request: Request) -> Response:
    return JSONResponse({"object": "list", "data": [_model(name) for name in STRATEGIES]})


async def show_model(request: Request) -> Response:
    name = request.path_params["name"]
    return JSONResponse(_model(name)) if name in STRATEGIES else _no_model(name).response()


def _model(name: str) -> Json:
    return {"id": name, "object": "model", "created": 0, "owned_by": "ripieno"}


def _no_model(name: str) -> Refusal:
    message = f"Here model names a strategy, and {name!r:.100} is none. Use one of: {', '.join(STRATEGIES)}."
    return Refusal(404, "model_not_found", message, param="model")


async def _read(request: Request, api: type[RequestBody]) -> RequestBody:
    # A web page can post a form to any address, but not JSON.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Refusal(415, "unsupported_media_type", "Send the body as Content-Type: application/json.")
    body = api.read(await request.body())
    if body.model not in STRATEGIES:
        raise _no_model(body.model)
    return body
