"""`ripieno runs`, `ripieno show` and `ripieno forget`."""

from datetime import datetime
from typing import TYPE_CHECKING

import click

from .ask import json_option
from .terminal import note, one_line, plain_json

if TYPE_CHECKING:
    from ..runs.saved.store import SavedRun, Store
    from ..state.result import Result


@click.command()
@click.option("-n", "count", type=click.IntRange(1, 10**9), default=20, help="How many to list. Default: 20.")
@json_option
def runs(count: int, as_json: bool) -> None:
    """List saved runs, the latest first.

    \b
    Example:
      ripieno runs -n 5
    """
    from ..runs.saved.store import open_store

    with open_store() as store:
        listed = store.latest(count)
    if as_json:
        click.echo(plain_json([run._asdict() for run in listed]))
        return
    if not listed:
        note("There are no runs yet.")
    width = max((len(run.strategy) for run in listed), default=0)
    for run in listed:
        started = datetime.fromisoformat(run.started).astimezone()
        facts = f"{run.id}  {started:%Y-%m-%d %H:%M}  {run.strategy:{width}}  {run.status:10}"
        after = f"(after {run.follows[-1]}) " if run.follows else ""
        click.echo(f"{facts}  {one_line(after + run.question, 60)}")


@click.command()
@click.argument("run", required=False)
@json_option
def show(run: str | None, as_json: bool) -> None:
    """Print a run's transcript, by default the latest's. The beginning of its id will do.

    \b
    Example:
      ripieno show 3f9c
    """
    from ..runs.saved.store import open_store
    from .transcript import print_answer, print_earlier, print_transcript

    with open_store() as store:
        saved = store.find(run)
        result = saved.result or _result_so_far(store, saved)
        earlier = {run_id: store.question_of(run_id) for run_id in saved.follows}
    if as_json:
        click.echo(plain_json(result))
    else:
        if earlier:
            print_earlier(earlier)
        print_transcript(saved.question, result["steps"])
    if saved.result is None:
        note(f"This run has not finished. Continue with: ripieno resume {saved.id}", style="yellow")
    elif not as_json:
        print_answer(result)


@click.command()
@click.argument("names", metavar="RUN...", nargs=-1, required=True)
def forget(names: tuple[str, ...]) -> None:
    """Delete saved runs, and every copy of what only they held. It can't be undone.

    \b
    Example:
      ripieno forget 3f9c 81d0
    """
    from ..runs.saved import forgetting
    from ..runs.saved.store import open_store

    with open_store() as store:
        forgotten = forgetting.forget(store, names)
    note(f"Forgot {', '.join(forgotten.runs)}.")
    if forgotten.follow_ups:
        note(
            "Follow-ups still hold a copy of the conversation and its files. "
            f"Delete them with: ripieno forget {' '.join(forgotten.follow_ups)}",
            style="yellow",
        )


def _result_so_far(store: "Store", run: "SavedRun") -> "Result":
    """Only an unfinished run needs its checkpoints, and so LangGraph, which is slow to import."""
    import asyncio

    from ..runs.saved.checkpoints import open_checkpoints

    async def read() -> "Result":
        async with open_checkpoints(store, run) as checkpoints:
            return await checkpoints.result_so_far()

    return asyncio.run(read())
