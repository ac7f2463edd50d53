"""Which cells of a line are coloured, and why."""

from typing import NamedTuple

from ....answers.evidence.wording import brief
from ....answers.structured.json_text import as_json
from ...columns import AddedColumns
from ...tables.fields import value_at
from ..lines import Line, doubts_on, path_of

DOUBTFUL, CORRECTED = "#FFE699", "#C6E0B4"
MAX_COMMENT = 2000


class Mark(NamedTuple):
    colour: str
    comment: str


def marks_of(line: Line, added: AddedColumns) -> dict[str, Mark]:
    """By column. A row that a person has reviewed is no longer doubtful."""
    found = line.findings
    if found.is_reviewed:
        return _corrections(line, added) if found.is_corrected else {}
    if not (doubts := doubts_on(found, added.opened, line.item)):
        return {}
    reasons = {
        column: found.field(path)["doubts"]
        for field, column in added.fields.items()
        if (path := path_of(field, line.item))
    }
    placed = {text for texts in reasons.values() for text in texts}
    reasons[added.own["answer"]] = found.in_words([doubt for doubt in doubts if doubt["text"] not in placed])
    return {column: _mark(DOUBTFUL, texts) for column, texts in reasons.items() if texts}


def _corrections(line: Line, added: AddedColumns) -> dict[str, Mark]:
    found = line.findings
    said = {
        column: None if (value := value_at(found.model_data, path)) is None else as_json(value)
        for field, column in added.fields.items()
        if (path := path_of(field, line.item)) and found.is_changed(path)
    }
    if not added.fields:
        said[added.own["answer"]] = found.model_answer
    return {
        column: _mark(CORRECTED, [f"Corrected. The model gave {'nothing' if text is None else text}"])
        for column, text in said.items()
    }


def _mark(colour: str, texts: list[str]) -> Mark:
    comment = "\n".join(brief(text, MAX_COMMENT) for text in texts)
    comment = comment if len(comment) <= MAX_COMMENT else f"{comment[:MAX_COMMENT]}…"
    return Mark(colour, comment.encode(errors="backslashreplace").decode())
