"""Until 0.2.0, a question had a workbook's cells as stored: `2134`, where the sheet shows `02134`."""

from pathlib import Path

from ..log import SAMPLES, SETBACKS, read_log, version_of

LAST_VERSION_WITH_STORED_CELLS = 3


def answered_with_stored_cells(folder: Path) -> set[tuple[str, str | None]]:
    """The id and fingerprint of each such answer. Its row keeps that question, so the work can continue."""
    return {
        (str(entry["id"]), entry.get("fingerprint"))
        for log in (SAMPLES, SETBACKS)
        for _, entry in read_log(folder / log)
        if version_of(entry) <= LAST_VERSION_WITH_STORED_CELLS and (log == SAMPLES or "result" in entry)
    }
