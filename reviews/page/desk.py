"""What the page can ask of a review. Each public method is a request, with its arguments as JSON."""

from typing import Any, Literal

from pydantic import NonNegativeInt

from ...answers.structured.json_text import as_json
from ...answers.structured.schemas import load_schema
from ...documents.viewing import Viewer
from ...state.errors import InputError
from ..index import ChangedError
from ..review import Review
from ..rows import ReviewRow
from .files import viewer_of
from .marks import MarkedWords, marks_of
from .outline import ABSENT, Edited, edited_answer, outline
from .showing import shown_row
from .updating import Updater

How = Literal["doubtful", "random"]
Json = dict[str, Any]


class ConflictError(Exception):
    """The row changed after the page was given it."""

    def __init__(self, row: Json) -> None:
        self.row = row


class Desk:
    def __init__(self, review: Review, updater: Updater) -> None:
        self._review, self._updater = review, updater
        self._schema = None if review.schema is None else load_schema(as_json(review.schema))

    def batch(self) -> Json:
        return {"name": self._review.path.name, "choices": self._review.choices}

    def prepare(self) -> None:
        """The page asks for this while the reader looks at the first row."""
        self._review.prepare()

    def progress(self) -> Json:
        return {"progress": self._review.progress(), "fault": self._updater.fault}

    def accuracy(self, by_field: bool = False) -> Json:
        fields = {name: self._review.accuracy(name) for name in self._review.fields if by_field}
        return {"table": self._review.accuracy(), "fields": fields}

    def next(self, how: How, put_off: dict[How, set[str]]) -> Json:
        """A row that was put off as doubtful may still be drawn at random."""
        passed = put_off.get("random", set()) | put_off.get(how, set())
        rows = (self._review.next if how == "doubtful" else self._review.sample)(len(passed) + 1)
        if row := next((row for row in rows if row["id"] not in passed), None):
            return {"row": self._shown(row), "how": how}
        # A row with no answer is never drawn.
        if how == "random":
            return self.next("doubtful", put_off)
        return {"row": None, "progress": self._review.progress()}

    def row(self, id: str) -> Json:
        return self._shown(self._row(id))

    def row_numbered(self, number: int) -> Json:
        """From 1, as the page counts."""
        if not 0 < number <= (rows := self._review.progress()["rows"]):
            raise InputError(f"There is no row {number:,}. The rows go from 1 to {rows:,}.")
        return self._shown(self._review.row(number - 1))

    def verdict(self, id: str, revision: str, answer: str | None = None, tree: Edited | None = None) -> Json:
        """An edited `tree` takes the place of `answer`. With neither, the row is accepted."""
        if tree and self._review.schema is not None and self._schema:
            answer = edited_answer(tree, self._review.schema, self._schema)
        try:
            if answer is None:
                row = self._review.accept({"id": id}, revision)
            else:
                row = self._review.record({"id": id}, answer, revision)
        except ChangedError:
            raise ConflictError(self.row(id)) from None
        self._updater.note_change()
        return {"revision": row["revision"], "answer": row["answer"]}

    def undo(self, id: str, revision: str) -> Json:
        try:
            row = self._review.undo({"id": id}, revision)
        except ChangedError:
            raise ConflictError(self.row(id)) from None
        self._updater.note_change()
        return self._shown(row)

    def blank(self, path: tuple[str | NonNegativeInt, ...]) -> Json:
        """The outline of a new item at this place in a list."""
        if not self._schema:
            raise InputError("This batch's answers have no fields.")
        return outline(ABSENT, path, self._schema, {})

    def pages(self, id: str) -> Json:
        """How many pages the row's file has, and on which of them each of its marks is, if that is known."""
        viewer = viewer_of(row := self._row(id))
        return {"count": len(viewer), "pages": _pages_of(marks_of(row), viewer)}

    def page(self, id: str, index: NonNegativeInt) -> Json:
        viewer = viewer_of(row := self._row(id))
        if index >= len(viewer):
            raise InputError(f"The file has no page {index + 1:,}.")
        marks = marks_of(row)
        placed = zip(marks, _pages_of(marks, viewer), strict=True)
        return viewer.shown(index, {mark["quote"] for mark, page in placed if page in (index, None)})

    def _row(self, id: str) -> ReviewRow:
        return self._review.row({"id": id})

    def _shown(self, row: ReviewRow) -> Json:
        return shown_row(row, self._schema)


def _pages_of(marks: list[MarkedWords], viewer: Viewer) -> list[int | None]:
    return [viewer.page_of(mark["anchor"], mark["file"], mark["place"]) for mark in marks]
