import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ripieno import InputError
from ripieno.documents.files import for_programs, source_of, take_in
from ripieno.documents.places import place_of
from ripieno.documents.web import text_of_page
from support.pictures import decoded, encoded


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        (
            "<style>p {}</style><script>x()</script><p>A\n  b</p><p hidden>c</p>d<br>e &amp; f",
            "A b\nd\ne & f",
        ),
        (
            "<s>900</s> 950 <i style='text-decoration: line-through'>a dog</i>",
            "<del>900</del> 950 <del>a dog</del>",
        ),
        ("<style>.old {text-decoration: line-through}</style><b class=old>9</b> 8", "<del>9</del> 8"),
        (
            "<a href='https://example.com/t'>terms</a>, 10<sup>-3</sup>",
            "terms <https://example.com/t>, 10^-3",
        ),
        (
            "<style>/* a */ .sale .was {text-decoration: line-through}</style>"
            "<p class=sale><b class=was>9</b>8</p><b class=was>7</b>",
            "<del>9</del>8\n7",
        ),
        ("5 <span style='font-family:Symbol'>m</span>g <font face=Wingdings>þ</font>", "5 µg ☑"),
        ("<math><mfrac><mn>1</mn><mrow><mi>x</mi><mo>+</mo><mn>2</mn></mrow></mfrac></math>", "1/(x+2)"),
        ("<p style='display:flex'><b>2</b><b>15.00</b></p><dialog>a</dialog>", "2 15.00"),
        (
            "Now 8<blockquote>It is 9<br>Bo</blockquote><ol type=i><li>a<li>b",
            "Now 8\n> It is 9\n> Bo\ni. a\nii. b",
        ),
        ("<ol start=3><li>a<li><p>b</ol><input type=checkbox checked>Yes", "3. a\n4. b\n☒ Yes"),
        ("<table><tr><td rowspan=2>a<td>b<tr><td>c<tr><td><td>d</table>", "a | b\n(merged) | c\n| d"),
    ],
)
def test_a_page_reads_as_a_browser_shows_it(html, shown):
    assert text_of_page(html) == shown


TAGS = ["table", "tr", "td", "ol", "li", "s", "sup", "a href=http://a", "pre", "td colspan=3", "b"]
TAGS += ["blockquote", "mfrac", "mrow"]
PIECES = st.sampled_from(
    [*(f"<{tag}>" for tag in TAGS), *(f"</{tag.split()[0]}>" for tag in TAGS), "word", " "]
)


@given(st.lists(PIECES, max_size=25))
def test_no_word_is_lost_however_the_tags_are_nested(pieces):
    assert text_of_page("".join(pieces)).count("word") == pieces.count("word")


def test_a_saved_page_is_its_text_unless_only_its_scripts_would_show_any():
    page, app = "<html><script>x = 1;</script><p>Café</p></html>", "<title>Shop</title><script>x()</script>"
    files = take_in({"a.html": page, "b.html": app.encode()})
    assert [file["text"] for file in files.values()] == ["Café", app]
    assert source_of(files["a.html"])["text"] == page == for_programs(files)["a.html"].decode()
    with pytest.raises(InputError, match="Save it as UTF-8"):
        take_in({"a.html": page.encode("latin-1")})


def scan(pages, **options):
    first, *others = (Image.new("1", (100 + number, 50), 1) for number in range(pages))
    return encoded(first, "TIFF", save_all=True, append_images=others, compression="group4", **options)


def test_each_page_of_a_tiff_is_a_picture_and_a_fax_gets_its_proportions():
    file = take_in({"fax.TIF": scan(20, dpi=(200, 100))})["fax.TIF"]
    assert [decoded(url).size for url in file["pictures"].values()] == [(100 + n, 100) for n in range(20)]
    assert place_of(file, 16, len(file["text"])) == "pages 17 to 20"
    assert (file["anchors"]["page 20"], file["text"].count("\f")) == (19, 19)


@pytest.mark.parametrize("data", [b"x", scan(3)[:-150]], ids=["no TIFF", "cut short"])
def test_a_damaged_tiff_is_refused(data):
    with pytest.raises(InputError, match=r"a\.tiff is damaged"):
        take_in({"a.tiff": data})


def test_a_scan_in_fractions_of_white_is_not_black():
    [url] = take_in({"a.tif": encoded(Image.new("F", (9, 9), 1.0), "TIFF")})["a.tif"]["pictures"].values()
    assert decoded(url).getpixel((0, 0)) == 255
