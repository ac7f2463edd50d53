"""Tables and data files: what kind a file is, and what a programmer is shown in place of a large one."""

from ...state.attachment import Attachment
from ...state.file_names import suffix_of

LARGE = 16_000
"""Characters. A smaller file is shown whole, and has no description."""

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".geojson", ".log")
UNTELLING_SUFFIXES = ("", ".txt", ".dat")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")


def of_text(name: str, text: str) -> Attachment | None:
    """None for ordinary text. The modules that describe are slow to import, so they wait for a large file."""
    suffix, is_large = suffix_of(name), len(text) > LARGE
    if suffix in UNTELLING_SUFFIXES and is_large:
        from .recognition import is_plainly_table

        if not is_plainly_table(text):
            return None
    elif suffix not in TABLE_SUFFIXES + DATA_SUFFIXES:
        return None
    if not is_large:
        return Attachment(kind="table" if suffix in TABLE_SUFFIXES else "data", text=text)

    from .data import describe_data
    from .description import describe_table

    if suffix not in DATA_SUFFIXES and (description := describe_table(text)):
        return Attachment(kind="table", text=text, description=description)
    return Attachment(kind="data", text=text, description=describe_data(text))


def is_workbook(name: str) -> bool:
    return suffix_of(name) in WORKBOOK_SUFFIXES


def is_parquet(name: str) -> bool:
    return suffix_of(name) == ".parquet"
