"""A schema's fields as columns."""

from pathlib import Path

import pytest
from pydantic import BaseModel

from ripieno.runs.columns import AddedColumns
from ripieno.runs.tables.fields import fields_of
from ripieno.state.errors import InputError
from support.command_line import cli


class Address(BaseModel):
    city: str
    zip: str | None = None


class Company(BaseModel):
    seat: Address
    post: Address | None
    either: Address | str
    branches: list[Address]
    notes: dict[str, str]
    owner: "Company | None"


def test_objects_are_opened_as_pydantic_writes_them():
    assert [".".join(field) for field in fields_of(Company.model_json_schema())] == [
        *("seat.city", "seat.zip", "post.city", "post.zip", "either", "branches", "notes", "owner")
    ]


def test_a_list_has_no_columns_of_its_own():
    assert AddedColumns([], {"type": "array"}).names()[:2] == ["disputed_fields", "answer"]


def test_references_that_multiply_are_refused_at_once():
    levels = {
        f"d{n}": {"properties": {key: {"$ref": f"#/$defs/d{n + 1}"} for key in "abcdefgh"}} for n in range(12)
    }
    with pytest.raises(InputError, match="over 2,000 columns"):
        fields_of({"$ref": "#/$defs/d0", "$defs": levels | {"d12": {}}})


def test_no_name_is_taken_twice_in_any_letter_case():
    fields = dict.fromkeys(["total", "ripieno_total", "Cost", "status", "error", "a.b", "X", "x"], True)
    added = AddedColumns(["TOTAL", "Status"], {"properties": fields | {"a": {"properties": {"b": {}}}}})
    assert added.showing(errors=True, reviews=False).names() == [
        *(
            "ripieno_ripieno_total",
            "ripieno_total",
            "ripieno_Cost",
            "ripieno_ripieno_status",
            "ripieno_error",
        ),
        *("a.b", "X", "ripieno_x", "ripieno_a.b"),
        *(
            "disputed_fields",
            "answer",
            "ripieno_status",
            "confidence",
            "calls",
            "tokens",
            "cost",
            "doubts",
            "remarks",
            "error",
        ),
    ]


def test_a_field_named_remarks_keeps_its_column():
    added = AddedColumns([], {"properties": {"remarks": True}})
    assert (added.fields["remarks",], added.own["remarks"]) == ("remarks", "ripieno_remarks")


@pytest.mark.parametrize("output", ["out.csv", "out.jsonl"])
def test_a_fields_cell_has_every_digit(openai, output):
    Path("schema.json").write_text(
        '{"properties": {"total": {"type": "number"}, "rates": {"type": "array"}}}'
    )
    Path("in.csv").write_text("question\nWhat is due?\n")
    openai.reply = '{"total": 1234567890123456789.12, "rates": [0.10000000000000000001]}'
    cli("batch", "in.csv", "--schema", "schema.json", "-s", "standard", "--out", output)
    written = Path(output).read_text()  # Each is in its own cell, and in `answer`.
    assert (written.count("1234567890123456789.12"), written.count("[0.10000000000000000001]")) == (2, 2)
