"""The page in a real browser."""

from itertools import combinations, product
from math import dist
from random import Random

import pytest

from ripieno.evals.report.page import write_page
from ripieno.evals.report.results import read_results
from ripieno.runs.folder import write_settings
from support.samples import add_debates, add_marks, add_sample

pytestmark = pytest.mark.slow


PHONE = {"width": 390, "height": 800}
LONG_LABEL = "debate:agents=cot+step-back+program,rounds=3"


@pytest.fixture
def open_report(tmp_path, browser):
    """Opens the folder's report. The test fails on any error in the page, and on any other request."""
    faults = []

    def open_report(fragment="", **options):
        address = write_page(tmp_path, read_results(tmp_path)).as_uri()
        page = browser.new_page(**options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.goto(address + fragment)
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert faults == []


@pytest.fixture
def two_strategies(tmp_path):
    """Of 120 problems, meta solves all, and cot the 60 with an even id."""
    add_marks(tmp_path, "cot", "10" * 60, calls=2)
    add_marks(tmp_path, "meta", "1" * 120)


def fragment_of(page):
    return page.evaluate("location.hash")


def listed_ids(page):
    return page.locator("summary .note").all_inner_texts()


def is_in_view(locator):
    return locator.evaluate(
        "(one) => (({top, bottom}) => top >= 0 && bottom <= innerHeight)(one.getBoundingClientRect())"
    )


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
    assert page.locator("figure h3").all_inner_texts() == ["Accuracy against tokens", "Accuracy by round"]
    assert page.locator(".mental-sets").is_visible()
    page.select_option("#outcome", "split")
    assert page.locator(".preview").all_inner_texts() == ["Question 0?"]
    page.click("summary")
    page.get_by_role("button", name="meta").click()
    assert page.locator(".code").inner_text() == "ans = 4"


def test_a_reload_or_a_shared_link_shows_the_same_transcript(two_strategies, open_report):
    page = open_report()
    page.select_option("#outcome", "split")
    page.fill("#search", "question")
    page.click("#next")
    page.locator("summary").nth(20).click()
    page.get_by_role("button", name="cot: wrong").click()
    assert fragment_of(page) == "#outcome=split&search=question&page=2&problem=91&of=sums&strategy=cot"
    page.reload()
    for shown in (page, open_report(fragment_of(page))):
        assert (shown.input_value("#outcome"), shown.input_value("#search")) == ("split", "question")
        assert shown.inner_text("#shown") == "26 to 50 of 60 problems"
        assert shown.inner_text("[open] .preview") == "Question 91?"
        assert shown.inner_text("[aria-pressed=true]") == "✗ cot"
        assert is_in_view(shown.locator("[open] summary"))
    page.click("[open] summary")
    assert fragment_of(page) == "#outcome=split&search=question&page=2"


def test_back_and_forward_keep_the_filters_and_the_list_together(two_strategies, open_report):
    def state():
        return page.input_value("#wrong"), page.input_value("#search"), page.inner_text("#shown")

    page = open_report()
    page.select_option("#wrong", "cot")
    page.locator("#search").press_sequentially("11")
    searched = ("cot", "11", "1 to 1 of 1 problem")
    page.goto("about:blank")
    page.go_back()
    assert state() == searched
    page.go_back()
    assert state() == ("cot", "", "1 to 25 of 60 problems")
    page.go_back()
    assert state() == ("", "", "1 to 25 of 120 problems")
    page.go_forward()
    page.go_forward()
    assert state() == searched


@pytest.mark.parametrize(
    ("fragment", "shown"),
    [
        ("#page=999", "101 to 120 of 120 problems"),
        ("#page=-1&outcome=constructor&right=gone&task=%E0%A4%A", "1 to 25 of 120 problems"),
        ("#problem=70&of=sums&strategy=gone", "51 to 75 of 120 problems"),
        ("#problem=gone&of=sums", "The linked problem is not in this list. 1 to 25 of 120 problems"),
        ("#search=%3Cimg+src%3Dx%3E", "No problem matches."),
    ],
)
def test_an_old_or_mistyped_address_still_shows_a_list(two_strategies, open_report, fragment, shown):
    page = open_report(fragment)
    assert (page.inner_text("#shown"), page.locator("img").count()) == (shown, 0)


def test_leads_ties_and_the_cheapest_are_said_in_words(tmp_path, two_strategies, open_report):
    add_marks(tmp_path, "debate", "0" + "1" * 119, calls=6)
    page = open_report()
    assert page.locator(".findings dd").all_inner_texts() == [
        "meta got 100.0% of the 120 shared problems right.",
        "meta leads cot by 50.0 points.",
        "No difference is shown between meta and debate. That does not prove them equal: "
        "noise could hide a gap of up to 5 points.",
        "meta is also the cheapest.",
    ]
    verdicts = page.locator(".differences a + small").all_inner_texts()
    assert verdicts == ["tie", "beyond noise", "beyond noise"]


def test_a_difference_leads_to_the_problems_that_one_got_right_and_the_other_wrong(tmp_path, open_report):
    add_marks(tmp_path, "auto", "111011111110")
    add_marks(tmp_path, "cot", "10 111110110")
    page = open_report()
    assert "won 2, lost 1" in page.inner_text(".differences")
    page.click(".differences a")
    page.wait_for_selector("#shown:has-text('of 2 problems')")
    assert (listed_ids(page), is_in_view(page.locator("#pager"))) == (["1", "8"], True)
    page.select_option("#right", "cot")
    page.select_option("#wrong", "auto")
    assert listed_ids(page) == ["3"]


def test_ticks_are_labelled_and_in_the_order_of_each_tasks_table(tmp_path, open_report):
    for label, marks in {"auto": "00", "cot": " 1", "meta": "11"}.items():
        add_marks(tmp_path, label, marks)
    for label, marks in {"auto": "0", LONG_LABEL: "1"}.items():
        add_marks(tmp_path, label, marks, task="words")
    page = open_report()
    assert page.locator("#section-2 .accuracies .strategy span").all_inner_texts() == ["cot", "meta", "auto"]
    first, last = page.locator("summary").first, page.locator("summary").last
    assert first.locator(".mark").all_inner_texts() == ["– cot", "✓ meta", "✗ auto"]
    assert last.locator(".mark").all_inner_texts() == ["✓ 1", "✗ 2"]
    assert page.inner_text(".legend").split() == ["1", LONG_LABEL, "2", "auto"]
    assert last.get_by_role("img", name=f"{LONG_LABEL}: right").count() == 1


def test_search_finds_a_phrase_anywhere_in_a_long_question(tmp_path, two_strategies, open_report):
    add_sample(tmp_path, "cot", 120, True, question="A preamble. " * 500 + "Where is\nZanzibar?")
    page = open_report()
    page.fill("#search", "where is zanzibar")
    assert listed_ids(page) == ["120"]
    assert page.inner_text(".preview").endswith("Where is Zanzibar?")


def test_a_phone_shows_whole_lines_of_questions_and_keeps_names_in_view(tmp_path, open_report):
    for label in (LONG_LABEL, "cot", "self-consistency:samples=9", "meta"):
        add_marks(tmp_path, label, "110" * 4, question="A long question. " * 40)
    page = open_report(viewport=PHONE)
    assert page.locator(".preview").first.bounding_box()["width"] > 300
    for table in (".accuracies", ".differences"):
        scroller, name = page.locator(f".scroll:has({table})"), page.locator(f"{table} td .strategy").first
        before = name.bounding_box()
        assert scroller.evaluate("(one) => { one.scrollLeft = 9999; return one.scrollLeft }") > 0
        assert name.bounding_box()["x"] == pytest.approx(before["x"], abs=1)
        assert page.locator(f"{table} td").first.bounding_box()["width"] < PHONE["width"] / 2
    page.click("summary")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_paging_keeps_the_focus_and_goes_on_at_the_top_of_the_new_page(tmp_path, open_report):
    add_marks(tmp_path, "cot", "1" * 52)
    page = open_report(viewport=PHONE)
    page.locator("#lower-pager .next").press("Enter")
    assert (listed_ids(page)[0], is_in_view(page.locator("summary").first)) == ("25", True)
    place = page.locator("#next").bounding_box()
    for _ in range(2):
        page.keyboard.press("Enter")
    assert (listed_ids(page), page.evaluate("document.activeElement.id")) == (["50", "51"], "next")
    assert page.locator("#next").bounding_box() == place
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.inner_text("[open] .preview") == "Question 50?"


def test_equal_strategies_do_not_hide_each_other_in_the_plot(tmp_path, open_report):
    for label in "abcde":
        add_marks(tmp_path, label, "1110")
    boxes = [badge.bounding_box() for badge in open_report().locator(".badge circle").all()]
    assert len(boxes) == 5
    assert all(dist((a["x"], a["y"]), (b["x"], b["y"])) > a["width"] for a, b in combinations(boxes, 2))


def test_one_strategy_has_no_chart_and_its_cost_keeps_three_digits(tmp_path, open_report):
    usage = {"calls": 1, "input_tokens": 90, "output_tokens": 9, "cost": 0.0000149}
    add_debates(tmp_path, "mad", ["cot"], "1 0 1", usage=usage)
    page = open_report()
    assert (page.locator(".chart").count(), page.locator("#right").is_visible()) == (0, False)
    assert page.locator(".accuracies td").last.inner_text() == "$0.0000149"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Before.\n```python\n  x = 6\n  ans = x * 7\n```\nAfter.", ["Before.", "After."]),
        ("x = 6\nans = x * 7", []),
    ],
)
def test_a_transcript_shows_a_program_once(tmp_path, open_report, text, words):
    code = "x = 6\nans = x * 7"
    steps = [
        {"kind": "agent", "speaker": "program", "round": 1, "text": text, "code": code},
        {"kind": "program", "speaker": "Python", "round": 1, "text": "", "code": code, "answer": "42"},
    ]
    add_sample(tmp_path, "auto", 0, True, steps=steps)
    page = open_report()
    page.click("summary")
    assert page.locator(".steps pre").all_inner_texts() == [*words[:1], code, *words[1:], "42"]


def test_questions_and_replies_stay_text(tmp_path, open_report):
    text = "</script><img src=x onerror=\"document.title='ran'\"><!-- <script> {{ 1 + 1 }} #&page=2%"
    steps = [{"kind": "expert", "speaker": text, "round": 1, "text": text}]
    add_sample(tmp_path, text, text, True, task=text, question=text, answer=text, steps=steps)
    add_marks(tmp_path, text, "1" * 10, task=text)
    add_marks(tmp_path, "cot", "0" * 10, task=text)
    page = open_report()
    page.click(".differences a")
    page.wait_for_selector("#shown:has-text('of 10 problems')")
    assert page.input_value("#right") == text
    page.select_option("#wrong", "")
    page.locator(".preview", has_text="onerror").click()
    page.reload()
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
    assert [*cells[:2], *cells[3:]] == [name, "50.0%", "2", "2", "2", "1"]
    page.click("summary")
    page.wait_for_selector(".transcript")
    shown = [text.split(maxsplit=1) for text in page.locator(".block").all_inner_texts()]
    assert [kind for kind, text in shown if text == name] == ["File", "Wrong", "Disputed"]
    assert (page.locator("img").count(), page.evaluate("document.documentElement.scrollWidth")) == (0, 380)


@pytest.mark.parametrize(
    ("others", "cells"), [(0, ["ham", "2", "1", "1", "50.0%", "15.0–85.0"]), (12, ["ham", "<img>", "2 of 4"])]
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


def test_each_doubt_stands_beside_its_mark_and_all_of_it_is_text(tmp_path, open_report):
    answer = "😀 <b>Hello</b>.\n\n\n\nThe rent is 905. Cats <img> are welcome."
    abouts = {"claim": "Cats <img>", "value": "905", "test": ""}
    doubts = [{"kind": kind, "about": about, "text": f"<img> {kind}"} for kind, about in abouts.items()]
    review = {"kind": "review", "round": 1, "text": "", "reviewed": answer}
    steps = [
        review | {"speaker": "Parser", "by": "lint", "can_run": True},
        review | {"speaker": "Tests", "by": "tests", "passed": [], "doubts": doubts[2:]},
    ]
    sources = [{"file": "a.txt", "place": "line 1", "quote": "<img>", "about": "rent"}]
    add_sample(tmp_path, "auto", 0, False, answer=answer, doubts=doubts, steps=steps, sources=sources)
    page = open_report()
    page.click("summary")
    assert page.locator("mark").all_inner_texts() == ["905", "Cats <img>"]
    assert page.locator("mark + .doubts").all_inner_texts() == ["<img> value", "<img> claim"]
    mark, beside = (page.locator(name).first.bounding_box() for name in ("mark", ".doubts"))
    assert abs(mark["y"] - beside["y"]) < 10 and beside["x"] > mark["x"]
    assert page.inner_text(".sources") == 'a.txt, line 1: "<img>" (for "rent")'
    (step,) = page.locator(".steps li").all_inner_texts()
    assert "0 passed, others failed" in step and "<img> test" in step
    page.set_viewport_size({"width": 380, "height": 700})
    assert (page.locator("img").count(), page.evaluate("document.documentElement.scrollWidth")) == (0, 380)


def open_transcripts(page):
    ids, tabs = (page.locator(f"[open] {part}") for part in ("summary .note", "[aria-pressed=true]"))
    return list(zip(ids.all_inner_texts(), tabs.all_inner_texts(), strict=True))


def test_two_open_transcripts_are_both_in_the_address_and_each_has_a_link(two_strategies, open_report):
    page = open_report("#wrong=cot&page=2")
    for place in (0, 1):
        page.locator("summary").nth(place).click()
    page.get_by_role("button", name="meta: right").first.click()
    both = [("51", "✓ meta"), ("53", "✗ cot")]
    assert open_transcripts(open_report(fragment_of(page))) == both
    for link, transcript in zip(page.locator(".permalink").all(), both, strict=True):
        assert open_transcripts(open_report(link.get_attribute("href"))) == [transcript]
    page.locator("summary").first.click()
    assert open_transcripts(open_report(fragment_of(page))) == both[1:]


def test_back_undoes_each_step_and_forward_repeats_it(two_strategies, open_report):
    def state():
        values = [page.input_value(name) for name in ("#wrong", "#search", "#status")]
        return values, page.inner_text("#shown"), open_transcripts(page)

    page = open_report()
    steps = [
        lambda: page.locator(".statuses a").first.click(),
        lambda: page.locator("#search").press_sequentially("quest"),
        lambda: page.click("#next"),
        lambda: page.locator("summary").nth(0).click(),
        lambda: page.locator("summary").nth(1).click(),
        lambda: page.get_by_role("button", name="cot:").last.click(),
        lambda: page.get_by_role("link", name="sums").click(),
        lambda: page.locator("summary").nth(0).click(),
        lambda: page.locator("#search").press_sequentially("x"),
        lambda: page.select_option("#wrong", "cot"),
        lambda: page.click("#clear"),
    ]
    states = [state()]
    for step in steps:
        step()
        states.append(state())
    assert states[7] == states[6] != states[5] and states[-1] == states[0]
    for move, expected in ((page.go_back, states[-2::-1]), (page.go_forward, states[1:])):
        for wanted in expected:
            move()
            assert state() == wanted


def test_back_returns_to_the_cell_that_was_followed(two_strategies, open_report):
    page = open_report(viewport=PHONE)
    page.click(".differences a")
    assert not is_in_view(page.locator(".differences a"))
    page.go_back()
    page.wait_for_function("() => document.querySelector('.differences').getBoundingClientRect().top > 0")
    assert is_in_view(page.locator(".differences a"))


def test_closing_a_linked_transcript_keeps_its_page(two_strategies, open_report):
    page = open_report("#problem=70&of=sums&strategy=cot")
    page.keyboard.press("Enter")
    assert (fragment_of(page), page.inner_text(":focus .note")) == ("#page=3", "70")


@pytest.mark.parametrize("choices", [3, 30])
def test_every_count_leads_to_just_its_problems(tmp_path, open_report, choices):
    random, labels = Random(0), [f"a&b {number}" for number in range(choices)]
    write_settings(tmp_path, {"choices": labels})
    for task, checked, strategy in product(("sums", "words"), (False, True), ("auto", "cot")):
        for id in range(30):
            target, answer = labels[id % choices], random.choice([None, *labels])
            add_sample(
                tmp_path,
                strategy,
                id,
                target == answer,
                task=task,
                checked=checked,
                target=target,
                answer=answer,
                status=random.choice(["agreed", "disputed"]) if answer else "unanswered",
                correct_by_field={name: random.random() < 0.7 for name in ("total", "items")},
                disputed_fields=random.sample(["total", "items[0].n"], 1),
            )
    followed = open_report().eval_on_selector_all(
        "#section-1 a, #section-6 a",
        """(links) => links.filter((link) => !link.closest(".differences")).map((link) => {
          link.click();
          const kind = link.closest("table")?.classList[0];
          return [kind, link.textContent, document.getElementById("shown").textContent];
        })""",
    )
    assert {kind for kind, _, _ in followed} >= {"accuracies", "statuses", "fields", "confusion"}
    assert [count for _, count, _ in followed] == [shown.split()[-2] for _, _, shown in followed]


def test_a_status_has_its_meaning_and_its_risk_in_view_on_a_phone(tmp_path, open_report):
    add_marks(tmp_path, "auto", "1" * 55, status="agreed", confidence=None)
    add_sample(tmp_path, "auto", 55, True, status="agreed", confidence=0.875)
    page = open_report("#problem=55&of=sums", viewport=PHONE)
    meaning = "agreed: Independent evidence supports it, and nothing was found against it."
    assert page.inner_text(".owner") == meaning
    assert page.locator(".statuses td").nth(1).inner_text().splitlines() == [
        "100.0% of 56, with 0 wrong",
        "Up to 6.4% of such answers may be wrong.",
    ]
    assert page.locator(".hint:has(+ .scroll .statuses)").is_hidden()
    assert page.locator(".transcript pre").all_inner_texts()[1:] == [
        meaning,
        "0.88, which ranks answers and is no probability",
    ]
    page.click("summary")
    assert "Confidence" not in page.locator(".transcript").first.inner_text()


def test_a_wide_table_says_so_and_never_hides_the_focus(tmp_path, open_report):
    labels = [f"a_rather_long_label_{number}" for number in range(10)]
    write_settings(tmp_path, {"choices": labels})
    for id, (target, answer) in enumerate(product(labels, labels)):
        add_sample(tmp_path, "auto", id, target == answer, target=target, answer=answer)
    page = open_report()
    hint = page.locator(".hint:has(+ .scroll .confusion)")
    assert hint.is_hidden()
    page.set_viewport_size(PHONE)
    hint.wait_for()
    page.locator(".confusion a").first.focus()
    for key in ["Tab"] * 12 + ["Shift+Tab"] * 12:
        page.keyboard.press(key)
        focus, pinned, frame = (
            page.locator(name).first.bounding_box()
            for name in (":focus", ".confusion td", ".scroll:has(.confusion)")
        )
        assert pinned["x"] + pinned["width"] <= focus["x"] + 1
        assert focus["x"] + focus["width"] <= frame["x"] + frame["width"]


def test_a_search_is_an_id_or_a_phrase_and_passes_over_the_template(tmp_path, open_report):
    messages = {
        "1": "My card was lost (twice).",
        "12": "I lost 1 card.",
        "A-120": "Was my card\nLOST? I paid 12 for it.",
        "7": "A refund, please.",
    }
    for id, message in messages.items():
        question = (
            f"Choose between a lost card and a refund: {message} Answer with the label and nothing else."
        )
        add_sample(tmp_path, "cot", id, True, question=question)
    page = open_report()
    assert page.locator(".preview").first.inner_text().startswith("…My card was lost")
    searches = {
        "12": ["12"],
        " a-120 ": ["A-120"],
        '"12"': ["12", "A-120"],
        "card lost": ["A-120"],
        "(twice": ["1"],
        "refund": ["7"],
        "a refund: I lost": ["12"],
        "nothing else": [],
    }
    for search, ids in searches.items():
        page.fill("#search", search)
        assert listed_ids(page) == ids
    assert page.inner_text("#shown").endswith("share is not searched.")


def test_a_tables_own_ids_are_listed_and_searched_in_place_of_positions(tmp_path, open_report):
    for position, own_id in enumerate(["30", "T-7", "1", "T-7", ""], start=1):
        add_sample(tmp_path, "cot", position, True, own_id=own_id, question=f"Is it {'a' * position}?")
    page = open_report()
    assert listed_ids(page) == ["30", "T-7", "1", "T-7", "5"]
    for search, questions in {"1": ["aaa"], "t-7": ["aa", "aaaa"], "2": []}.items():
        page.fill("#search", search)
        assert page.locator(".preview").all_inner_texts() == [f"Is it {one}?" for one in questions]
