"""GPT-4's published Meta-Prompting runs, through the real graph and sandbox."""

import asyncio
import gzip
import json

import pytest

from ripieno.graphs.meta import graph
from support.scripted import scripted


async def replay(recording, slots):
    turns, at = recording["turns"], -1
    waiting = []

    def conductor(_):
        nonlocal at, waiting
        at = next((n for n in range(at + 1, len(turns)) if turns[n]["speaker"] == "conductor"), len(turns))
        waiting = turns[at + 1 : at + 8]
        return turns[at]["text"] if at < len(turns) else "The recording has ended."

    def expert(prompt):
        name = (
            "Expert Python"
            if prompt.role == "python"
            else prompt.text.split(".\n")[0].removeprefix("You are ")
        )
        return next((turn["text"] for turn in waiting if turn["speaker"].endswith(name)), "Not recorded.")

    async with slots:
        context = {"model": scripted(expert, conductor=conductor), "program_seconds": 3}
        return await graph.ainvoke({"question": recording["input"]}, context=context)


@pytest.mark.slow
@pytest.mark.timeout(1200)
async def test_recorded_runs_end_in_the_recorded_answer(shared_data):
    with gzip.open(shared_data / "recordings" / "conductor.jsonl.gz", "rt") as lines:
        recordings = [recording for recording in map(json.loads, lines) if recording["final"]]
    slots = asyncio.Semaphore(8)
    results = await asyncio.gather(*(replay(recording, slots) for recording in recordings))
    same = sum(
        result["answer"] == one["final"].strip() for result, one in zip(results, recordings, strict=True)
    )
    programs = sum(step["kind"] == "program" for result in results for step in result["steps"])
    print(f"{same} of {len(recordings)} runs ended in the recorded answer; {programs} programs ran")
    assert same >= 0.99 * len(recordings)
    assert programs >= 400
