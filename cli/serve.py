"""`ripieno serve`."""

from typing import Any

import click

from .options import settings_options, with_model
from .terminal import note

SHUTDOWN_SECONDS = 30


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other needs RIPIENO_API_KEY.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0: any free one."
)
@settings_options
def serve(host: str, port: int, settings: dict[str, Any]) -> None:
    """Serve the strategies to any OpenAI client.

    A request's `model` names the strategy. The settings hold for every request.

    \b
    Example:
      ripieno serve -m openai:NAME --max-cost 0.05
    """
    import asyncio

    import uvicorn

    from ..api import preflight
    from ..server.policy import operator_settings
    from ..server.standalone import create_app, listen

    with listen(host, port) as listener:
        operator = operator_settings(**with_model(settings))
        asyncio.run(preflight("Can this server answer?", **dict(operator)))
        config = uvicorn.Config(
            create_app(operator), log_level="warning", ws="none", timeout_graceful_shutdown=SHUTDOWN_SECONDS
        )
        name = f"[{host}]" if ":" in host else host
        note(f"Serving {operator.model} at http://{name}:{listener.getsockname()[1]}/v1")
        uvicorn.Server(config).run([listener])
