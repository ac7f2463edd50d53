import contextlib
import io
from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ripieno.documents import limits
from ripieno.documents.files import take_in
from ripieno.documents.pdf.right_to_left import logical
from ripieno.state.errors import InputError
from support.documents import SCAN, cells, lines, pdf, prose, text
from support.pictures import decoded

STATEMENT = [
    ["Date", "Item", "Debit", "Credit"],
    ["1 May", "Rent for May", "900.00", ""],
    ["2 May", "Salary", "", "2,000.00"],
    ["3 May", "Coffee", "3.50", ""],
]
ROWS = """\
Date | Item | Debit | Credit
1 May | Rent for May | 900.00 |
2 May | Salary |  | 2,000.00
3 May | Coffee | 3.50 |"""
TABLE = "".join(cell for row in cells(STATEMENT) for cell in row)


def taken(data):
    return take_in({"a.pdf": data})["a.pdf"]


def read(*pages, **options):
    return taken(pdf(*pages, **options))["text"]


def pictures(*pages, **options):
    return list(taken(pdf(*pages, **options)).get("pictures", ()))


def test_pages_are_parted_by_a_form_feed_and_nothing_else_is():
    file = taken(pdf(lines(72, 700, ["One", "Two"]), "", text(72, 700, "Three\ffour")))
    assert (file["kind"], "pictures" in file) == ("pages", False)
    assert [page.split() for page in file["text"].split("\f")] == [["One", "Two"], [], ["Three", "four"]]


@pytest.mark.parametrize("line_by_line", [False, True])
@pytest.mark.parametrize("lengths", [(30, 30), (40, 25), (6, 6)])
def test_columns_are_read_one_after_the_other(line_by_line, lengths):
    left, right = prose(lengths[0], 8, seed=1), prose(lengths[1], 8, seed=2)
    drawn = [
        (n, text(x, 700 - 12 * n, line))
        for x, column in ((72, left), (320, right))
        for n, line in enumerate(column)
    ]
    if line_by_line:
        drawn.sort(key=lambda each: each[0])
    assert read("".join(line for _, line in drawn)).split() == " ".join(left + right).split()


def test_a_table_keeps_its_rows_and_its_empty_cells():
    assert read(TABLE) == ROWS


def test_a_table_that_is_drawn_column_by_column():
    assert read("".join(cell for column in zip(*cells(STATEMENT), strict=True) for cell in column)) == ROWS


def test_a_table_amid_prose():
    above, below = prose(5, 20), prose(30, 20, seed=1)
    assert read(lines(72, 770, above) + TABLE + lines(72, 640, below)) == "\n".join([*above, ROWS, *below])


@pytest.mark.parametrize(
    ("turn", "degrees"), [("0 1 -1 0 750 0", 90), ("-1 0 0 -1 612 792", 180), ("0 -1 1 0 -150 792", 270)]
)
def test_a_table_on_a_turned_page(turn, degrees):
    assert read(f"{turn} cm {TABLE}", page_entries=f"/Rotate {degrees}") == ROWS


def test_a_cell_of_several_lines_stays_in_its_row():
    heading = "".join(cells([["Item", "Note", "Price"]])[0])
    row = text(72, 686, "Desk") + lines(200, 686, ["Oak, with two", "deep drawers"]) + text(300, 686, "250")
    assert read(heading + row) == "Item | Note | Price\nDesk | Oak, with two deep drawers | 250"


def test_a_centred_heading_is_over_its_numbers():
    rows = [("Item", 230, "Debit"), ("Rent", 270, "900"), ("Tea", 281, "3")]
    page = "".join(text(72, 700 - 14 * n, a) + text(x, 700 - 14 * n, b) for n, (a, x, b) in enumerate(rows))
    assert read(page) == "Item | Debit\nRent | 900\nTea | 3"


def test_a_merged_cell_is_told_from_an_empty_one():
    rows = cells([["Plan", "Basic", "Full"], ["Support", "", "Always"], ["Backups", "", "Daily"]])
    rules = "190 668 m 190 710 l S 290 696 m 290 710 l S 290 668 m 290 682 l S\n"
    assert read(rules + "".join(map("".join, rows))) == (
        "Plan | Basic | Full\nSupport | Always | (merged)\nBackups |  | Daily"
    )


def test_numbered_clauses_are_no_table():
    clauses = cells([["7.1", "Rent is due monthly."], ["7.2", "No pets."]], lefts=(72, 120))
    assert read("".join(map("".join, clauses))) == "7.1 Rent is due monthly.\n7.2 No pets."


def test_values_printed_onto_a_form_stand_by_their_labels():
    labels, values = lines(72, 700, ["Name", "Town", "Age"]), lines(200, 701, ["Ada", "Leeds", "36"])
    assert read(labels + values) == "Name | Ada\nTown | Leeds\nAge | 36"


def test_a_raised_digit_does_not_join_its_number():
    page = text(72, 700, "Pay 450") + text(109, 704, "1", size=6) + text(116, 700, "a month")
    assert read(page) == "Pay 450^1 a month"


def test_ligatures_and_hyphens_are_ordinary_text():
    page = lines(
        72, 700, ["The \x01rst \x02oor is ten-", "anted by Anglo-", "Saxons, a third-", "party third-party"]
    )
    assert read(page) == "The first floor is tenanted by Anglo-Saxons, a third-party third-party"


def test_text_off_the_page_is_not_read():
    assert read(text(72, 700, "Seen") + text(72, 900, "Cropped")) == "Seen"


def test_right_to_left_text_is_in_logical_order():
    page = (
        text(72, 700, "Acme Ltd 25")
        + text(135, 700, "fed cba", font="Hebrew")
        + text(175, 700, "ihgihg", font="Hebrew")
    )
    assert read(page) == "זחטזחט אבג דהו Acme Ltd 25"


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        (".םילקש 4,500 אוה", "הוא 4,500 שקלים."),
        ("(םימ) 25% ללוכ", "כולל 25% (מים)"),
        (")םימ( ללוכ", "כולל (מים)"),
        ("The words םלוע םולש mean this.", "The words שלום עולם mean this."),
    ],
)
def test_logical_order(seen, meant):
    assert logical(list(seen)) == meant


def test_a_filled_in_form():
    box = "/Subtype/Widget/FT/Btn/AP<</N<</Yes<<>>/Off<<>>>>>>"
    annotations = [
        "/Subtype/Widget/FT/Tx/T(f1)/TU(Full name)/V(Zo\xeb Adams)",
        "/Subtype/Widget/FT/Tx/T(Phone)",
        f"{box}/T(Pets)/V/Yes/AS/Yes",
        f"{box}/T(Smoker)/V/Off/AS/Off",
        "/Subtype/Widget/FT/Ch/Ff 131072/T(Term)/Opt[[(6)(Six months)][(12)(One year)]]/V(12)",
        "/Subtype/Widget/FT/Ch/Ff 2097152/T(Rooms)/Opt[(Attic)(Hall)(Shed)]/V[(Attic)(Shed)]",
        "/Subtype/Widget/FT/Btn/Ff 65536/T(Submit)",
        "/Subtype/Widget/FT/Tx/F 2/T(Hidden)/V(unseen)",
        "/Subtype/FreeText/Contents(Signed\fin Leeds)",
        "/Subtype/Text/Contents(Too high?)",
    ]
    first, second = read(text(72, 700, "Cover"), text(72, 700, "Form"), annotations=annotations).split("\f")
    assert first == "Cover"
    assert second.splitlines() == [
        "Form",
        "[Form field] f1 (Full name): Zoë Adams",
        "[Form field] Phone: (empty)",
        "[Form field] Pets: checked",
        "[Form field] Smoker: not checked",
        "[Form field] Term: One year",
        "[Form field] Rooms: Attic, Shed",
        "[Typed on the page] Signed in Leeds",
        "[Comment] Too high?",
    ]


@pytest.mark.parametrize(
    "page",
    [
        SCAN,
        SCAN + text(300, 30, "7"),
        SCAN + text(200, 400, "RECEIVED 3 May 2024"),
        SCAN + text(20, 775, prose(1, 25)[0]) + text(20, 15, "Scanned with a telephone, page 3 of 12"),
        "q 100 0 0 100 250 400 cm /Scan Do Q\n" + text(300, 30, "7"),
        "".join(f"{100 + 9 * n} 400 5 8 re f\n" for n in range(40)),
        lines(72, 700, prose(20), font="Unmapped"),
    ],
    ids=["scan", "numbered", "stamped", "fax", "receipt", "outlines", "unmapped"],
)
def test_a_page_that_must_be_seen_is_rendered(page):
    file = taken(pdf(lines(72, 700, prose(5)), page))
    assert list(file["pictures"]) == ["page 2"]
    assert decoded(file["pictures"]["page 2"]).height == pytest.approx(1800, abs=1)
    assert len(file["text"].split("\f")[1]) < 200


@pytest.mark.parametrize(
    "page",
    [
        "",
        text(300, 30, "7"),
        "1 g 0 0 612 792 re f",
        text(200, 400, "Part Two"),
        SCAN + lines(72, 700, prose(5)),
    ],
    ids=["blank", "numbered", "white", "title", "scan with text"],
)
def test_other_pages_are_not(page):
    assert pictures(page) == []


def test_a_scan_of_a_blank_page_is_not_rendered():
    assert pictures(SCAN, white_scan=True) == []


def test_a_figure_beside_text_is_mentioned():
    page = lines(72, 700, prose(5)) + "q 300 0 0 200 100 300 cm /Scan Do Q"
    assert read(page).endswith("\n[A picture on this page is left out.]")


def test_too_many_picture_pages_are_refused():
    with pytest.raises(InputError, match=r"With a\.pdf, more than 16 pages are only pictures.*OCR"):
        taken(pdf(*[SCAN] * 17))


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    with pytest.raises(InputError, match=r"a\.pdf has 3 pages, and the limit is 2"):
        read("", "", "")


def test_a_form_that_only_adobe_shows_is_refused():
    with pytest.raises(InputError, match=r"a\.pdf is an XFA form.*Print it"):
        read(text(72, 700, "Please wait..."), form_entries="/XFA[]")


def test_a_file_inside_a_pdf_is_mentioned():
    saved = io.BytesIO()
    with pypdfium2.PdfDocument(pdf(text(72, 700, "See the annex"))) as document:
        document.new_attachment("annex.xlsx").set_data(b"x")
        document.save(saved)
    assert "annex.xlsx, which is attached to this PDF, is left out" in taken(saved.getvalue())["text"]


@pytest.mark.parametrize("data", [b"", b"<html>Not found</html>", pdf(TABLE)[:300], pdf()])
def test_a_damaged_pdf_is_refused(data):
    with pytest.raises(InputError, match=r"a\.pdf is damaged"):
        taken(data)


def test_threads_may_read_at_once():
    files = [pdf(*[lines(72, 700, prose(20, seed=n))] * 5) for n in range(16)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(taken, files)) == list(map(taken, files))


@given(st.integers(0, 2000), st.binary(max_size=8), st.integers(0, 40))
def test_any_damage_is_read_or_refused(place, junk, lost):
    data = pdf(TABLE, annotations=["/Subtype/Widget/FT/Tx/T(a)/V(b)"])
    with contextlib.suppress(InputError):
        taken(data[:place] + junk + data[place + lost :])


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([72, 90, 130, 200, 320]),
            st.integers(150, 175).map(lambda step: 4 * step),
            st.text("abXY12 .-", min_size=1, max_size=40),
            st.sampled_from([6, 10]),
        ),
        max_size=30,
    )
)
def test_no_layout_loses_or_adds_a_letter(drawn):
    data = pdf("".join(text(*each) for each in drawn))
    with pypdfium2.PdfDocument(data) as document:
        extracted = document[0].get_textpage().get_text_range()
    assert sorted(filter(str.isalnum, taken(data)["text"])) == sorted(filter(str.isalnum, extracted))


@pytest.fixture
def sample(shared_data):
    return lambda name: taken((shared_data / "documents" / f"{name}.pdf").read_bytes())


@pytest.mark.parametrize(
    ("name", "page", "words"),
    [
        ("google-doc-document", 1, "Continent | Asia | Europe | (merged) | (merged) | (merged)\n"),
        (
            "google-doc-document",
            1,
            "\nPopulation | 273.879.750^1 | 83,190,556^2 | 8,935,112^3 | 67,413,000 | 453\n",
        ),
        ("libre-office-writer", 1, "sed diam nonumy eirmod tempor\ninvidunt ut labore"),
        ("multicolumn", 1, "consectetuer adipiscing elit."),
        ("multicolumn", 1, "Donec nonummy\npellentesque ante."),
        (
            "multicolumn",
            3,
            "| Area (km^2) | Capital | Official Language\nAustria | 8.9 | 83,879 | Vienna | German\n",
        ),
        ("pdflatex-forms", 1, "[Form field] Name: (empty)\n[Form field] Check: not checked"),
    ],
)
def test_the_text_of_published_samples(sample, name, page, words):
    file = sample(name)
    assert words in file["text"].split("\f")[page - 1]
    assert "pictures" not in file


@pytest.mark.parametrize(("name", "pages"), [("habibi", 1), ("imagemagick-images", 6)])
def test_published_samples_without_usable_text(sample, name, pages):
    file = sample(name)
    assert file["text"] == "\f" * (pages - 1)
    assert list(file["pictures"]) == [f"page {n + 1}" for n in range(pages)]


def test_the_published_sample_with_a_password(sample):
    with pytest.raises(InputError, match=r"a\.pdf is protected by a password"):
        sample("libreoffice-writer-password")
