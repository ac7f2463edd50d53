import json
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from langchain_openai import ChatOpenAI
from pydantic import AnyUrl, BaseModel, Field

import ripieno
from ripieno.models.nulls import without_added_nulls
from ripieno.models.structured import holding_to
from support.gemini_mock import GeminiMock
from support.openai_mock import completion, error
from support.strict_modes import StrictClaude, StrictOpenAI, openais_objections

OPEN = {"type": "object", "properties": {"a": {"type": "number"}}}
TOOLS = {"tools": [{"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}]}


class Invoice(BaseModel):
    number: str
    total: float


class Currency(Enum):
    euro = "EUR"
    dollar = "USD"


class Goods(BaseModel):
    kind: Literal["goods"]
    count: Annotated[int, Field(ge=1)] = 1


class Service(BaseModel):
    kind: Literal["service"]
    count: int | None = 8


class Order(BaseModel):
    due: date
    price: Decimal
    site: AnyUrl
    tags: Annotated[set[str], Field(min_length=2)]
    lines: list[Annotated[Goods | Service, Field(discriminator="kind")]]
    currency: Annotated[Currency, Field(description="Of the price.")] = Currency.euro
    note: str | None = None


class Tree(BaseModel):
    name: str
    branches: list["Tree"] = []


class Prices(BaseModel):
    by_name: dict[str, float]


class Anything(BaseModel):
    value: Any


DRAFT_7 = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "definitions": {"size": {"enum": ["S", "M", None]}},
    "properties": {"size": {"allOf": [{"$ref": "#/definitions/size"}]}, "age": {"type": ["integer", "null"]}},
}
EXPRESSIBLE = [OPEN, DRAFT_7, Invoice.model_json_schema(), Order.model_json_schema()]
RECURSIVE = [Tree.model_json_schema(), {"type": "object", "properties": {"next": {"$ref": "#"}}}]
INEXPRESSIBLE = [
    {"type": "object"},
    Prices.model_json_schema(),
    Anything.model_json_schema(),
    OPEN | {"additionalProperties": True},
    OPEN | {"required": ["b"]},
    OPEN | {"if": {"required": ["a"]}, "then": {"required": ["b"]}},
    OPEN | {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]},
    {"type": "object", "properties": {"a": {"type": "array"}, "b": True}},
    {"type": "object", "properties": {"a": {"type": "string"}, "b": {"$ref": "#/properties/a"}}},
]


@pytest.mark.parametrize("schema", EXPRESSIBLE + RECURSIVE)
async def test_openai_accepts_the_schema_in_strict_mode(serve, ask, schema):
    server = serve("{}", mock=StrictOpenAI)
    await ask(schema=json.dumps(schema), reply_tokens=50)
    (sent,) = server.requests
    assert (sent["response_format"]["json_schema"]["strict"], sent["max_tokens"]) == (True, 50)


@pytest.mark.parametrize("schema", EXPRESSIBLE + RECURSIVE + INEXPRESSIBLE)
async def test_claude_accepts_the_schema_or_is_asked_in_words_at_once(serve, ask, schema):
    server = serve("{}", mock=StrictClaude)
    await ask("anthropic:claude-mock", schema=json.dumps(schema))
    assert ["output_config" in sent for sent in server.requests] == [schema in EXPRESSIBLE]


@pytest.mark.parametrize("schema", [*INEXPRESSIBLE, {"type": "array", "items": OPEN}])
async def test_what_strict_mode_cannot_express_goes_only_to_compatible_servers(serve, ask, schema):
    assert holding_to(ChatOpenAI(model="gpt-6-luna", api_key="key"), json.dumps(schema)) == {}
    server = serve("{}")
    await ask(schema=json.dumps(schema))
    named = {"name": "answer", "schema": schema, "strict": False}
    assert server.requests[0]["response_format"] == {"type": "json_schema", "json_schema": named}


@pytest.mark.parametrize(("model", "mock"), [("openai:mock", StrictOpenAI), ("anthropic:mock", StrictClaude)])
def test_the_manuals_invoice_is_enforced_inside_autos_envelope(serve, model, mock):
    server = serve('{"final_value": {"number": "17", "total": 75}, "remarks": [], "guess": false}', mock=mock)
    result = ripieno.ask("Invoice 17, five walks, 75 euros in all.", schema=Invoice, model=model)
    assert (result["data"], len(server.requests)) == (Invoice(number="17", total=75), 2)
    (held,) = [sent for sent in server.requests if sent.keys() & {"response_format", "output_config"}]
    assert "final_value" in json.dumps(held.get("response_format") or held["output_config"])


@pytest.mark.parametrize("strategy", ["auto", "standard"])
def test_a_model_need_not_invent_an_optional_value(serve, strategy):
    def reply(body):
        held = body.get("response_format", {}).get("json_schema", {}).get("schema")
        if not held:
            return '{"kind": "goods"}'
        value = {"kind": "goods", "count": None}
        value = (
            {"final_value": value, "remarks": [], "guess": False, "certainty": 0.9, "unsure": []}
            if strategy == "auto"
            else value
        )
        assert Draft202012Validator(held).is_valid(value) and "Write null" in str(body["messages"])
        return json.dumps(value)

    server = serve(reply, mock=StrictOpenAI)
    result = ripieno.ask("Some goods.", schema=Goods, strategy=strategy, model="openai:mock")
    assert (result["data"], result["doubts"]) == (Goods(kind="goods", count=1), [])
    assert len(server.requests) == (2 if strategy == "auto" else 1)


def test_only_the_nulls_that_strict_mode_added_are_taken_out():
    lines = '[{"kind": "goods", "count": null}, {"kind": "service", "count": null}]'
    text = (
        f'{{"due": null, "price": 0.12345678901234567890, "lines": {lines}, "currency": null, "note": null}}'
    )
    kept = text.replace('"goods", "count": null', '"goods"').replace(' "currency": null,', "")
    assert without_added_nulls(text, json.dumps(Order.model_json_schema())) == kept


@pytest.mark.parametrize("text", ['{"a": 1, "a": null}', '{"a": null', '{\n"a": 1e5}', '{"b": null}'])
def test_any_other_reply_is_left_as_it_came(text):
    assert without_added_nulls(text, json.dumps(OPEN)) == text


def _object(fields):
    """A schema, a value, and that value as strict mode writes it, from the same for each field."""
    return (
        {"type": "object", "properties": {name: one[0] for name, (one, _) in fields.items()}}
        | {"required": [name for name, (_, presence) in fields.items() if presence == "required"]},
        {name: one[1] for name, (one, presence) in fields.items() if presence != "absent"},
        {name: None if presence == "absent" else one[2] for name, (one, presence) in fields.items()},
    )


def _objects(inner):
    fields = st.tuples(inner, st.sampled_from(["required", "given", "absent"]))
    names = st.sampled_from(["a", "type", "items", "$ref", "properties", "é"])
    return st.dictionaries(names, fields, min_size=1).map(_object)


LEAVES = st.sampled_from(
    [({"type": "string"}, "é", "é"), ({"enum": [1, 2]}, 2, 2), ({"const": "x"}, "x", "x")]
)
CASES = st.recursive(
    LEAVES,
    lambda inner: (
        _objects(inner)
        | inner.map(lambda one: ({"type": "array", "items": one[0]}, [one[1]], [one[2]]))
        | inner.map(lambda one: ({"anyOf": [{"type": "boolean"}, one[0]]}, one[1], one[2]))
    ),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def chat():
    return ChatOpenAI(model="gpt-6-luna", api_key="key")


@given(_objects(CASES))
def test_any_valid_value_can_be_written_in_strict_mode_and_is_read_back(chat, case):
    schema, value, written = case
    strict = holding_to(chat, json.dumps(schema))["extra_body"]["response_format"]["json_schema"]["schema"]
    assert not list(openais_objections(strict)) and Draft202012Validator(strict).is_valid(written)
    assert json.loads(without_added_nulls(json.dumps(written), json.dumps(schema))) == value


@pytest.mark.parametrize(
    "field",
    [
        {"type": ["string", "null"], "enum": ["a", None]},
        {"type": ["string", "null"], "enum": ["a"]},
        {"type": ["integer", "string"], "enum": [1]},
        {"enum": ["a", 1, True, None]},
    ],
)
def test_a_field_of_several_types_keeps_its_values(chat, field):
    schema = {"properties": {"a": field}, "required": ["a"]}
    strict = holding_to(chat, json.dumps(schema))["extra_body"]["response_format"]["json_schema"]["schema"]
    values = [
        one for one in ("a", "b", 1, 2, True, None) if Draft202012Validator(strict).is_valid({"a": one})
    ]
    assert values == field["enum"]


async def test_gemini_is_held_to_the_schema(serve, ask):
    server = serve("{}", mock=GeminiMock)
    await ask("google_genai:mock", schema=json.dumps(OPEN))
    config = server.requests[0]["generationConfig"]
    assert (config["responseMimeType"], config["responseJsonSchema"]) == ("application/json", OPEN)


@pytest.mark.parametrize("refusal", [error(400, "Unknown field."), error(500, "Failed to parse grammar")])
async def test_a_server_that_rejects_a_schema_is_asked_in_words_from_then_on(serve, ask, refusal):
    server = serve(lambda body: refusal if "response_format" in body else "{}")
    assert [(await ask(schema=json.dumps(OPEN))).text for _ in range(2)] == ["{}", "{}"]
    assert ["response_format" in body for body in server.requests] == [True, False, False]


async def test_a_schema_that_is_refused_beside_tools_is_still_enforced_alone(serve, ask):
    server = serve(
        lambda body: error(400, "Not both.") if {"response_format", "tools"} <= body.keys() else "{}"
    )
    for tools in (TOOLS, TOOLS, None):
        await ask(schema=json.dumps(OPEN), tools=tools)
    assert ["response_format" in body for body in server.requests] == [True, False, False, True]


async def test_a_held_reply_that_is_cut_off_is_only_flawed(serve, ask):
    serve(completion('{"a": ', finish_reason="length"))
    assert (await ask(schema=json.dumps(OPEN))).flaw == "cut off"
