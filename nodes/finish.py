"""The last node: gives the answer that stands, with how far to trust it and why."""

import asyncio
import json

from langchain_core.messages import AIMessage

from ..answers.candidates import Candidate, status_of
from ..answers.explanation import explain, programs_behind
from ..answers.sources import distinct
from ..answers.structured.forms import Data
from ..methods.context import paragraphs
from ..runtime.run import Run, Update
from ..state.result import Tally

_MERGED = "Each field has its best-supported value. The attempt that came closest follows."


async def finish(run: Run) -> Update:
    ending, steps, form = run.state["ending"], run.state["steps"], run.form
    answer, stop = ending["answer"], next(iter(run.state["limits"]), ending["stop"])
    given = [one for one in await run.candidates() if one.support]
    chosen = basis = next((one for one in given if any(vote.answer == answer for vote in one.support)), None)
    explanation, structured = run.state["explanation"], {}
    if isinstance(form, Data) and answer is not None:
        vote = await asyncio.to_thread(form.vote, [(one.answer, one.weight) for one in given])
        structured = {"data": json.loads(answer), "disputed_fields": vote.disputed}
        if chosen is None:
            # A merged value is returned only once it has passed any check.
            chosen, basis, explanation = (
                Candidate(answer, (), run.state["request"]["checked"]),
                given[0],
                _MERGED,
            )
    candidates = [*filter(None, [chosen]), *(one for one in given if one is not chosen)]
    return structured | {
        "answer": answer,
        "status": status_of(chosen, candidates, form)
        if chosen
        else "unanswered"
        if answer is None
        else "answered",
        "stop": stop,
        "candidates": [
            Tally(answer=(one is chosen and answer) or one.answer, votes=one.votes, methods=one.methods)
            for one in candidates
        ],
        "explanation": paragraphs(explanation, basis and explain(basis, steps)),
        "sources": distinct([source for vote in basis.support for source in vote.sources]) if basis else [],
        "outputs": {} if answer is None else _outputs(run, basis),
        "messages": [AIMessage(answer or f"No answer was reached within the limit on {stop}.")],
    }


def _outputs(run: Run, chosen: Candidate | None) -> dict[str, str]:
    """Of two programs that wrote a file, the later one corrected the other."""
    written = {(one["round"], one["seat"]): one["files"] for one in run.state["written"]}
    programs = programs_behind(chosen, run.state["steps"]) if written else []
    made = (written.get((program["round"], program["seat"]), {}) for program in programs)
    return {name: content for files in made for name, content in files.items()}
