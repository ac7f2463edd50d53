"""The last node: gives the answer that stands, with how far to trust it and why."""

from langchain_core.messages import AIMessage

from ..answers.candidates import Candidate, status_of
from ..answers.explanation import explain, programs_behind
from ..answers.sources import distinct
from ..runtime.run import Run, Update
from ..state.result import Tally


async def finish(run: Run) -> Update:
    ending, candidates = run.state["ending"], await run.candidates()
    answer, stop = ending["answer"], next(iter(run.state["limits"]), ending["stop"])
    chosen = next((one for one in candidates if any(vote.answer == answer for vote in one.support)), None)
    tallies = [
        Tally(answer=(one is chosen and answer) or one.answer, votes=one.votes, methods=one.methods)
        for one in sorted(candidates, key=lambda one: one is not chosen)
    ]
    if chosen:
        status, explanation = status_of(chosen, candidates, run.form), explain(chosen, run.state["steps"])
    else:
        status, explanation = "unanswered" if answer is None else "answered", run.state["explanation"]
    return {
        "answer": answer,
        "status": status,
        "stop": stop,
        "candidates": tallies,
        "explanation": explanation,
        "sources": distinct([source for vote in chosen.support for source in vote.sources]) if chosen else [],
        "outputs": {} if answer is None else _outputs(run, chosen),
        "messages": [AIMessage(answer or f"No answer was reached within the limit on {stop}.")],
    }


def _outputs(run: Run, chosen: Candidate | None) -> dict[str, str]:
    """Of two programs that wrote a file, the later one corrected the other."""
    written = {(one["round"], one["seat"]): one["files"] for one in run.state["written"]}
    programs = programs_behind(chosen, run.state["steps"]) if written else []
    made = (written.get((program["round"], program["seat"]), {}) for program in programs)
    return {name: content for files in made for name, content in files.items()}
