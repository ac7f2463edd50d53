"""Reads files that don't fit the model's window: a reader for each part, all at once."""

from typing import Any

from langgraph.types import Command

from ..documents.places import place_of
from ..methods.context import shorten
from ..methods.notes import Reading, reader_prompt, reading_so_far
from ..models.names import label
from ..runtime.run import Run, Update, fan_out, transcribe
from ..state.request import Request, Span
from ..state.steps import ReaderNotes, Verdict

TRIES = 2
MOST_LEVELS = 4


async def read(run: Run) -> Update:
    request, seat = run.state["request"], run.branch["seat"]
    reading = reading_so_far(request, run.state["steps"])
    role = "condenser" if reading.level else "reader"
    speaker = f"{role.title()} {seat + 1}"
    prompt = reader_prompt(run.context(), reading, seat, again=_tries(run, reading, seat) > 0)
    run.own_prompt = True
    reply = await run.ask(role, speaker, run.model, [prompt])
    group, spans = reading.groups[seat], request["showing"]["parts"][seat]
    files = [name for notes in group for name in notes["files"]] or [span["file"] for span in spans]
    places = [notes["place"] for notes in group] or [_place(request, span) for span in spans]
    step = ReaderNotes(
        kind="notes",
        **run.heading(speaker, transcribe(reply)),
        seat=seat,
        level=reading.level,
        files=list(dict.fromkeys(files)),
        place=shorten("; ".join(places), 120, joint=" … "),
        model=label(run.model),
        whole=not reply.flaw,
    )
    return {"steps": [step]}


async def gather(then: str, run: Run) -> Command[Any]:
    """Nobody answers until every part has its notes, and the notes fit one prompt."""
    reading = reading_so_far(run.state["request"], run.state["steps"])
    if not reading.unread and not run.state["limits"]:
        return Command(goto=then)
    if run.state["limits"]:
        reason = f"The limit on {run.state['limits'][0]} was reached while the files were read."
    elif reading.level > MOST_LEVELS:
        reason = "The notes on the files stay too long for the model's window."
    elif failed := [seat for seat in reading.unread if _tries(run, reading, seat) >= TRIES]:
        reason = f"The notes on part {failed[0] + 1} of the files never arrived whole."
    else:
        return Command(goto=fan_out(("read", seat) for seat in reading.unread))
    verdict = Verdict(kind="verdict", **run.heading("Judge", reason), answer=None)
    return Command(update={"steps": [verdict], "explanation": reason}, goto="finish")


def _tries(run: Run, reading: Reading, seat: int) -> int:
    made = (step for step in run.state["steps"] if step["kind"] == "notes")
    return sum((step["level"], step["seat"]) == (reading.level, seat) for step in made)


def _place(request: Request, span: Span) -> str:
    return f"{span['file']}, {place_of(request['files'][span['file']], span['start'], span['end'])}"
