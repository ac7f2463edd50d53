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
@click.option(
    "--allow-origin",
    "origins",
    multiple=True,
    metavar="ORIGIN",
    help="A web page that may call, such as http://localhost:3000. Repeat it.",
)
@click.option(
    "--dispute-notice",
    type=click.Choice(["streams", "always", "never"]),
    help="Which replies have an answer's doubts and remarks in their text. Default: streams.",
)
@settings_options
def serve(
    host: str, port: int, origins: tuple[str, ...], dispute_notice: str | None, settings: dict[str, Any]
) -> None:
    """Serve the strategies to any OpenAI client.

    A request's `model` names the strategy. The settings hold for every request.

    \b
    Example:
      ripieno serve -m openai:NAME --max-cost 0.05
    """
    import asyncio

    import uvicorn

    from ..api import preflight
    from ..background import run_as_a_command
    from ..server.options import server_options
    from ..server.policy import operator_settings
    from ..server.standalone import create_app, listen

    options = server_options(origins, dispute_notice)
    with listen(host, port) as listener:
        operator = operator_settings(**with_model(settings))
        asyncio.run(preflight("Can this server answer?", **dict(operator)))
        app = create_app(operator, options)
        config = uvicorn.Config(
            app, log_level="warning", ws="none", timeout_graceful_shutdown=SHUTDOWN_SECONDS
        )
        name = f"[{host}]" if ":" in host else host
        note(f"Serving {operator.model} at http://{name}:{listener.getsockname()[1]}/v1")
        server = uvicorn.Server(config)
        with server.capture_signals():  # Only the main thread hears them.
            run_as_a_command(server.serve([listener]))
