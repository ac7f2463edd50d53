"""Asks a model which of the answers that code is unsure of are the same."""

from ..methods.comparing import MOST_PAIRS, comparing_prompt, read_comparison
from ..models.names import label
from ..runtime.run import Run, Update, transcribe
from ..state.errors import ServiceError
from ..state.steps import Comparison


async def compare(run: Run) -> Update:
    """If the call fails, the pairs stay different: the answers are paid for, and must not be lost to it."""
    pairs = (await run.evidence()).unsure[:MOST_PAIRS]
    try:
        reply = await run.ask("comparer", "Comparer", run.model, [comparing_prompt(run.context(), pairs)])
        text, pairs = transcribe(reply), pairs if reply.flaw else read_comparison(reply.text, pairs)
    except ServiceError as error:
        text = f"[{error}]"
    step = Comparison(kind="comparison", **run.heading("Comparer", text), pairs=pairs, model=label(run.model))
    return {"steps": [step]}
