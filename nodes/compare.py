"""Asks a model which of the answers that code is unsure of are the same."""

from ..methods.comparing import MOST_PAIRS, comparing_prompt, read_comparison
from ..runtime.reviewing import ask_if_possible
from ..runtime.run import Run, Update
from ..state.steps import Comparison


async def compare(run: Run) -> Update:
    """If the call fails, the pairs stay different."""
    pairs = (await run.evidence()).unsure[:MOST_PAIRS]
    prompt = comparing_prompt(run.context(), pairs)
    heard = await ask_if_possible(run, "comparer", "Comparer", run.model, [prompt])
    pairs = read_comparison(heard.reply, pairs)
    step = Comparison(
        kind="comparison", **run.heading("Comparer", heard.text), pairs=pairs, model=heard.model
    )
    return {"steps": [step]}
