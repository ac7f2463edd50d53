import io
import re
import zipfile
from datetime import date

import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_CONNECTOR
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches

from ripieno.documents import limits
from ripieno.documents.files import take_in
from ripieno.documents.office.order import PlacedText, in_order
from ripieno.documents.slides import read_slides
from ripieno.state.errors import InputError
from support.documents import archive, fill_with_merged_cells, paragraph, word
from support.pictures import decoded, encoded, noise

BULLETS, COMPARISON, BLANK = 1, 4, 6
"""Layouts of python-pptx's own template."""


@pytest.fixture
def deck():
    return pptx.Presentation()


def slide_of(deck, layout=BLANK):
    return deck.slides.add_slide(deck.slide_layouts[layout])


def at(*inches):
    return map(Inches, inches)


def box(holder, words, left=1, top=1, width=2, height=0.5):
    shape = holder.shapes.add_textbox(*at(left, top, width, height))
    shape.text_frame.text = words
    return shape


def saved(deck):
    deck.save(file := io.BytesIO())
    return file.getvalue()


def changed(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        return archive({name: change(packed.read(name)) for name in packed.namelist()})


def lines(deck):
    return read_slides("a.pptx", saved(deck))["text"].split("\n")


def test_a_slide_is_a_page_with_its_notes(deck):
    first, _, hidden = slide_of(deck, BULLETS), slide_of(deck), slide_of(deck)
    first.shapes.title.text = "Plan"
    first.placeholders[1].text = "Grow\nAbroad"
    first.placeholders[1].text_frame.paragraphs[1].level = 1
    first.notes_slide.notes_text_frame.text = "Smile."
    box(hidden, "Spare")
    hidden.element.set("show", "0")
    file = take_in({"a.pptx": saved(deck)})["a.pptx"]
    assert file["kind"] == "pages"
    assert file["text"].split("\f") == [
        "# Plan\n- Grow\n  - Abroad\n[Speaker notes] Smile.",
        "",
        "[Hidden slide]\nSpare",
    ]


def test_each_value_is_beside_its_label(deck):
    slide = slide_of(deck)
    for words, left, top in [
        ("950", 7, 2.05),
        ("May", 7, 1),
        ("Rent", 1, 2),
        ("Due", 1, 1),
        ("a\nb", 7, 3),
        ("Terms", 1, 3),
    ]:
        box(slide, words, left, top)
    assert lines(deck) == ["Due | May", "Rent | 950", "Terms", "a", "b"]


def test_columns_are_read_under_their_headings_where_the_layout_puts_them(deck):
    slide = slide_of(deck, COMPARISON)
    for shape, words in zip(
        list(slide.placeholders), ["Choice", "For", "a\nb", "Against", "c\nd"], strict=True
    ):
        shape.text = words
        shape.element.getparent().insert(2, shape.element)
    assert lines(deck) == ["# Choice", "For", "- a", "- b", "Against", "- c", "- d"]


def test_a_group_is_read_together_and_a_hidden_shape_is_not_read(deck):
    slide = slide_of(deck)
    box(slide, "aside", 5, 2)
    group = slide.shapes.add_group_shape()
    box(group, "second", top=3)
    box(group, "first", top=1)
    box(group, "secret").element.find("*/{*}cNvPr").set("hidden", "1")
    assert lines(deck) == ["first", "second", "aside"]


def with_paragraphs(deck, *paragraphs):
    body = box(slide_of(deck), "").element.txBody
    body.extend(parse_xml(f"<a:p {nsdecls('a')}>{content}</a:p>") for content in paragraphs)
    return lines(deck)


def run(words, attributes="", fonts=""):
    return f"<a:r><a:rPr {attributes}>{fonts}</a:rPr><a:t>{words}</a:t></a:r>"


@pytest.mark.parametrize(
    ("runs", "line"),
    [
        (
            run("9", 'strike="sngStrike"')
            + run("00", 'strike="dblStrike"')
            + run("950", 'strike="noStrike"'),
            "<del>900</del>950",
        ),
        (run("10") + run("6", 'baseline="30000"') + run(" H") + run("2", 'baseline="-25%"'), "10⁶ H₂"),
        (run("5") + run(" ") + run("m", fonts='<a:latin typeface="Symbol"/>') + run("g"), "5 µg"),
        (run("\uf0fe Yes", fonts='<a:sym typeface="Wingdings"/>'), "☑ Yes"),
        ('<a:pPr><a:buFont typeface="Wingdings"/><a:buChar char="ü"/></a:pPr>' + run("Done"), "✓ Done"),
    ],
)
def test_formatting_that_changes_the_meaning(deck, runs, line):
    assert with_paragraphs(deck, runs) == [line]


def test_lists_have_their_automatic_numbers(deck):
    outer = '<a:pPr><a:buAutoNum type="arabicPeriod" startAt="3"/></a:pPr>' + run("x")
    inner = '<a:pPr lvl="1"><a:buAutoNum type="alphaLcParenR"/></a:pPr>' + run("x")
    labels = [line[:-1] for line in with_paragraphs(deck, outer, inner, inner, outer, inner, run("x"), outer)]
    assert labels == ["3. ", "  a) ", "  b) ", "4. ", "  a) ", "", "3. "]


def test_links_have_their_addresses(deck):
    slide = slide_of(deck)
    box(slide, "portal").text_frame.paragraphs[0].runs[0].hyperlink.address = "https://a.example/1"
    box(slide, "Button", top=2).click_action.hyperlink.address = "https://a.example/2"
    box(slide, "Back", top=3).click_action.target_slide = slide
    assert lines(deck) == ["portal <https://a.example/1>", "Button <https://a.example/2>", "Back"]


def test_a_table(deck):
    fill_with_merged_cells(slide_of(deck).shapes.add_table(3, 3, *at(1, 1, 6, 2)).table)
    assert lines(deck) == ["Year | Rent | (merged)", "One |  | 900", "(as above) | a b |"]


def chart_of(deck, data, kind=XL_CHART_TYPE.COLUMN_CLUSTERED):
    return slide_of(deck).shapes.add_chart(kind, *at(1, 1, 6, 4), data).chart


def test_a_chart_is_a_table_with_its_gaps(deck):
    data = CategoryChartData()
    for year in ("2025", "2026"):
        category = data.add_category(year)
        for half in ("H1", "H2"):
            category.add_sub_category(half)
    data.add_series("West", [1, None, 3, 4])
    data.add_series("East", [5, 6, 7, 8.5])
    chart = chart_of(deck, data)
    chart.chart_title.text_frame.text = "Sales"
    chart.value_axis.axis_title.text_frame.text = "EUR m"
    assert lines(deck) == [
        *("[Chart: bar] Sales", "[Axis] EUR m", "Category | West | East"),
        *("2025 H1 | 1 | 5", "2025 H2 |  | 6", "2026 H1 | 3 | 7", "2026 H2 | 4 | 8.5"),
    ]


def test_a_chart_shows_dates_and_percentages(deck):
    data = CategoryChartData(number_format="0.0%")
    data.categories = [date(2026, 5, 7)]
    data.add_series("Share", [0.075])
    chart_of(deck, data, XL_CHART_TYPE.LINE)
    assert lines(deck) == ["[Chart: line]", "Category | Share", "2026-05-07 | 7.5%"]


def test_series_with_points_of_their_own_are_apart(deck):
    data = XyChartData()
    data.add_series("A").add_data_point(1, 2)
    data.add_series("B").add_data_point(3, 4)
    chart_of(deck, data, XL_CHART_TYPE.XY_SCATTER)
    assert lines(deck) == ["[Chart: scatter]", "Category | A", "1 | 2", "Category | B", "3 | 4"]


def test_an_arrow_says_what_it_joins(deck):
    slide = slide_of(deck)
    line = slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 0, 0)
    line.begin_connect(box(slide, "Order", left=5), 1)
    line.end_connect(box(slide, "Ship"), 3)
    line.element.spPr.append(parse_xml(f'<a:ln {nsdecls("a")}><a:tailEnd type="arrow"/></a:ln>'))
    assert lines(deck) == ["Ship | Order", "[Line] Order → Ship"]


def test_the_masters_own_words_are_given_once(deck):
    deck.slide_master.shapes._spTree.append(box(slide_of(deck), "Confidential").element)
    box(slide_of(deck), "a")
    assert lines(deck) == ["[Template] Confidential\fa"]


def test_a_comment(deck):
    slide = slide_of(deck)
    xml = f"<p:cmLst {nsdecls('p')}><p:cm><p:text>Too high.</p:text></p:cm></p:cmLst>".encode()
    part = Part(PackURI("/ppt/comments/comment1.xml"), "application/xml", deck.part.package, xml)
    slide.part.relate_to(part, "http://schemas.openxmlformats.org/officeDocument/2006/relationships/comments")
    assert lines(deck) == ["[Comment] Too high."]


def picture(slide, image, inches=3, kind="PNG"):
    shape = slide.shapes.add_picture(io.BytesIO(encoded(image, kind)), *at(1, 1, inches))
    shape.element.find("*/{*}cNvPr").attrib.pop("descr")
    return shape


def test_pictures_are_anchored_on_their_slides(deck):
    for side, inches in ((40, 3), (40, 3), (50, 0.3), (60, 3)):
        shape = picture(slide_of(deck), noise(side), inches)
    shape.element.find("*/{*}cNvPr").set("descr", "A map")
    file = read_slides("a.pptx", saved(deck))
    assert file["text"].split("\f") == [
        *(
            "[Picture 1]",
            "[Picture 1]",
            "[A small picture is left out here.]",
            "[Described as: A map] [Picture 2]",
        )
    ]
    assert file["anchors"] == {"picture 1": 0, "picture 2": file["text"].index("[Picture 2]")}
    assert [decoded(url).width for url in file["pictures"].values()] == [40, 60]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "GIF"])
def test_a_picture_is_cropped_and_turned_as_it_is_shown(deck, kind):
    image = Image.new("RGB", (200, 60), "white")
    image.paste("black", (0, 0, 96, 60))
    shape = picture(slide_of(deck), image, kind=kind)
    shape.crop_left, shape.rotation = 0.5, 90
    shown = decoded(read_slides("a.pptx", saved(deck))["pictures"]["picture 1"])
    assert shown.size == (60, 100)
    assert shown.convert("L").getextrema()[0] > 200


def test_a_picture_that_is_cropped_to_nothing_leaves_the_file_readable(deck):
    picture(slide_of(deck), noise(40)).crop_left = 1
    assert lines(deck) == ["[A picture that can't be shown is left out here.]"]


def test_words_on_a_picture_keep_their_order(deck):
    slide = slide_of(deck)
    box(slide, "950", left=4, top=3)
    box(slide, "Rent", left=1.5, top=3.05)
    picture(slide, noise(40), inches=6)
    assert lines(deck) == ["[Picture 1]", "Rent | 950"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (rb"presentation\.main", rb"slideshow.main"),
        (
            rb"http://schemas.openxmlformats.org/(\w+ml|officeDocument)/2006/",
            rb"http://purl.oclc.org/ooxml/\1/",
        ),
    ],
    ids=["show", "strict"],
)
def test_other_kinds_of_presentation(deck, old, new):
    slide_of(deck, BULLETS).shapes.title.text = "Plan"
    assert read_slides("a.pptx", changed(saved(deck), lambda xml: re.sub(old, new, xml)))["text"] == "# Plan"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"words", "is damaged"),
        (word(paragraph("a")), "is damaged, or is no .pptx file"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "is protected by a password"),
        (saved(pptx.Presentation()), "has no slides"),
        (archive({"a": bytes(3_000_000)}), "unpacks to more than 2 MB"),
    ],
    ids=["text", "Word", "password", "empty", "huge"],
)
def test_bad_files_are_refused(data, cause, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2_000_000)
    with pytest.raises(InputError, match=f"a.pptx {cause}"):
        read_slides("a.pptx", data)


PAIRS = st.tuples(st.integers(-50, 50), st.integers(-50, 50))


@given(st.lists(st.tuples(PAIRS, PAIRS, st.sampled_from(["", "\n"])), max_size=30))
def test_every_shape_is_read_once(places):
    boxes = [PlacedText(f"{n}{end}", corner, size) for n, (corner, size, end) in enumerate(places)]
    assert sorted(map(int, re.findall(r"\d+", " ".join(in_order(boxes))))) == list(range(len(boxes)))


@pytest.fixture(scope="module")
def full_deck():
    deck = pptx.Presentation()
    slide = slide_of(deck, BULLETS)
    slide.placeholders[1].text = "Plan"
    picture(slide, noise(40)).crop_left = 0.1
    data = CategoryChartData(number_format="0%")
    data.categories = [date(2026, 5, 7)]
    data.add_series("Share", [0.5])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, *at(1, 1, 6, 4), data)
    return saved(deck)


@settings(max_examples=30)
@given(
    st.sampled_from(["x", "cx", "l", "idx", "r:id", "r:embed", "type", "val"]),
    st.sampled_from(["", "-1", "nan", "9" * 400]),
)
def test_any_odd_value_is_read_or_refused(full_deck, attribute, value):
    old, new = f' {attribute}="[^"]*"'.encode(), f' {attribute}="{value}"'.encode()
    try:
        assert "Plan" in read_slides("a.pptx", changed(full_deck, lambda xml: re.sub(old, new, xml)))["text"]
    except InputError as error:
        assert "a.pptx is damaged" in str(error)


def test_the_samples(shared_data):
    charts = read_slides("a.pptx", (shared_data / "files/public/pptx_chart.pptx").read_bytes())["text"]
    assert "Category | Freshwater Ducks | Saltwater Ducks\n2019 | 120 | 80\n" in charts
    assert "Q3 | 30" in charts
