"""The last node: gives the answer that stands, with how far to trust it and why."""

from dataclasses import replace
from typing import cast

from ..answers.evidence import trust
from ..answers.evidence.candidates import Candidate
from ..answers.evidence.explanation import explain, programs_behind
from ..answers.evidence.rating import rate
from ..answers.evidence.record import Evidence
from ..answers.evidence.sources import has_document
from ..answers.evidence.telling import draft_failure
from ..answers.evidence.wording import brief
from ..methods.context import paragraphs
from ..methods.history import working_of
from ..runtime.pictures import unseen_remarks
from ..runtime.run import Run, Update
from ..state.result import BESIDE_THE_ANSWER, Result, Tally
from ..state.state import Aside
from .testing import test_files

_MERGED = "Each field has its best-supported value. The attempt that came closest follows."


async def finish(run: Run) -> Update:
    evidence = await run.evidence()
    result = await run.off_the_loop(lambda: _result(run, evidence))
    return result | _as_a_turn(run, result)


def _result(run: Run, evidence: Evidence) -> Update:
    ending, steps = run.state["ending"], run.state["steps"]
    answer = ending["answer"]
    chosen, doubts = evidence.candidate(answer), trust.doubts(answer, evidence)
    basis = chosen and replace(chosen, support=trust.votes_behind(answer, evidence))
    # The extras are written only where they apply, since a parent graph may have keys of the same names.
    extras = evidence.form.returned(chosen and replace(chosen, answer=answer), doubts)
    rating = rate(answer, evidence, doubts)
    if rating.by_field:
        extras["field_confidence"] = rating.by_field
    if has_document(files := run.state["request"]["files"]):
        extras["sources"] = trust.sources(answer, evidence, files)
    if answer is not None and (outputs := _outputs(run, basis) | test_files(run)):
        extras["outputs"] = outputs
    others = (one for one in evidence.candidates if one is not chosen and one.support)
    merged = _MERGED if chosen and not chosen.support else ""
    return extras | {
        "answer": answer and (run.state["request"].get("draft") or answer),
        "status": trust.status(answer, evidence),
        "confidence": rating.whole,
        "doubts": doubts,
        "remarks": [
            *_abandoned_calls(run),
            *trust.remarks(answer, evidence),
            *unseen_remarks(run.state["request"], run.state["blind"]),
        ],
        "stop": next(iter(run.state["limits"]), ending["stop"]),
        "candidates": [
            Tally(
                answer=(one is chosen and answer) or one.answer,
                votes=one.votes,
                methods=one.methods,
                models=one.models,
            )
            for one in (*filter(None, [chosen]), *others)
        ],
        "explanation": paragraphs(
            run.state["explanation"], merged, *_abandoned_calls(run), basis and explain(basis, steps)
        ),
    }


def _abandoned_calls(run: Run) -> list[str]:
    calls = (step for step in run.state["steps"] if step["kind"] == "expert" and "abandoned" in step)
    return [
        f"{call['speaker']} was called with {brief(call.get('given', ''), 500)}. {call['text']}"
        for call in calls
    ]


def _as_a_turn(run: Run, result: Update) -> Update:
    """The answer as the chat's next message or, on a thread with no chat, as a turn for follow-ups."""
    reasons = (doubt["text"] for doubt in result["doubts"])
    lack = f"No answer was reached within the limit on {result['stop']}."
    with_steps = cast(Result, result | {"steps": run.state["steps"]})
    text = result["answer"] or paragraphs(draft_failure(with_steps) or lack, *reasons)
    metadata = {name: result[name] for name in BESIDE_THE_ANSWER if name in result}
    if working := working_of(with_steps):
        metadata["working"] = working
    message = run.audience.conclude(text, metadata, run.state["usage"], run.state.get("streamed_as"))
    if "messages" in run.state:
        return {"messages": [message]}
    aside = Aside(after=0, speaker="assistant", text=text, images=[], files=[])
    return {"asides": [{**aside, "working": working, "status": result["status"]}]}


def _outputs(run: Run, chosen: Candidate | None) -> dict[str, str]:
    """The files that the answer's programs wrote. If two wrote the same file, the later one's is kept."""
    written = {(one["round"], one["seat"]): one["files"] for one in run.state["written"]}
    programs = programs_behind(chosen, run.state["steps"]) if written else []
    made = (written[program["round"], program["seat"]] for program in programs if "wrote" in program)
    return {name: content for files in made for name, content in files.items()}
