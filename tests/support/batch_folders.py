"""A finished batch, made from plain rows and answers with no model."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ripieno.runs import log
from ripieno.runs.folder import lasting_settings, write_settings
from ripieno.runs.jobs import fingerprint
from ripieno.runs.output.output import TASK, folder_of
from ripieno.runs.output.rows import Layout, store_rows
from ripieno.runs.tables.writing import TableShape
from ripieno.state.state import GRAPH_VERSION

USAGE = {"calls": 2, "input_tokens": 400, "output_tokens": 120, "cost": 0.001}


def make_batch(
    output: Path,
    rows: Iterable[dict[str, Any]],
    *,
    choices: list[str] | None = None,
    schema: dict[str, Any] | None = None,
) -> Path:
    """Writes the folder, but not the output. A row has `text` and `answer`, JSON text under a schema.

    It may have `rivals`, a list of other answers, and any key of a logged sample, such as `confidence`.
    """
    folder = folder_of(output)
    folder.mkdir(parents=True)
    settings = lasting_settings({"model": "openai:mock"}, choices=choices, schema=schema)
    write_settings(folder, settings | {"strategy": "auto", "check": None})
    stored = []
    with (folder / log.SAMPLES).open("wb") as file:
        for id, row in enumerate(rows, 1):
            sample = _sample(str(id), schema is not None, **row)
            stored.append(
                {"id": str(id), "cells": {"text": row["text"]}, "fingerprint": sample["fingerprint"]}
            )
            file.write(log.encode(sample))
    store_rows(folder, Layout(TableShape(["text"], "csv"), ["text"]), stored)
    return output


def _sample(
    id: str, has_schema: bool, text: str, answer: str | None, rivals: Iterable[str] = (), **own: Any
) -> log.Entry:
    given = [] if answer is None else [answer, *rivals]
    return {
        "format": log.FORMAT,
        "task": TASK,
        "strategy": "auto",
        "version": GRAPH_VERSION,
        "checked": False,
        "id": id,
        "fingerprint": fingerprint(text, (), (), None, None),
        "question": text,
        "answer": answer,
        "status": ["unanswered", "agreed", "disputed"][min(len(given), 2)],
        "stop": "done",
        "candidates": [
            {"answer": one, "votes": 1 + (one == answer), "methods": ["cot"], "models": ["openai:mock"]}
            for one in given
        ],
        "data": json.loads(answer) if has_schema and answer else None,
        "usage": USAGE,
        "steps": [],
    } | own
