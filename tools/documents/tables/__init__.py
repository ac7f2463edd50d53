"""Tables and data files: what kind a file is, and what a programmer is shown in place of a large one."""

import base64
from pathlib import PurePosixPath

from ....state.attachment import Attachment

LARGE = 16_000
"""Characters. A smaller file is shown whole, and has no description."""

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".geojson", ".log")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")


def of_text(name: str, text: str) -> Attachment | None:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix not in TABLE_SUFFIXES + DATA_SUFFIXES:
        return None
    attachment = Attachment(kind="table" if suffix in TABLE_SUFFIXES else "data", text=text)
    if len(text) > LARGE:
        attachment["description"] = f"{text.count(chr(10)):,} lines. It begins:\n{text[:1000]}"
    return attachment


def is_workbook(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in WORKBOOK_SUFFIXES


def of_workbook(name: str, data: bytes) -> Attachment:
    import csv
    import io

    import openpyxl

    sheets = {}
    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True):
        csv.writer(out := io.StringIO(), lineterminator="\n").writerows(sheet.values)
        sheets[f"{name}.{sheet.title}.csv"] = out.getvalue()
    text = "\n".join(f"{sheet}\n{rows}" for sheet, rows in sheets.items())
    return Attachment(kind="table", text=text, base64=base64.b64encode(data).decode(), sheets=sheets)
