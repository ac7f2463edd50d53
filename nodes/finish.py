"""The last node: gives the answer that stands, with how far to trust it and why."""

import json
from functools import partial

from ..answers.evidence.candidates import Candidate, status_of
from ..answers.evidence.explanation import explain, programs_behind
from ..answers.sources import distinct, sources_request
from ..answers.structured.forms import Data
from ..methods.context import paragraphs
from ..methods.history import tools_used
from ..runtime.run import Run, Update
from ..state.result import Tally
from ..state.state import Aside

_METADATA = ("status", "stop", "candidates", "disputed_fields", "sources")
_MERGED = "Each field has its best-supported value. The attempt that came closest follows."


async def finish(run: Run) -> Update:
    request, ending, steps, form = run.state["request"], run.state["ending"], run.state["steps"], run.form
    answer, stop = ending["answer"], next(iter(run.state["limits"]), ending["stop"])
    given = [one for one in await run.candidates() if one.support]
    chosen = basis = next((one for one in given if any(vote.answer == answer for vote in one.support)), None)
    explanation, extras = run.state["explanation"], {}
    if isinstance(form, Data):
        disputed = list(given[0].disputed_fields) if given else []
        extras |= {"data": answer and json.loads(answer), "disputed_fields": disputed}
        if chosen is None and answer is not None:
            # A merged value is returned only once it has passed any check.
            chosen, basis, explanation = Candidate(answer, (), request["checked"]), given[0], _MERGED
    if sources_request(request["files"]):
        extras["sources"] = distinct([one for vote in basis.support for one in vote.sources] if basis else [])
    if answer is not None and (outputs := _outputs(run, basis)):
        extras["outputs"] = outputs

    candidates = [*filter(None, [chosen]), *(one for one in given if one is not chosen)]
    unsupported = "unanswered" if answer is None else "answered"
    # The extras are written only where they apply, since a parent graph may have keys of the same names.
    result = extras | {
        "answer": answer,
        "status": status_of(chosen, candidates, form) if chosen else unsupported,
        "stop": stop,
        "candidates": [
            Tally(answer=(one is chosen and answer) or one.answer, votes=one.votes, methods=one.methods)
            for one in candidates
        ],
        "explanation": paragraphs(explanation, *_abandoned_calls(run), basis and explain(basis, steps)),
    }
    return result | _as_a_turn(run, result)


def _abandoned_calls(run: Run) -> list[str]:
    calls = (step for step in run.state["steps"] if step["kind"] == "expert" and "abandoned" in step)
    return [f"{call['speaker']} was called with {call.get('given')}. {call['text']}" for call in calls]


def _as_a_turn(run: Run, result: Update) -> Update:
    """The answer as the chat's next message or, on a thread with no chat, as a turn for follow-ups."""
    text = result["answer"] or f"No answer was reached within the limit on {result['stop']}."
    metadata = {name: result[name] for name in _METADATA if name in result} | {"usage": run.state["usage"]}
    message = run.audience.conclude(text, metadata, run.state.get("streamed_as"))
    aside = partial(Aside, after=len(run.state.get("messages", ())), images=[], files=[])
    asides = [aside(speaker="user", text=used)] if (used := tools_used(run.state["steps"])) else []
    if "messages" in run.state:
        return {"messages": [message], "asides": asides}
    return {"asides": [*asides, aside(speaker="assistant", text=text)]}


def _outputs(run: Run, chosen: Candidate | None) -> dict[str, str]:
    """The files that the answer's programs wrote. If two wrote the same file, the later one's is kept."""
    written = {(one["round"], one["seat"]): one["files"] for one in run.state["written"]}
    programs = programs_behind(chosen, run.state["steps"]) if written else []
    made = (written[program["round"], program["seat"]] for program in programs if "wrote" in program)
    return {name: content for files in made for name, content in files.items()}
