"""`ripieno runs` and `ripieno show`."""

from datetime import datetime

import click

from .ask import json_option
from .terminal import note, one_line, plain_json


@click.command()
@click.option("-n", "count", type=click.IntRange(1, 10**9), default=20, help="How many to list. Default: 20.")
@json_option
def runs(count: int, as_json: bool) -> None:
    """List saved runs, the latest first.

    \b
    Example:
      ripieno runs -n 5
    """
    import asyncio

    asyncio.run(_list(count, as_json))


@click.command()
@click.argument("run", required=False)
@json_option
def show(run: str | None, as_json: bool) -> None:
    """Print a run's transcript, by default the latest's. The beginning of its id will do.

    \b
    Example:
      ripieno show 3f9c
    """
    import asyncio

    asyncio.run(_show(run, as_json))


async def _list(count: int, as_json: bool) -> None:
    from ..runs.saved.store import open_store

    async with open_store() as store:
        saved = await store.latest(count)
    rows = [
        {
            "id": run.id,
            "started": run.started,
            "strategy": run.strategy,
            "status": run.result["status"] if run.result else "unfinished",
            "question": run.question,
        }
        for run in saved
    ]
    if as_json:
        click.echo(plain_json(rows))
        return
    if not rows:
        note("There are no runs yet.")
    width = max((len(row["strategy"]) for row in rows), default=0)
    for row in rows:
        started = datetime.fromisoformat(row["started"]).astimezone()
        facts = f"{row['id']}  {started:%Y-%m-%d %H:%M}  {row['strategy']:{width}}  {row['status']:10}"
        click.echo(f"{facts}  {one_line(row['question'], 60)}")


async def _show(name: str | None, as_json: bool) -> None:
    from ..runs.saved.checkpoints import result_so_far
    from ..runs.saved.store import open_store
    from .transcript import print_answer, print_transcript

    async with open_store() as store:
        run = await store.find(name)
        result = run.result or await result_so_far(store, run)
    if as_json:
        click.echo(plain_json(result))
    else:
        print_transcript(run.question, result["steps"])
    if run.result is None:
        note(f"This run has not finished. Continue with: ripieno resume {run.id}", style="yellow")
    elif not as_json:
        print_answer(result)
