import json
import random
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pytest
from pydantic import BaseModel

from ripieno import InputError
from ripieno.answers.structured.fields import leaves, path_name
from ripieno.runs.corrections import corrected, valid_answer, verdict_text

LABELS = {"choices": ["billing", "bug", "3", "True"]}
ITEM = {"type": "object", "properties": {"name": {"type": "string"}, "price": {"type": "number"}}}
SCHEMA = {
    "type": "object",
    "properties": {
        "number": {"type": "string"},
        "total": {"type": "number"},
        "paid": {"type": "boolean"},
        "due": {"type": ["string", "null"], "format": "date"},
        "a.b": {"type": "integer"},
        "items": {"type": "array", "items": ITEM},
    },
    "required": ["number", "total"],
    "additionalProperties": False,
}
PRICED = '{"number": "1", "total": "12.50", "due": "2026-01-31"}'
ANSWER = '{"number": "1", "total": 30, "paid": true, "items": [{"name": "nut", "price": 2}]}'


class Invoice(BaseModel):
    number: str
    total: Decimal
    due: date


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("bug", "bug"),
        (" Billing ", "billing"),
        (np.str_("bug"), "bug"),
        (np.int64(3), "3"),
        (3.0, "3"),
        (True, "True"),
    ],
)
def test_a_choice_is_stored_as_the_batch_spells_it(given, stored):
    assert valid_answer(given, LABELS) == stored


@pytest.mark.parametrize(
    ("given", "settings", "reason"),
    [
        ("not a bug", LABELS, "not one of the choices. They are: billing, bug"),
        ("lable 7", {"choices": [f"label {n}" for n in range(9)]}, "Did you mean 'label 7'"),
        (None, LABELS, "empty"),
        (" ", {}, "empty"),
        (float("nan"), {}, "NaN"),
        ("\ud800", {}, "half a character"),
        (object(), {}, "can't hold 'object'"),
        ({"number": "1"}, {"schema": SCHEMA}, "'total' is a required property"),
        ('{"number": "1", "total": "x"}', {"schema": SCHEMA}, "total: 'x' is not of type 'number'"),
        ({"number": "1", "total": float("inf")}, {"schema": SCHEMA}, "infinite"),
    ],
)
def test_an_answer_that_does_not_fit_is_refused_with_the_reason(given, settings, reason):
    with pytest.raises(InputError, match=reason):
        valid_answer(given, settings)


def test_digits_that_a_float_cannot_hold_survive():
    digits = "12345678901234567890.12"
    stored = f'{{"number": "1", "total": {digits}, "due": "2026-01-31"}}'
    invoice = Invoice(number="1", total=Decimal(digits), due=date(2026, 1, 31))
    assert valid_answer(invoice, {"schema": SCHEMA}) == valid_answer(stored, {"schema": SCHEMA}) == stored
    assert valid_answer(Decimal(digits), {}) == digits
    assert digits in corrected(ANSWER, {"total": digits}, SCHEMA)


def test_a_text_under_a_schema_for_texts_needs_no_quotation_marks():
    settings = {"schema": {"type": "string"}}
    assert [valid_answer(text, settings) for text in ("abc", '"abc"', "12")] == ['"abc"', '"abc"', '"12"']


@pytest.mark.parametrize(
    ("typed", "changes"),
    [
        ({"number": "007", "total": " 31.5"}, {"number": "007", "total": 31.5}),
        ({"number": 12, "paid": "FALSE"}, {"number": "12", "paid": False}),
        ({"due": date(2026, 1, 31), "a.b": "4"}, {"due": "2026-01-31", "a.b": 4}),
        ({"due": datetime(2026, 1, 31)}, {"due": "2026-01-31"}),
        ({"due": "", "number": ""}, {"due": None, "number": ""}),
        ({"items[0].price": "3"}, {"items": [{"name": "nut", "price": 3}]}),
        ({"items[1].name": "4"}, {"items": [{"name": "nut", "price": 2}, {"name": "4"}]}),
        ({"items": "[]"}, {"items": []}),
    ],
)
def test_typed_fields_are_read_as_their_types_ask(typed, changes):
    assert json.loads(corrected(ANSWER, typed, SCHEMA)) == json.loads(ANSWER) | changes


def test_fields_can_be_cleared_or_typed_for_a_row_without_an_answer():
    assert "paid" not in corrected(ANSWER, {"paid": None}, SCHEMA)
    assert corrected(None, {"number": "1", "total": "2"}, SCHEMA) == '{"number": "1", "total": 2}'


@pytest.mark.parametrize(
    ("typed", "reason"),
    [({"total": "thirty"}, "total: 'thirty'"), ({"total": ""}, "total"), ({"sum": "1"}, "no field 'sum'")],
)
def test_a_typed_field_that_does_not_fit_is_refused(typed, reason):
    with pytest.raises(InputError, match=reason):
        corrected(ANSWER, typed, SCHEMA)


def test_typing_each_field_as_it_is_shown_changes_nothing():
    chance = random.Random(1)
    for _ in range(30):
        text = lambda: chance.choice(["007", "true", "null", "[1]", "1e3", '"a"', "é"])  # noqa: E731
        items = [{"name": text(), "price": chance.random()} for _ in range(chance.randrange(3))]
        value = {"number": text(), "total": chance.randrange(99), "paid": False, "items": items}
        typed = {
            path_name(path): one if isinstance(one, str) else json.dumps(one) for path, one in leaves(value)
        }
        assert json.loads(corrected(json.dumps(value), typed, SCHEMA)) == value


@pytest.mark.parametrize(
    ("given", "model_answer", "settings", "stored"),
    [
        ({"b": None, "a": 1.0}, '{"a": 1}', {"schema": {}}, '{"a": 1}'),
        ({"a": "x y"}, '{"a": "x  y"}', {"schema": {}}, '{"a": "x y"}'),
        (Invoice.model_validate_json(PRICED), PRICED, {"schema": {}}, PRICED),
        (30, "30.00", {}, "30.00"),
        ("3.10", "3.1", {}, "3.10"),
        ("if x:\n  go()", "if x:\ngo()", {}, "if x:\n  go()"),
    ],
)
def test_only_the_models_own_value_is_stored_in_its_spelling(given, model_answer, settings, stored):
    assert verdict_text(given, model_answer, settings) == stored
