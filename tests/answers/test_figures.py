from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.answers.evidence.figure_index import FigureIndex
from ripieno.answers.evidence.figures import figures_in
from ripieno.answers.evidence.grounds import Grounds
from ripieno.answers.replies.statement import Invitation, take_apart
from ripieno.answers.values.moments import read_moment

NOTATIONS = [(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ".")]
AMOUNTS = st.integers(1001, 10**12).filter(lambda cents: cents % 10)


def written(cents, notation):
    return f"{Decimal(cents).scaleb(-2):,}".translate(str.maketrans(dict(zip(",.", notation, strict=True))))


def is_in(text, source):
    (figure,) = figures_in(f"It was {text} in all.")
    return FigureIndex([f"We paid {source} for it."]).has(figure)


@given(AMOUNTS, st.sampled_from(NOTATIONS), st.sampled_from(NOTATIONS), st.integers(2, 9))
def test_an_amount_is_found_in_any_notation_but_not_with_a_digit_changed(cents, ours, theirs, place):
    assert is_in(written(cents, ours), written(cents, theirs))
    assert not is_in(written(cents + 10**place, ours), written(cents, theirs))


@pytest.mark.parametrize(
    ("text", "source", "found"),
    [
        ("1,200,000", "1.2 Mio.", True),
        ("48,000", "48 days", False),
        ("4,800", "48,000", False),
        ("500", "590", False),
        ("48 billion", "48 million", False),
        ("48 million", "48,000 (in thousands)", True),
        ("48,000", "48 tickets", False),
        ("XY-5521", "GF-5521", False),
        ("DE8937040044053", "DE89 3704 0044 0532", False),
        ("1.5", "1.500 kg", True),
        ("2020", "2016", False),
        ("2011", "2007-11", True),
        ("19%", "0.19", True),
        ("FY2024", "fiscal 2024", True),
        ("GF-552", "GF-5521", False),
        ("GH-5521", "GF-5521", False),
        ("GF5521", "gf-5521", True),
    ],
)
def test_what_counts_as_the_same_figure(text, source, found):
    assert is_in(text, source) == found


@pytest.mark.timeout(30)
@pytest.mark.parametrize("piece", ["1", "1,", "1 ", "A", "A-", "A1-", "-", "1.", "May ", "one "])
@pytest.mark.slow
def test_no_text_stalls_a_lookup(piece):
    grounds = Grounds({"a": {"kind": "text", "text": piece * 200_000}})
    assert "AB-987654" in [one.written for one in grounds.unfounded_in(f"AB-987654\n{piece * 20_000}")]


@given(st.dates(), st.sampled_from(["%Y/%m/%d", "%d %B %Y", "%A, %b %d, %Y", "%Y-%m-%dT00:00:00"]))
def test_a_date_is_read_in_any_unambiguous_format(day, format):
    day = day.replace(year=2000 + day.year % 400)
    assert read_moment(day.strftime(format)) == day


TAGS = st.sampled_from(
    ["<own>", "</own>", "<remarks>", "</remarks>", "<sources>", "```", "\n", "\n\n", "a b"]
)


@given(st.lists(TAGS).map("".join))
def test_any_reply_can_be_taken_apart_and_only_what_was_invited_is_taken(reply):
    assert len(take_apart(reply, Invitation(True, True, True, True)).text) <= len(reply)
    assert take_apart(reply, Invitation()).text == reply
