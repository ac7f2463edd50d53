"""Samples as an evaluation logs them, for tests of the report."""

from ripieno.runs import log
from ripieno.state.result import usage_of


def usage(calls):
    return usage_of(calls, 100 * calls, 50 * calls, calls / 1000)


def add_sample(folder, strategy, id, correct, *, calls=1, **fields):
    sample = {
        "task": "sums",
        "strategy": strategy,
        "id": str(id),
        "question": f"Question {id}?",
        "target": "4",
        "answer": "4" if correct else "5",
        "correct": correct,
        "status": "answered",
        "stop": "done",
        "usage": usage(calls),
        "steps": [],
    }
    log.append(folder / log.SAMPLES, sample | fields)


def add_marks(folder, strategy, marks, **fields):
    """A sample for each character: 1 is right, 0 is wrong and a space is missing."""
    for id, mark in enumerate(marks):
        if mark != " ":
            add_sample(folder, strategy, id, mark == "1", **fields)


def add_debates(folder, strategy, methods, problems, **fields):
    """A debate for each word, which has a character for each round."""
    steps = [{"kind": "agent", "speaker": name, "round": 1, "text": "", "method": name} for name in methods]
    for id, rounds in enumerate(problems.split()):
        marks = [mark == "1" for mark in rounds]
        add_sample(folder, strategy, id, marks[-1], correct_by_round=marks, steps=steps, **fields)


def add_failure(folder, strategy, id, error):
    setback = {"task": "sums", "strategy": strategy, "id": str(id), "error": error, "usage": usage(0)}
    log.append(folder / log.SETBACKS, setback)
