import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ripieno.answers.evidence.grounds import Grounds
from ripieno.answers.evidence.weighing import weigh
from ripieno.answers.forms.table import FORMS
from ripieno.answers.replies.statement import Invitation, take_apart
from ripieno.documents.quotes import find_quote
from support.scripted import final

TEXT = (
    "It is unlawful to sub-\nlet the flat.\fThe fee is 1,250.50 for 10-12 weeks, at a change of -5%.\n"
    "| Rent | 950 |\fThe tenant’s **well-known** duty — repair. 租金每月支付。Cafe\u0301 Roma, the ﬁrst oﬃce"
)
FILES = {"a.pdf": {"kind": "pages", "text": TEXT}}


def read_sources(reply, **grounds):
    invited = Invitation(quotes=True)
    said = take_apart(reply, invited)
    return said.text, weigh(said, FORMS["exact"], invited, Grounds(FILES, **grounds), "cot", [])


@pytest.mark.parametrize(
    ("quote", "page"),
    [
        ("unlawful to sublet the flat", 1),
        ("to sub-let  the flat. The fee", 1),
        ("the fee is 1,250.50 for 10–12 weeks", 2),
        ("The fee is … at a change of -5%.", 2),
        ("Rent 950", 2),
        ("the first office", 3),
        ("The tenant's well known duty - repair", 3),
        ("每月支付", 3),
        ("Café Roma", 3),
    ],
)
def test_a_quote_is_found_whatever_its_spacing_and_hyphens(quote, page):
    assert find_quote(quote, FILES)["place"] == f"page {page}"


@pytest.mark.parametrize(
    "quote",
    [
        "lawful to sublet",
        "The fee is 1,250",
        "250.50 for",
        "for 1012 weeks",
        "change of 5%",
        "Rent 95",
        "…",
        "-",
    ],
)
def test_a_quote_that_changes_the_meaning_is_not_found(quote):
    assert find_quote(quote, FILES) is None


@given(st.lists(st.text("abcé19-'.,(|*[\\漢", min_size=1, max_size=6), min_size=1, max_size=8), st.data())
def test_any_run_of_a_files_words_is_found_but_not_with_another_digit(words, data):
    start = data.draw(st.integers(0, len(words) - 1))
    assume(not (start and words[start - 1].endswith("-")))  # That would begin a word that goes on below.
    quote, files = " ".join(["on", *words[start:], "7"]), {}
    files["a"] = {"kind": "text", "text": "\n".join([*words[:start], "on", *words[start:], "7"])}
    assert find_quote(quote, files)["file"] == "a"
    assert find_quote(quote[:-1] + "8", files) is None


@pytest.mark.parametrize(
    "listed",
    [
        "<sources>\nRent 950\n</sources>",
        '<sources>\n- "Rent 950" (page 2)\n\nNone\n</sources>',
        "<sources>[Page 2] Rent 950</sources>",
        "<sources><quote>[r]ent 950</quote>\nNo other passages found.</sources>",
        "<sources>\n1. “Rent 950”\n",
    ],
)
def test_sources_are_taken_out_of_a_reply_as_models_write_them(listed):
    text, citations = read_sources(f"Because.\n{listed}\n{final(1)}")
    assert text == f"Because.\n\n{final(1)}"
    assert citations == {
        "sources": [{"file": "a.pdf", "place": "page 2", "quote": "Rent | 950"}],
        "opinion": "cot",
    }


@pytest.mark.parametrize(
    "reply", ["Add this:\n```xml\n<sources>src</sources>\n```", "Use the `<sources>` tag."]
)
def test_code_that_holds_the_tag_is_kept(reply):
    assert read_sources(reply) == (reply, {"opinion": "cot"})


def test_a_label_before_a_quote_is_passed_over():
    _, cited = read_sources("<sources>\na.pdf: to sublet the flat\n</sources>")
    assert [one["place"] for one in cited["sources"]] == ["page 1"] and "misquotes" not in cited


def test_words_that_may_come_from_a_picture_are_neither_doubt_nor_support():
    reply = "Yes.\n<sources>\nSigned on 3 May\n</sources>"
    _, doubted = read_sources(reply)
    assert (doubted["misquotes"], doubted["weight"], "opinion" in doubted) == (
        ["Signed on 3 May"],
        0.5,
        False,
    )
    assert read_sources(reply, has_pictures=True) == ("Yes.", {"sources": []})


TERMS = (
    "A non-refundable deposit is tax-free. The balance is -250 and -$30, of 1 500 or $75 (8%). It can't wait."
)


@pytest.mark.parametrize(
    "quote",
    ["refundable deposit", "A non", "is tax", "250", "250 and", "$30", "30, of", "500", "of 1", "It can"],
)
def test_a_quote_that_cuts_a_word_or_a_number_is_not_found(quote):
    assert find_quote(quote, {"a": {"kind": "text", "text": TERMS}}) is None


@pytest.mark.parametrize(
    ("quote", "shown"),
    [
        ("non-refundable deposit",) * 2,
        ("-250",) * 2,
        ("1 500",) * 2,
        ("75", "$75"),
        ("or $75 (8", "or $75 (8%"),
    ],
)
def test_a_quote_is_shown_with_its_whole_words_and_numbers(quote, shown):
    assert find_quote(quote, {"a": {"kind": "text", "text": TERMS}})["quote"] == shown
