"""A batch whose results are given, so that a test of its output needs no model."""

import asyncio
import csv
import json
from contextlib import contextmanager
from pathlib import Path

import openpyxl

from ripieno.runs.batch import Batch
from ripieno.runs.runner import Runner
from ripieno.runs.tables.source import TableOptions
from ripieno.state.errors import ServiceError


def result(answer, *rivals, **more):
    texts = [one if isinstance(one, str) else json.dumps(one) for one in (answer, *rivals)]
    return {
        "answer": texts[0],
        "data": None if isinstance(answer, str) else answer,
        "status": "disputed" if more.get("doubts") else "agreed",
        "stop": "done",
        "candidates": [{"answer": text, "votes": 1, "methods": ["cot"]} for text in texts],
        "confidence": 0.9,
        "doubts": [],
        "remarks": [],
        "usage": {"calls": 2, "input_tokens": 10, "output_tokens": 5, "cost": None},
        "steps": [],
    } | more


def doubt(about, text):
    return {"kind": "rival", "about": about, "text": text}


def run_batch(results, output, source=None, rows_from=None, template=None, **inputs):
    """`results` are by question, and None fails. Returns the questions that were asked."""
    asked = []

    async def ask(question, **_):
        asked.append(question)
        if (given := results[question]) is None:
            raise ServiceError("Down.")
        return result(given) if isinstance(given, str) else given

    async def preflight(question, **_):
        pass

    if source is None:
        Path(source := "in.jsonl").write_text(
            "".join(json.dumps({"question": one}) + "\n" for one in results)
        )
    batch = Batch(
        Path(source), Path(output), "cot", {}, None, inputs, TableOptions(template), rows_from=rows_from
    )
    asyncio.run(batch.run(Runner(2, ask=ask, preflight=preflight)))
    return asked


def csv_rows(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def cells_of(path):
    """The first sheet's lines, each with its cells by column."""
    header, *lines = openpyxl.load_workbook(path).worksheets[0].iter_rows()
    return [{name.value: cell for name, cell in zip(header, line, strict=True)} for line in lines]


def column_of(path, name):
    return [line[name].value for line in cells_of(path)]


@contextmanager
def editing(path):
    """The first sheet, which is saved afterwards."""
    book = openpyxl.load_workbook(path)
    yield book.worksheets[0]
    book.save(path)


def type_in(path, column, values):
    """`values` are by line, from 0."""
    with editing(path) as sheet:
        place = [cell.value for cell in sheet[1]].index(column) + 1
        for line, value in values.items():
            sheet.cell(line + 2, place).value = value
