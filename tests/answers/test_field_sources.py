import json

from ripieno.answers.evidence.field_sources import with_found_sources
from ripieno.answers.evidence.telling import source_lines
from ripieno.answers.structured.schemas import load_schema

SCHEMA = load_schema(json.dumps({"properties": {"kind": {"enum": ["Invoice"]}}}))
HINGE, BOLT = "Brass hinge | 2 | 14.50 | 7 May 2026", "2 | Bolt | 1.200,00 | 09.05.2026"
BILL = (
    f"Invoice GF-5521 from Gale\nFoundry Ltd\n{HINGE}\n\fNon-refundable\n{BOLT}\nNet 1,229.00\nDue 1,229.00"
)


def found(value, text=BILL, own=(), quoted=()):
    return with_found_sources(value, SCHEMA, own, {"a.pdf": {"kind": "pages", "text": text}}, quoted)


def places(value, **options):
    return {one["about"]: (one["place"], one["quote"]) for one in found(value, **options)}


def test_each_field_of_a_line_item_gets_its_own_line():
    items = [
        {"what": "Brass hinge", "count": 2, "price": 14.5, "day": "2026-05-07"},
        {"what": "bolt", "count": 2, "price": 1200, "day": "2026-05-09"},
    ]
    lines = [("page 1", HINGE), ("page 2", BOLT)]
    assert places({"items": items}) == {f"items[{at}].{key}": lines[at] for at in (0, 1) for key in items[0]}
    assert len(source_lines(found({"items": items}))) == 2


def test_a_field_with_no_quote_is_found_even_over_two_lines():
    quoted = [{"file": "a.pdf", "place": "page 1", "quote": "Invoice GF-5521", "about": "number"}]
    assert places({"number": "GF-5521", "seller": "Gale Foundry Ltd"}, quoted=quoted) == {
        "number": ("page 1", "Invoice GF-5521"),
        "seller": ("page 1", "Invoice GF-5521 from Gale Foundry Ltd"),
    }


def test_no_support_is_claimed_that_is_not_there():
    in_two_places, parts = {"total": 1229}, {"year": 2026, "number": 5521, "terms": "refundable"}
    assert (
        places({**in_two_places, **parts, "kind": "Invoice", "paid": True, "note": None, "blank": ""}) == {}
    )
    assert places({"mean": 14.5}, own=["mean"]) == places({"days": 3}, text="Within 3 weeks.") == {}
    assert places({"rent": 900}, text="The rent is <del>900</del> 950.") == {}


def test_a_value_from_another_rows_line_gets_no_quote():
    items = [{"what": "Brass hinge", "count": 2, "price": 1200}, {"what": "Bolt", "count": 2, "price": 1200}]
    assert places({"items": items}).keys() >= {"items[0].what", "items[1].price"}
    assert "items[0].price" not in places({"items": items})


def test_rows_that_are_alike_get_their_lines_in_order_only_if_all_are_there():
    text, row = "Coffee 3.20\fCoffee 3.20", {"what": "Coffee", "price": 3.2}
    assert [one["place"] for one in found([row, row], text)] == ["page 1", "page 1", "page 2", "page 2"]
    assert found([row], text) == []


def test_a_paragraph_gives_only_the_sentence():
    text = "This is filler. " * 30 + "The rent is 950 a month. " + "More of the same. " * 30
    assert places({"rent": 950}, text=text) == {"rent": ("page 1", "The rent is 950 a month.")}
