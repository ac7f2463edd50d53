"""`ripieno review` as a program, read in a real browser."""

import csv
import json
import os
import signal
import stat
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from ripieno.reviews.review import Review
from support.batch_folders import make_batch
from support.openai_mock import OpenAIMock
from support.review_pages import INVOICE, MAIN, read_invoices, reviewing
from support.servers import wait_until

pytestmark = pytest.mark.slow
expect.set_options(timeout=90_000)

OUT = Path("out.csv")
TEAMS = ["billing", "delivery", "returns"]
PHONE = {
    "viewport": {"width": 390, "height": 800},
    "is_mobile": True,
    "has_touch": True,
    "color_scheme": "dark",
}


@pytest.fixture
def open_page(browser):
    """All pages share one `command`. The test fails on any error in a page, and on a request elsewhere."""
    faults, commands = [], []

    def open_page(output=OUT, mode="doubtful", **options):
        if not commands:
            commands.append(stack.enter_context(reviewing(output, "--no-browser")))
        page = stack.enter_context(browser.new_context(**options)).new_page()
        page.command = commands[0]
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Failed to load" in said.text or faults.append(said.text))
        page.on("request", lambda one: one.url.startswith(page.command.address) or faults.append(one.url))
        page.goto(page.command.address)
        ready(page).select_option("#mode", mode)
        page.focus("#row")
        return ready(page)

    with ExitStack() as stack:
        yield open_page
    assert faults == []


def ready(page, row=None):
    if row:
        expect(page.locator("#row-title")).to_have_text(f"Row {row}")
    page.wait_for_selector("#row[aria-busy=false] #save[aria-disabled=false]")
    return page


def shown_row(page):
    return int(ready(page).inner_text("#row-title").removeprefix("Row "))


def tickets(count, choices=TEAMS):
    rows = [{"text": f"Ticket {n + 1}", "answer": choices[0], "confidence": n / count} for n in range(count)]
    make_batch(OUT, rows, choices=choices)


def verdicts(output=OUT):
    review = Review(output)
    rows = map(review.row, range(review.progress()["rows"]))
    return {row["row"] + 1: row["answer"] for row in rows if row["reviewed"]}


def written(output=OUT):
    with output.open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_reader_of_labels_ends_with_a_mended_table_and_a_figure(open_page):
    tickets(60)
    page, kinds, expected = open_page(mode="mixed"), [], {}
    for keys, label in [(["Enter"], "billing"), (["2"], "delivery"), (["r", "e", "Enter"], "returns")] * 2:
        expected[shown_row(page)] = label
        kinds.append(page.inner_text("#why"))
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#progress")).to_contain_text(f"{len(expected)} of 60 read")
    assert kinds == ["Likeliest error", "Likeliest error", "Drawn at random"] * 2
    assert (verdicts(), next(iter(expected))) == (expected, 1)
    expect(page.locator("#words")).to_have_text(words := Review(OUT).accuracy()["words"])
    assert "% of this table is right" in words
    assert "changed billing to returns" in page.text_content("#spoken")

    wait_until(lambda: OUT.exists() and [row["answer"] for row in written()].count("returns") == 2)
    expected[shown_row(page)] = "delivery"
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_have_text("7 of 60 read · 5 corrected")
    page.command.send_signal(signal.SIGTERM)
    assert Review(OUT).accuracy()["words"] in page.command.stdout.read()
    assert page.command.wait() == 0
    assert {row: written()[row - 1]["answer"] for row in expected} == expected

    ready(page).keyboard.type("ret\n")
    expect(page.locator("#trouble")).to_contain_text("command has stopped")
    expect(page.locator("#refusal")).to_contain_text("not saved")
    assert page.get_by_label("Find a label").input_value() == "ret"


def test_undo_goes_back_over_several_rows_and_a_reload_and_a_row_can_wait(open_page):
    tickets(3)
    page = open_page()
    page.keyboard.press("ArrowRight")
    ready(page, 2).keyboard.press("3")
    ready(page, 3).keyboard.press("Enter")
    expect(page.locator("#end")).to_contain_text("rows that you put off")
    assert verdicts() == {2: "returns", 3: "billing"}
    page.reload()
    page.get_by_role("button", name="Read the rows").click()
    ready(page, 1).keyboard.press("Control+z")
    ready(page, 3).keyboard.press("Control+z")
    ready(page, 2)
    assert verdicts() == {}
    page.click("#undo")
    expect(page.locator("#last")).to_contain_text("nothing to undo")


def test_a_held_or_doubled_key_or_click_accepts_one_row(open_page):
    tickets(9)
    page = open_page()
    for _ in range(3):
        page.keyboard.down("Enter")  # All but the first are repeats.
        expect(page.locator("#progress")).to_contain_text("1 of 9")
        ready(page)
    page.keyboard.up("Enter")
    # The second press comes as soon as the next row is there.
    page.evaluate(
        """new MutationObserver((_, observer) => {
            observer.disconnect();
            const press = new KeyboardEvent("keydown", {key: "Enter", bubbles: true});
            setTimeout(() => document.body.dispatchEvent(press));
        }).observe(document.getElementById("row-title"), {childList: true})"""
    )
    page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_contain_text("2 of 9")
    ready(page).dblclick("#save", delay=400)
    ready(page)
    assert len(verdicts()) == 3


def test_a_few_keys_find_one_of_thousands_of_labels_and_text_stays_text(open_page):
    markup = "<img src=x onerror=alert(1)>"
    labels = [markup, "1 star", "card_not_arrived", "Émile", "?", *(f"topic {n}" for n in range(2000))]
    row = {"text": markup, "answer": markup, "remarks": [markup]}
    make_batch(OUT, [row] * 6, choices=labels)
    page = open_page()
    assert page.inner_text("#cells dd") == page.inner_text("#reasons") == markup
    page.keyboard.type("zzz\n")
    expect(page.locator(".labels .note")).to_have_text("No label matches.")
    page.keyboard.press("Escape")
    for number, keys in enumerate(["1", "cna", "emi", "to 1999", "?"], 1):
        ready(page).keyboard.type(f"{keys}\n")
        expect(page.locator("#progress")).to_contain_text(f"{number} of 6")
    assert sorted(verdicts().values()) == ["1 star", "?", "card_not_arrived", "topic 1999", "Émile"]
    assert page.locator("img").count() == 0


def test_two_tabs_never_replace_each_others_verdict_unseen(open_page):
    tickets(2)
    first, second = open_page(), open_page()
    first.keyboard.press("2")
    ready(first, 2)
    second.keyboard.press("3")
    expect(second.locator("#refusal")).to_contain_text("is now delivery")
    assert verdicts() == {1: "delivery"}
    ready(second).keyboard.press("1")
    ready(second, 2)
    first.keyboard.press("Control+z")
    expect(first.locator("#last")).to_contain_text("nothing was undone")
    assert verdicts() == {1: "billing"}


def test_a_long_text_is_edited_over_several_lines(open_page):
    make_batch(OUT, [{"text": "Write a note.", "answer": "Dear Ada,\r\n" + "Thank you. " * 40}])
    page = open_page()
    for key in ("ArrowDown", "Control+End", "Shift+Enter", "?", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#end")).to_contain_text("Every answer has been read")
    assert verdicts()[1].endswith("Thank you. \n?")


def test_a_value_with_no_quote_is_marked_on_its_own_items_line(open_page):
    items = [{"name": "Nails", "quantity": 2, "amount": 4}, {"name": "Oak", "quantity": 2, "amount": 1250}]
    row = {"text": "2 Nails 4,00\n2 Oak 1.250,00", "answer": json.dumps({"items": items})}
    page = open_page(make_batch(OUT, [row], schema=INVOICE))
    page.get_by_label("amount").last.focus()
    assert page.locator("mark.followed").all_inner_texts() == ["1.250,00"]
    line = page.locator("mark.followed").bounding_box()["y"]
    page.keyboard.press("ArrowUp")
    assert (page.inner_text("mark.followed"), page.locator("mark.followed").bounding_box()["y"]) == (
        "2",
        line,
    )


def followed_place(page):
    """In points from the lower left corner, as the PDF was drawn."""
    mark, sheet = (page.locator(one).first.bounding_box() for one in ("mark.followed", ".picture img"))
    scale = 612 / sheet["width"]
    return (mark["x"] - sheet["x"]) * scale, 792 - (mark["y"] + mark["height"] - sheet["y"]) * scale


def test_a_reader_of_pdfs_follows_the_quotes_and_mends_fields_and_items(open_page):
    output = read_invoices(3)
    Path("invoices/2041.pdf").unlink()
    page = ready(open_page(output), 2)
    assert followed_place(page) == pytest.approx((370, 510), abs=6)
    page.get_by_label("account").focus()
    expect(page.locator("#file-note")).to_have_text("2042.pdf, page 2")
    assert followed_place(page)[1] == pytest.approx(718, abs=6)
    page.keyboard.press("PageUp")
    expect(page.locator("#file-note")).to_have_text("2042.pdf, page 1")
    page.get_by_label("quantity").last.focus()
    assert followed_place(page) == pytest.approx((72, 538), abs=6)

    page.get_by_role("button", name="Use 775.2").click()
    page.get_by_role("button", name="Remove Item 1").click()
    page.keyboard.press("Control+z")
    page.get_by_role("button", name="Remove Item 2").click()
    expect(page.get_by_role("button", name="Add to items")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_label("name").nth(2)).to_be_focused()
    for typed in ("Screws", "some", "4.5"):
        page.keyboard.type(typed)
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#refusal")).to_contain_text("items[2].quantity: 'some' is not of type 'integer'")
    expect(page.locator("[aria-invalid]")).to_be_focused()
    assert verdicts(output) == {}
    page.locator("[aria-invalid]").fill("30")
    page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_have_text("1 of 3 read · 1 corrected")
    saved = json.loads(verdicts(output)[2])
    assert (saved["total"], saved["items"][2]) == (775.2, {"name": "Screws", "quantity": 30, "amount": 4.5})
    assert [item["name"] for item in saved["items"][:2]] == ["Oak shelving, 180 cm", "Fitting and delivery"]

    ready(page).keyboard.press("?")
    page.get_by_label("Go to row").fill("1")
    page.keyboard.press("Enter")
    expect(page.locator("#file-note")).to_contain_text("2041.pdf is no longer there")
    page.get_by_role("button", name="Details").click()
    expect(page.locator("#by-field li").nth(2)).to_contain_text("the field total")
    page.command.send_signal(signal.SIGINT)
    assert (page.command.wait(), written(output)[1]["total"]) == (0, "775.2")


def test_a_phone_shows_the_quote_and_the_buttons_at_once(open_page):
    output = read_invoices(2)
    page = open_page(output, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for part in ("mark.followed", ".doubted textarea", "#save", "#undo"):
        expect(page.locator(part).last).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Use 775.2").tap()
    page.get_by_role("button", name="Save the correction").tap()
    ready(page, 1)
    assert json.loads(verdicts(output)[2])["total"] == 775.2


def test_a_running_batchs_rows_come_up_and_it_keeps_the_verdicts(open_page):
    Path("in.csv").write_text("question\nFirst?\nSecond?\n")
    go_on = threading.Event()

    def reply(body):
        assert "First" in str(body) or go_on.wait(200)
        return "\\boxed{7}"

    batch = [*MAIN, "batch", "in.csv", "--out", "out.csv", "-s", "standard", "-m", "openai:mock", "-j1"]
    with OpenAIMock(reply) as model, subprocess.Popen(batch, env=os.environ | model.env) as running:
        try:
            wait_until(lambda: len(model.requests) == 2)
            page = open_page()
            page.keyboard.press("ArrowDown")
            page.keyboard.type("8\n")
            expect(page.locator("#end")).to_contain_text("still running")
        finally:
            go_on.set()
    assert (running.returncode, [row["answer"] for row in written()]) == (0, ["8", "7"])
    ready(page, 2)


def test_the_browser_is_opened_with_no_secret_in_any_process_list(browser):
    tickets(1)
    script = Path("browser").absolute()
    script.write_text(f"#!{sys.executable}\nimport sys\nopen('opened', 'w').write(sys.argv[1])")
    script.chmod(0o700)
    with reviewing(OUT, env=os.environ | {"BROWSER": str(script)}) as command, browser.new_page() as page:
        opened = wait_until(lambda: Path("opened").exists() and Path("opened").read_text())
        door = Path(opened.removeprefix("file://"))
        assert command.address.split("/")[3] not in opened + str(psutil.Process(command.pid).cmdline())
        assert stat.S_IMODE(door.stat().st_mode) == 0o600
        page.goto(opened, wait_until="commit")
        ready(page, 1)
        command.terminate()
        assert (command.wait(), door.exists()) == (0, False)
