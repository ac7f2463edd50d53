from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from ripieno.methods.parts import Picture, shown_tokens, split

WORDS = st.sampled_from(["word ", "12,345.67", "\n", "A short page.\f", "漢字。", "🙂", "x" * 90, "слово "])
TEXTS = st.tuples(st.lists(WORDS, max_size=8).map("".join), st.integers(1, 300)).map(
    lambda two: two[0] * two[1]
)


@given(st.lists(TEXTS, min_size=1, max_size=4), st.integers(300, 5000))
def test_the_parts_cover_every_text_and_each_fits(texts, room):
    named = {f"{number}.txt": text for number, text in enumerate(texts)}
    parts = split(named, room)
    for name, text in named.items():
        spans = [span for part in parts for span in part if span["file"] == name]
        assert (spans[0]["start"], spans[-1]["end"]) == (0, len(text))
        assert all(later["start"] < earlier["end"] < later["end"] for earlier, later in pairwise(spans))
    for part in parts:
        assert (
            sum(shown_tokens(one["file"], named[one["file"]][one["start"] : one["end"]]) for one in part)
            <= room
        )


@given(TEXTS, st.integers(600, 3000), st.integers(0, 255))
def test_smaller_parts_cover_what_is_unread_and_little_else(text, room, finished):
    first = split({"a": text}, room)
    read = [part[0] for number, part in enumerate(first) if finished >> number % 8 & 1]
    again = [span for part in split({"a": text}, room // 2, read=read) for span in part]

    def covered(spans):
        return {place for span in spans for place in range(span["start"], span["end"])}

    assert len(covered(read + again)) == len(text)
    assert len(covered(again) & covered(read)) <= (len(first) - len(read)) * room // 8


def test_the_parts_are_of_like_size():
    sizes = [part[0]["end"] - part[0]["start"] for part in split({"a": "Some words. " * 3500}, 10_000)]
    assert len(sizes) == 2 and max(sizes) < 2 * min(sizes)


@given(TEXTS, st.lists(st.tuples(st.floats(0, 1), st.integers(1, 900)), max_size=40), st.booleans())
def test_each_picture_is_in_one_part_with_its_words_and_each_part_fits(text, placed, only_pictured):
    pictures = {
        str(n): Picture(int(share * len(text)), str(n), size) for n, (share, size) in enumerate(placed)
    }
    seen = []
    for part in split({"a": text}, 2000, {"a": [*pictures.values()]}, ["a"] * only_pictured):
        own = [(pictures[place], span) for span in part for place in span.get("pictures", ())]
        assert all(span["start"] <= one.anchor <= span["end"] for one, span in own) and len(own) <= 16
        words = sum(shown_tokens("a", text[span["start"] : span["end"]]) for span in part)
        assert words + sum(one.tokens for one, _ in own) <= 2000
        seen += [one.place for one, _ in own]
    assert sorted(seen) == sorted(pictures)
