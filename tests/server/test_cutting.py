from hypothesis import given
from hypothesis import strategies as st

from ripieno.server.cutting import Bounds, Cutter

PIECES = st.lists(st.text("ab 1.\n語", max_size=5) | st.text(max_size=5), max_size=12)
BOUNDS = st.builds(
    Bounds,
    st.lists(st.text("ab \n", min_size=1, max_size=4), max_size=3).map(tuple),
    st.none() | st.integers(1, 8),
)


@given(PIECES, BOUNDS)
def test_a_text_is_cut_in_the_same_place_however_it_arrives(pieces, bounds):
    text, cutter = "".join(pieces), Cutter(bounds)
    passed = "".join(map(cutter.take, pieces))
    kept, reason = bounds.cut(text)
    assert text.startswith(kept) and kept.startswith(passed) and cutter.whole() == kept
    assert not any(stop in kept for stop in bounds.stops)
    assert bounds.stops or (passed == kept and (reason == "stop") == (kept == text))


def test_only_what_may_begin_a_stop_is_held_back():
    cutter = Cutter(Bounds(stops=("END",)))
    assert list(map(cutter.take, ["one E", "N", "TRY E", "ND two", " six"])) == ["one ", "", "ENTRY ", "", ""]


def test_a_text_whose_words_are_each_one_token_is_not_cut():
    text = "Something important happened between different countries yesterday"
    assert Bounds(tokens=7).cut(text) == (text, "stop")
    assert Bounds(tokens=2).cut(text) == ("Something important ", "length")
