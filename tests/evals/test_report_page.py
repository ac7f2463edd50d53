"""The page in a real browser."""

import shutil

import pytest

from ripieno.evals.report.page import write_page
from ripieno.evals.report.results import read_results
from ripieno.runs.folder import write_settings
from support.samples import add_debates, add_marks, add_sample

pytestmark = pytest.mark.slow


@pytest.fixture
def open_report(tmp_path):
    """Opens the folder's report. The test fails on any error in the page, and on any other request."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "The browser tests need chromium on PATH."
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def open_report(**options):
            address = write_page(tmp_path, read_results(tmp_path)).as_uri()
            page = browser.new_page(**options)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda message: faults.append(message.text))
            page.on("request", lambda request: request.url == address or faults.append(request.url))
            page.goto(address)
            return page

        yield open_report
        browser.close()
    assert faults == []


def test_a_reader_finds_the_figures_and_a_transcript(tmp_path, open_report):
    add_debates(tmp_path, "mad:agents=cot", ["cot"], "00 00 11")
    add_debates(tmp_path, "mad:agents=program", ["program"], "01 00 11")
    program = {
        "kind": "program",
        "speaker": "Python",
        "round": 1,
        "text": "",
        "code": "ans = 4",
        "output": "4",
    }
    add_marks(tmp_path, "meta", "101", steps=[program], calls=5)
    page = open_report()
    assert page.locator(".accuracies tr", has_text="meta").locator("td").nth(1).inner_text() == "66.7%"
    assert page.locator(".chart").count() == 3
    assert page.locator(".mental-sets").is_visible()
    page.select_option("#outcome", "split")
    assert page.locator(".preview").all_inner_texts() == ["Question 0?"]
    page.click("summary")
    page.get_by_role("button", name="meta").click()
    assert page.locator(".code").inner_text() == "ans = 4"


def test_questions_and_replies_stay_text(tmp_path, open_report):
    text = "</script><img src=x onerror=\"document.title='ran'\"><!-- <script> {{ 1 + 1 }}"
    steps = [{"kind": "expert", "speaker": text, "round": 1, "text": text}]
    add_sample(tmp_path, text, text, True, task=text, question=text, answer=text, steps=steps)
    page = open_report()
    page.click("summary")
    assert page.locator(".steps pre").inner_text() == page.locator("h2").first.inner_text() == text
    assert page.locator("img").count() == 0


def test_fields_are_scored_and_their_names_stay_text(tmp_path, open_report):
    name = "<img src=x>"
    write_settings(tmp_path, {"schema": {"title": name}})
    for id, (right, disputed) in enumerate([(False, [name]), (False, []), (True, [name]), (True, [])]):
        marks = {"total": True, name: right}
        add_sample(tmp_path, "auto", id, right, correct_by_field=marks, disputed_fields=disputed, file=name)
    page = open_report(viewport={"width": 380, "height": 700})
    cells = page.locator(".fields tr").nth(2).locator("td").all_inner_texts()
    assert [*cells[:2], *cells[4:]] == [name, "50.0%", "2/4", "2", "1 of 2"]
    page.click("summary")
    page.wait_for_selector(".transcript")
    shown = [text.split(maxsplit=1) for text in page.locator(".block").all_inner_texts()]
    assert [kind for kind, text in shown if text == name] == ["File", "Wrong", "Disputed"]
    assert (page.locator("img").count(), page.evaluate("document.documentElement.scrollWidth")) == (0, 380)


@pytest.mark.parametrize(
    ("others", "cells"), [(0, ["ham", "2", "1", "1", "50.0%"]), (12, ["ham", "<img>", "2 of 4"])]
)
def test_confused_labels_are_a_matrix_or_else_a_list(tmp_path, open_report, others, cells):
    write_settings(tmp_path, {"choices": ["ham", "<img>"]})
    pairs = [("ham", given) for given in ("ham", "ham", "<img>", "<img>" if others else None)]
    for id, (target, answer) in enumerate(pairs + [(f"z{n}", f"z{n}") for n in range(others)]):
        add_sample(tmp_path, "auto", id, target == answer, target=target, answer=answer)
    page = open_report()
    assert page.locator(".confusion td").all_inner_texts() == cells
    assert page.locator("img").count() == 0


def test_it_follows_the_colour_scheme_and_fits_a_phone(tmp_path, open_report):
    add_marks(tmp_path, "debate:agents=cot+step-back+program,rounds=3", "110")
    add_marks(tmp_path, "cot", "100")
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = open_report(color_scheme=scheme, viewport={"width": 380, "height": 700})
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate("document.documentElement.scrollWidth") == 380
    assert len(backgrounds) == 2


def test_it_opens_and_scrolls_with_twenty_thousand_samples(tmp_path, open_report):
    steps = [{"kind": "agent", "speaker": "cot", "round": 1, "text": "Some reasoning. " * 50}] * 4
    for strategy in ("cot", "debate"):
        add_marks(tmp_path, strategy, "1101" * 2500, steps=steps)
    page = open_report()
    page.click("#next")
    assert page.evaluate("scrollY") > 0
    assert page.inner_text("#shown") == "26 to 50 of 10,000 problems"
    page.fill("#search", "question 9999?")
    page.click("summary")
    page.wait_for_selector(".steps")
    assert page.locator(".steps li").count() == 4
