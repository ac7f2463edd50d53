"""`ripieno score`: mark replies that you already have."""

from pathlib import Path

import click


@click.command()
@click.argument("task")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("-m", "--model", help="The model that grades mm-vet.")
@click.option("--sandbox", type=click.Choice(["local", "e2b"]), default="local", help="Where puzzles run.")
def score(task: str, file: Path, model: str | None, sandbox: str) -> None:
    """Score replies that you already have.

    Each line of FILE is a JSON object with input, target and output, a model's whole reply. Each gives a
    line with the answer found in the reply, and whether it is correct.

    \b
    Example:
      ripieno score game-of-24 replies.jsonl
    """
    import asyncio
    import json

    from ..evals.scoring.replies import score_replies
    from ..evals.tasks import find_tasks
    from ..state.settings import Settings

    async def print_verdicts() -> None:
        async for verdict in score_replies(find_tasks(task), file, Settings(model=model, sandbox=sandbox)):
            click.echo(json.dumps(verdict))

    asyncio.run(print_verdicts())
