"""A row of a batch as a reader is given it, and as the order learns from it."""

from collections.abc import Iterable
from typing import Any

from typing_extensions import TypedDict

from ..answers.structured.fields import Path
from ..runs.output.findings import FieldFinding, Findings
from ..runs.output.rows import StoredRow
from ..state.long_numbers import exact_json
from ..state.steps import Doubt, Source
from .order import Profile, Value


class ReviewRow(TypedDict):
    row: int
    """The input's row, from 0."""
    id: str
    revision: str
    """Changes with the row's answer and its verdict. After an undo it is again what it was before."""
    input: dict[str, str]
    asked: list[str]
    """The columns of `input` that reached the model."""
    question: str
    file: str | None
    digest: str | None
    """The SHA-256 of the file that the model read."""
    image: str | None
    """The path of the picture in the row's `image` column."""
    answer: str | None
    """As it now stands. Under a schema it is one line of JSON, and `data` is its value."""
    data: Any
    model_answer: str | None
    reviewed: bool
    corrected: bool
    status: str
    confidence: float | None
    rivals: list[str]
    doubts: list[Doubt]
    remarks: list[str]
    sources: list[Source]
    fields: list[FieldFinding]


def review_row(row: StoredRow, found: Findings, declared: Iterable[Path], revision: str) -> ReviewRow:
    return ReviewRow(
        row=row.position,
        id=row.id,
        revision=revision,
        input={column: _text(cell) for column, cell in row.cells.items()},
        asked=list(row.asked),
        question=found.sample.get("question", ""),
        file=row.file and row.file.path,
        digest=row.file and row.file.digest,
        image=row.image,
        answer=found.answer,
        data=found.data,
        model_answer=found.model_answer,
        reviewed=found.is_reviewed,
        corrected=found.is_corrected,
        status=found.sample["status"],
        confidence=found.confidence,
        rivals=found.rivals,
        doubts=found.doubts,
        remarks=found.remarks,
        sources=found.sources,
        fields=found.fields(declared),
    )


def profile_of(row: StoredRow, found: Findings, declared: Iterable[Path]) -> Profile:
    """`found` has no verdict, since the order learns where the model goes wrong."""
    text = "\n".join(map(_text, row.asked.values()))
    if not found.has_schema:
        return Profile(text, (Value("", found.model_answer or "", tuple(found.rivals), found.confidence),))
    values = (
        Value(one["path"], _text(one["value"]), tuple(map(_text, one["rivals"])), one["confidence"])
        for one in found.fields(declared)
    )
    return Profile(text, tuple(values))


def corrections_in(found: Findings, declared: Iterable[Path]) -> dict[str, str]:
    """The right value for each of the profile's values that was wrong."""
    if not found.is_corrected:
        return {}
    if not found.has_schema:
        return {"": found.answer or ""}
    right = {one["path"]: one["value"] for one in found.fields(declared)}
    said = {one["path"]: one["value"] for one in Findings(found.sample, True).fields(declared)}
    return {path: _text(right.get(path)) for path in said | right if right.get(path) != said.get(path)}


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else exact_json(value)
