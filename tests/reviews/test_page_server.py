"""The page's requests and guards, with no browser."""

import json
import socket
import threading
from pathlib import Path

import pytest
from PIL import Image
from starlette.testclient import TestClient

from ripieno.reviews.page import guard, updating
from ripieno.reviews.page.app import create_app
from ripieno.reviews.page.desk import Desk
from ripieno.reviews.page.updating import Updater
from ripieno.reviews.page.writer import write_apart
from ripieno.reviews.review import Review
from ripieno.state.errors import InputError
from support.batch_folders import make_batch
from support.command_line import cli
from support.pictures import decoded
from support.review_pages import read_invoices

OUT = Path("out.csv")
ORIGIN = "http://127.0.0.1:8123"
ORDER = {
    "type": "object",
    "properties": {
        "code": {"type": "string"},
        "total": {"type": "number"},
        "paid": {"type": "boolean"},
        "buyer": {"anyOf": [{"$ref": "#/$defs/person"}, {"type": "null"}]},
        "items": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {"name": {"type": "string"}, "note": {"type": ["string", "null"]}},
                "required": ["name", "note"],
            },
        },
    },
    "required": ["total"],
    "$defs": {
        "person": {
            "type": "object",
            "properties": {"name": {"type": "string"}, "boss": {"$ref": "#/$defs/person"}},
        }
    },
}


def client_of(output):
    review = Review(output)
    app = create_app(Desk(review, Updater(review.write, print)), "secret")
    return TestClient(app, base_url=f"{ORIGIN}/secret/", follow_redirects=False)


@pytest.fixture
def page():
    rows = [{"text": f"Ticket {n}", "answer": "billing", "confidence": n / 10} for n in range(3)]
    return client_of(make_batch(OUT, rows, choices=["billing", "delivery"]))


def ask(page, name, **arguments):
    reply = page.post(name, json=arguments)
    assert reply.status_code == 200, reply.text
    return reply.json()


def naming(row):
    return {"id": row["id"], "revision": row["revision"]}


def field(node, *keys):
    for key in keys:
        node = (
            node["items"][key] if isinstance(key, int) else next(f for f in node["fields"] if f["key"] == key)
        )
    return node


def order_page(answer, **more):
    page = client_of(make_batch(OUT, [{"text": "An order", "answer": answer, **more}], schema=ORDER))
    return page, ask(page, "row", id="1")


@pytest.mark.parametrize(
    "path", ["/", "/main.js", "/secre/", "/secrets/", "/wrong/secret/", "/%C3%A9/", "//secret/"]
)
def test_nothing_is_served_without_the_secret(page, path):
    assert (
        page.get(ORIGIN + path).status_code == page.post(f"{ORIGIN}{path}batch", json={}).status_code == 403
    )


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "other.example:8123"}, 403),
        ({"host": "127.0.0.1.other.example"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:9999"}, 403),
        ({"origin": "null"}, 403),
        ({"content-type": "text/plain"}, 415),
        ({"transfer-encoding": "chunked"}, 411),
        ({"content-length": str(guard.MAX_BODY + 1)}, 413),
        ({"origin": ORIGIN}, 200),
        ({"host": "localhost:9000", "origin": "http://localhost:9000"}, 200),
    ],
)
def test_only_the_page_itself_can_give_a_verdict(page, headers, status):
    reply = page.post("verdict", json=naming(ask(page, "row", id="1")), headers=headers)
    assert (reply.status_code, Review(OUT).row(0)["reviewed"]) == (status, status == 200)
    assert not {"access-control-allow-origin", "set-cookie"} & reply.headers.keys()


def test_the_page_can_load_nothing_else_and_only_its_own_files_are_served(page):
    policy = page.get("").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert page.get("main.js").headers["content-type"].startswith("text/javascript")
    for path in ("desk.py", "..%2Freview.py", "out.csv", "_row"):
        assert page.get(path).status_code == 404
    assert page.get("verdict").status_code == 405


@pytest.mark.parametrize(
    "body", ["", "[1]", "[" * 100_000, '{"id": 1}', '{"id": "1", "revision": "", "self": 1}']
)
def test_a_malformed_request_is_refused(page, body):
    assert page.post("verdict", content=body, headers={"content-type": "application/json"}).status_code == 400


def test_a_second_tab_neither_replaces_nor_undoes_a_verdict_that_it_has_not_seen(page):
    other, seen = client_of(OUT), naming(ask(page, "row", id="1"))
    first = ask(page, "verdict", **seen, answer="delivery")
    conflict = other.post("verdict", json=seen | {"answer": "billing"})
    assert (conflict.status_code, conflict.json()["row"]["answer"]) == (409, "delivery")
    second = ask(other, "verdict", **naming(conflict.json()["row"]), answer="billing")
    assert page.post("undo", json={"id": "1", "revision": first["revision"]}).status_code == 409
    assert ask(other, "undo", id="1", revision=second["revision"])["answer"] == "delivery"
    assert not ask(page, "undo", id="1", revision=first["revision"])["reviewed"]


def test_rows_that_were_put_off_are_passed_over_but_a_doubtful_one_may_be_drawn(page):
    assert ask(page, "next", how="doubtful", put_off={"doubtful": ["1"]})["row"]["id"] == "2"
    everything = {"doubtful": ["1", "2", "3"]}
    assert ask(page, "next", how="doubtful", put_off=everything)["row"] is None
    assert ask(page, "next", how="random", put_off=everything)["row"]["id"] in "123"


def test_an_edit_changes_only_its_own_field_and_keeps_every_digit():
    page, row = order_page('{"code": "1", "total": 12345678901234567890.12, "buyer": null, "extra": [1, {}]}')
    assert field(row["outline"], "total")["text"] == "12345678901234567890.12"
    assert field(row["outline"], "paid")["options"] == ["true", "false"]
    field(row["outline"], "code")["typed"] = "007"
    saved = ask(page, "verdict", **naming(row), tree=row["outline"])
    assert (
        saved["answer"]
        == '{"code": "007", "total": 12345678901234567890.12, "buyer": null, "extra": [1, {}]}'
    )


def test_items_are_added_and_removed_and_an_empty_object_is_filled():
    page, row = order_page('{"total": 1, "buyer": null, "items": [{"name": "a", "note": "x"}]}')
    tree, item = row["outline"], ask(page, "blank", path=["items", 0])
    field(item, "name")["typed"] = "b"
    field(tree, "items")["items"] = [item]
    field(tree, "buyer", "boss", "name")["typed"] = "Ada"
    assert json.loads(ask(page, "verdict", **naming(row), tree=tree)["answer"]) == {
        "total": 1,
        "buyer": {"boss": {"name": "Ada"}},
        "items": [{"name": "b", "note": None}],
    }


def test_a_row_with_no_answer_is_filled_in_and_a_misfit_is_refused_with_its_field():
    page, row = order_page(None)
    field(row["outline"], "total")["typed"] = "many"
    refused = page.post("verdict", json=naming(row) | {"tree": row["outline"]})
    assert (refused.status_code, "total: 'many'" in refused.text) == (422, True)
    field(row["outline"], "total")["typed"] = "5"
    assert ask(page, "verdict", **naming(row), tree=row["outline"])["answer"] == '{"total": 5}'


def test_a_list_with_other_items_is_offered_as_a_rival():
    own, other = (
        {"total": 1, "items": [{"name": name, "note": None} for name in names]} for names in ("a", "ab")
    )
    doubt = {"kind": "rival", "about": "items", "text": "The attempts differ on items."}
    _, row = order_page(
        json.dumps(own), rivals=[json.dumps(other)], doubts=[doubt], disputed_fields=["items"]
    )
    [rival] = field(row["outline"], "items")["rivals"]
    assert field(rival, 1, "name")["text"] == "b"


@pytest.mark.slow
def test_a_rows_file_is_shown_only_as_the_model_read_it():
    page, file = client_of(read_invoices(1)), Path("invoices/2041.pdf")
    marks, found = ask(page, "row", id=file.name)["marks"], ask(page, "pages", id=file.name)
    pages = {mark["about"]: index for mark, index in zip(marks, found["pages"], strict=True)}
    assert (found["count"], pages["account"], pages["items[1].quantity"]) == (2, 1, 0)
    assert dict(ask(page, "page", id=file.name, index=0)["boxes"])["Brass brackets | 12 | 96.00"]
    assert "no page 3" in page.post("page", json={"id": file.name, "index": 2}).text
    assert page.post("pages", json={"id": "../invoice.json"}).status_code == 422
    file.write_text("Something private")
    assert "has changed since" in page.post("page", json={"id": file.name, "index": 0}).text
    file.unlink()
    assert "is no longer there" in page.post("pages", json={"id": file.name}).text


@pytest.mark.slow
def test_the_picture_of_an_image_column_is_shown_and_nothing_that_takes_its_place(openai):
    Image.new("RGB", (40, 30), "red").save("photo.dat", "PNG")
    Path("in.csv").write_text("question,image\nWhich colour?,photo.dat\n")
    openai.reply = lambda _: "\\boxed{red}"
    cli("batch", "in.csv", "--out", "out.csv", "-s", "standard")
    page = client_of(OUT)
    assert decoded(ask(page, "page", id="1", index=0)["picture"]).size == (40, 30)
    Path("photo.dat").write_text("Something private")
    assert "is not a whole PNG" in page.post("page", json={"id": "1", "index": 0}).text


def test_a_write_that_fails_is_reported_and_tried_again(monkeypatch):
    for name in ("PAUSE_SECONDS", "RETRY_SECONDS"):
        monkeypatch.setattr(updating, name, 0)
    faults, written = [], threading.Event()

    def write():
        faults.append(updater.fault)
        if len(faults) == 1:
            raise InputError("It is open in Excel.")
        return "A remark."

    with Updater(write, lambda _: written.set()) as updater:
        updater.note_change()
        assert written.wait(30)
    assert (faults, updater.fault) == ([None, "It is open in Excel."], None)


@pytest.mark.slow
def test_another_process_writes_the_output_or_says_why_it_cannot(page):
    ask(page, "verdict", **naming(ask(page, "row", id="1")), answer="delivery")
    write_apart(OUT)
    written = OUT.read_text()
    assert "delivery" in written
    OUT.write_text("My own notes")
    with pytest.raises(InputError, match="has changed"):
        write_apart(OUT)
    OUT.write_text(written)


def test_the_command_prints_the_accuracy_of_the_table_and_each_field():
    make_batch(OUT, [{"text": str(n), "answer": '{"total": 1}'} for n in range(200)], schema=ORDER)
    with Review(OUT, seed=1) as review:
        for number, row in enumerate(review.sample(60)):
            review.record(row, {"total": 1 + (number % 6 == 0)})
        table, total = review.accuracy(), review.accuracy("total")
    printed = cli("review", "out.csv", "--accuracy").stdout
    assert printed.startswith("60 of 200 rows reviewed: 60 drawn at random, 10 corrected.\nBetween ")
    assert all(words in printed for words in (table["words"], table["advice"], total["words"]))
    figures = json.loads(cli("review", "out.csv", "--json").stdout)
    assert (figures["low"], figures["corrected"], figures["fields"]["total"]) == (table["low"], 10, total)


def test_the_command_refuses_a_port_that_is_taken_and_a_file_that_is_no_output(page):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("review", "out.csv", "--port", str(taken.getsockname()[1]))
    assert (refused.exit_code, "Choose another --port" in refused.stderr) == (2, True)
    assert cli("review", "other.csv").exit_code == 2
