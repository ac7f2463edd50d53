"""The columns that a batch adds to a table."""

from collections.abc import Iterable
from typing import Any, Self

from ..answers.structured.fields import path_name
from .tables.fields import EACH, Field, fields_of, list_field
from .tables.table import Table, folded

DISPUTED = "disputed_fields"
BEFORE_THE_FIELDS = (DISPUTED, "answer", "status", "calls", "tokens", "cost", "error")
"""A schema's field of such a name gets a prefix. Our other columns leave their names to the fields."""
OWN = (
    *("item", DISPUTED, "answer", "reviewed", "model_answer", "status", "confidence"),
    *("calls", "tokens", "cost", "doubts", "remarks", "error"),
)
ADDED_BY_ALL = frozenset(OWN) - {"item", DISPUTED, "reviewed", "model_answer"}
PREFIX = "ripieno_"
TAGS = "ripieno_id"


class AddedColumns:
    """No two columns share a name in any letter case, and the user's keep theirs."""

    def __init__(
        self,
        taken: Iterable[str],
        schema: dict[str, Any] | None,
        has_files: bool = False,
        rows_from: str | None = None,
    ) -> None:
        self._taken = set(map(folded, taken))
        self.renamed: dict[str, str] = {}
        """The name that each column with a prefix would have had."""
        self.opened: Field = () if rows_from is None else list_field(schema, rows_from)
        """The items that each have a line of their own."""
        self.types = {} if schema is None else fields_of(schema, self.opened)
        left_out = [DISPUTED] * (schema is None) + ["item"] * (rows_from is None)
        own = [name for name in OWN if name not in left_out]
        first = {name: self._claim(name) for name in own if name in BEFORE_THE_FIELDS}
        fields = [field for field in self.types if field]
        # A field that needs a prefix must not take the name of a later one.
        in_turn = sorted(fields, key=lambda field: folded(_name_of(field)) in self._taken)
        claimed = {field: self._claim(_name_of(field)) for field in in_turn}
        self.fields: dict[Field, str] = {field: claimed[field] for field in fields}
        self.own = {name: first.get(name) or self._claim(name) for name in own}
        starts = {field: f"{column}_" for field, column in self.fields.items()} or {(): ""}
        self.sources: dict[Field, tuple[str, str]] = {
            field: (self._claim(f"{start}quote"), self._claim(f"{start}page"))
            for field, start in starts.items()
            if has_files
        }
        """The columns of each field's quote and page. With no fields, they are the whole answer's."""
        self.tags = self._unused(TAGS)
        """In a workbook, the column that tells which row a line is."""
        self._names: list[str] = []
        self.showing(errors=True, reviews=True)

    def showing(self, errors: bool, reviews: bool, may_be_marked: bool = False) -> Self:
        """Leaves out the columns that would be empty. A workbook's reader may fill in `reviewed`."""
        shown = {"error": errors, "reviewed": reviews or may_be_marked, "model_answer": reviews}
        own = [column for name, column in self.own.items() if shown.get(name, True)]
        self._names = [*self.fields.values(), *own, *(name for two in self.sources.values() for name in two)]
        return self

    def names(self) -> list[str]:
        return self._names

    def typed_in(self) -> dict[str, Field]:
        """The columns of a workbook in which a person corrects or confirms, each with its field."""
        whole = dict.fromkeys((self.own["answer"], self.own["reviewed"]), ())
        return {column: field for field, column in self.fields.items()} | whole

    def types_by_column(self) -> dict[str, set[str]]:
        texts = {self.own["answer"]: {"string"}}
        return {column: self.types[field] for field, column in self.fields.items()} | texts

    def _unused(self, name: str) -> str:
        while folded(name) in self._taken:
            name = PREFIX + name
        return name

    def _claim(self, name: str) -> str:
        column = self._unused(name)
        self._taken.add(folded(column))
        if column != name:
            self.renamed[column] = name
        return column


def _name_of(field: Field) -> str:
    keys = [key for key in field if key != EACH]
    return path_name(keys) if keys else "value"


def is_from_batch(table: Table, name: str, is_field: bool) -> bool:
    """Whether a batch wrote this column, so that it holds a model's answers.

    Had the input had such a column, the batch would have added one more, with a prefix.
    """

    def copies(name: str) -> int:
        return table.has(name) and 1 + copies(PREFIX + name)

    marks = ("status", "calls", "tokens", "cost", *[DISPUTED] * is_field)
    added_by_each = (folded(name) in ADDED_BY_ALL) + is_field
    return copies(name) <= added_by_each * min(map(copies, marks))
