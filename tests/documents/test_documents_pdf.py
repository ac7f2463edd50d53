import contextlib
import io
import random

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.documents import limits
from ripieno.documents.markings import without_struck
from ripieno.documents.pdf import pictures as rendering
from ripieno.documents.pdf.reader import SHORT, read_pdf
from ripieno.documents.pdf.right_to_left import logical
from ripieno.state.errors import InputError
from support.documents import SCAN, cells, invoice, lines, pdf, picture, prose, text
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
    return read_pdf("a.pdf", data)


def read(*pages, **options):
    return taken(pdf(*pages, **options))["text"]


def is_told(page, **options):
    return taken(pdf(page, **options))["told"] == ["page 1"]


def shuffled(drawn, seed):
    return "".join(random.Random(seed).sample(drawn, len(drawn)))


@pytest.fixture(autouse=True)
def small_pictures(request, monkeypatch):
    if "size" not in request.node.name:
        monkeypatch.setattr(rendering, "PIXELS", 2000)


def test_pages_are_parted_by_a_form_feed_and_nothing_else_is():
    file = taken(pdf(lines(72, 700, ["One", "Two"]), "", text(72, 700, "Three\ffour")))
    assert file["kind"] == "pages"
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


@pytest.mark.parametrize(
    ("script", "rise", "meant"),
    [
        ("-3", 4, "10^-3 g"),
        ("6", 4, "10^6 g"),
        ("n+1", 4, "10^(n+1) g"),
        ("2", -2, "10_2 g"),
        ("-3", 0, "10-3 g"),
    ],
)
def test_scripts(script, rise, meant):
    page = (
        f"BT /Latin 10 Tf 72 700 Td (10) Tj /Latin 7 Tf {rise} Ts ({script}) Tj /Latin 10 Tf 0 Ts ( g) Tj ET"
    )
    assert read(page) == meant


def test_a_superscript_that_is_drawn_last():
    page = text(72, 700, "10") + text(72, 680, "Next line") + text(83.2, 704, "-3", size=7)
    assert read(page) == "10^-3\nNext line"


def test_a_large_initial_belongs_to_the_first_line():
    page = text(72, 676, "T", size=42) + lines(98, 700, ["he rent", "is due", "monthly"])
    assert read(page).split() == ["The", "rent", "is", "due", "monthly"]


@pytest.mark.parametrize("seed", range(8))
def test_the_order_of_drawing_does_not_matter_to_a_table(seed):
    drawn = [
        text(72, 760, "Statement"),
        *(cell for row in cells(STATEMENT) for cell in row),
        text(72, 500, "End"),
    ]
    assert read(shuffled(drawn, seed)) == f"Statement\n{ROWS}\nEnd"


@pytest.mark.parametrize("seed", range(8))
def test_nor_to_labels_and_their_values(seed):
    rows = [
        ["Invoice no.", "40017", "Customer no.", "5521"],
        ["Invoice date", "7 May 2026", "Order no.", "88"],
    ]
    rows += [
        ["Due date", "6 June 2026", "Sent by", "Ann Lee"],
        ["Paid by", "Credit card", "Sent to", "Bo Chu"],
    ]
    drawn = [cell for row in cells(rows) for cell in row]
    assert read(shuffled(drawn, seed)).splitlines() == [" | ".join(row) for row in rows]


def test_blocks_side_by_side_are_read_one_after_the_other():
    assert (
        "Acme Ltd\n1 High Street\nLeeds\nLS1 4AB\nInvoice no. | 40017\nDate | 7 May 2026\nDue | 6 June 2026\n"
        "Item | Quantity | Price | Amount\n"
    ) in read(invoice())


def test_three_columns_between_a_header_and_a_table():
    columns = [prose(20, 6, seed=n) for n in range(3)]
    page = "".join(lines(50 + 180 * n, 740 - 5 * n, column) for n, column in enumerate(columns))
    page += (
        "".join(map("".join, cells(STATEMENT, y=460))) + text(50, 770, "Journal") + text(500, 770, "Page 4")
    )
    assert read(page) == "\n".join(
        ["Journal | Page 4", *(line for column in columns for line in column), ROWS]
    )


@pytest.mark.parametrize("count", [3, 6, 20])
@pytest.mark.parametrize("value", ["{}.00", "room {} east"])
def test_a_column_of_values_that_is_drawn_after_wordy_labels(count, value):
    labels, values = prose(count, 6), [value.format(n) for n in range(count)]
    found = read(lines(72, 700, labels) + lines(400, 700, values))
    assert found.splitlines() == [f"{label} | {value}" for label, value in zip(labels, values, strict=True)]


def test_cells_that_are_centred_in_their_row():
    heading = "".join(cells([["Item", "Note", "Price"]])[0])
    row = text(72, 678, "Desk") + lines(200, 684, ["Oak Top With", "Two Drawers"]) + text(300, 678, "250")
    assert read(heading + row) == "Item | Note | Price\nDesk | Oak Top With Two Drawers | 250"


def test_two_cells_of_prose_stay_in_their_row():
    one, other = prose(5, 6), prose(5, 6, seed=1)
    row = text(50, 700, "R1") + lines(90, 700, one) + lines(290, 700, other) + text(500, 700, "Ann")
    assert read(row) == f"R1 | {' '.join(one)} | {' '.join(other)} | Ann"


def test_a_value_in_a_box_is_under_its_label():
    labels = ["Name", "Wages", "Tax"]
    page = "".join(
        f"{50 + 150 * n} 680 150 30 re S " + text(52 + 150 * n, 702, label, size=7)
        for n, label in enumerate(labels)
    )
    page += text(420, 686, "71") + text(250, 686, "520") + text(100, 686, "Ada")
    assert read(page) == "Name | Wages | Tax\nAda | 520 | 71"


def test_headings_in_two_tiers():
    page = text(120, 700, "2025") + text(180, 700, "2026") + text(60, 687, "Region")
    page += "".join(text(106 + 30 * n, 674, name) for n, name in enumerate(["H1", "H2", "H1", "H2"]))
    page += text(60, 646, "North") + text(136, 646, "22") + text(196, 646, "4")
    page += "".join(
        f"{x} 640 m {x} {top} l S " for x, top in [(100, 712), (130, 686), (160, 712), (190, 686)]
    )
    assert read(page).splitlines() == [
        "| 2025 | (merged) | 2026 | (merged)",
        "Region",
        "| H1 | H2 | H1 | H2",
        "North |  | 22 |  | 4",
    ]


def test_a_rule_parts_cells_that_nearly_touch():
    assert read(lines(72, 700, ["12 345", "67 890"]) + "84.5 685 m 84.5 710 l S") == "12 | 345\n67 | 890"


@pytest.mark.parametrize("turn", ["0 1 -1 0 750 0", "0 -1 1 0 -150 700"])
def test_a_sideways_table_under_a_level_heading(turn):
    page = f"{text(72, 760, 'Page 48')} {turn} cm {TABLE}"
    assert read(page) == f"Page 48\n{ROWS}"
    assert not is_told(page)


def test_headings_on_end_are_over_their_columns():
    page = "".join(
        f"q 0 1 -1 0 {x} 714 cm {text(0, 0, words)} Q " for x, words in [(206, "Speed"), (236, "Cost")]
    )
    page += "".join(map("".join, cells([["Car", "1", "2"], ["Bus", "", "4"]], lefts=(72, 200, 230))))
    assert read(page) == "| Speed | Cost\nCar | 1 | 2\nBus |  | 4"


def test_vertical_writing_is_read_from_the_right():
    page = "BT /Vertical 10 Tf 480 700 Td <00270028> Tj 20 0 Td <002400250026> Tj ET"
    assert read(page) == "ABC\nDE"


def test_a_slanted_watermark_stays_out_of_the_lines():
    body = prose(20)
    page = lines(72, 700, body) + f"0.7 0.7 -0.7 0.7 150 500 cm {text(0, 0, 'DRAFT COPY', size=40)}"
    assert read(page) == "\n".join([*body, "DRAFT COPY"])


NOTICE = text(72, 700, "Notice is 30 60 days.")


@pytest.mark.parametrize(
    ("drawing", "annotations"),
    [
        ("113 703 m 125 703 l S", []),
        ("113 702.5 12 0.7 re f", []),
        ("1 0 0 1 113.5 703 cm /Dash Do", []),
        ("", ["/Subtype/StrikeOut/QuadPoints[113 710 125 710 113 697 125 697]"]),
    ],
    ids=["line", "thin box", "in a group", "annotation"],
)
def test_struck_words_are_marked(drawing, annotations):
    file = taken(pdf(NOTICE + drawing, annotations=annotations))
    assert file["text"] == "Notice is <del>30</del> 60 days."
    assert file["told"] == []


def test_a_struck_row_keeps_its_cells():
    found = read(TABLE + "70 689 m 450 689 l S")
    assert "<del>1 May</del> | <del>Rent for May</del> | <del>900.00</del> |" in found
    assert "900" not in without_struck(found)


def test_a_strike_on_a_sideways_page():
    assert "<del>30</del>" in read(f"0 1 -1 0 750 0 cm {NOTICE} 113 703 m 125 703 l S")


@pytest.mark.parametrize(
    "drawing",
    [
        "72 698.8 m 170 698.8 l S",
        "60 697 200 12 re S",
        "q 1 1 0 rg 113 697 12 12 re f Q",
        "q 1 G 72 703 m 170 703 l S Q",
        "60 703 m 180 703 l S q 1 g 70 697 100 12 re f Q",
    ],
    ids=["underline", "cell", "shading", "white", "behind a heading"],
)
def test_other_lines_strike_nothing(drawing):
    file = taken(pdf(f"{drawing} {NOTICE}"))
    assert (file["text"], file["told"]) == ("Notice is 30 60 days.", ["page 1"])


def test_a_long_line_that_meets_a_word_is_left_to_the_picture():
    file = taken(pdf(f"20 703 m 590 703 l S {NOTICE}"))
    assert (file["text"], file["told"]) == ("Notice is 30 60 days.", [])


@pytest.mark.parametrize(
    ("font", "typed", "seen", "told"),
    [
        ("Symbol", "\xa3m\xb4", "≤µ\N{MULTIPLICATION SIGN}", True),
        ("SymbolMT", "\xa3m", "≤µ", True),
        ("Wingdings", "\xfe\xa8", "☑☐", True),
        ("OpenSymbol", "m", "\ufffd", False),
        ("Icons", "a", "\uf061", False),
    ],
)
def test_symbol_fonts(font, typed, seen, told):
    file = taken(pdf(text(72, 720, prose(1)[0]) + text(72, 700, typed, font=font)))
    assert (file["text"].splitlines()[-1], bool(file["told"])) == (seen, told)


def test_links_give_their_addresses():
    link = "/Subtype/Link/A<</S/URI/URI(https://example.org/{})>>"
    page = text(265, 305, "Pay by") + text(300, 305, "card") + text(300, 275, "https://example.org/b")
    annotations = [*map(link.format, "abc"), "/Subtype/Link/Dest[0/Fit]"]
    assert read(page + text(300, 215, "Contents"), annotations=annotations).splitlines() == [
        "Pay by card <https://example.org/a>",
        "https://example.org/b",
        "Contents",
        "[Link] <https://example.org/c>",
    ]


def test_a_field_stands_by_its_label():
    page = text(200, 307, "Surname") + text(200, 200, "Sign below")
    found = read(page, annotations=["/Subtype/Widget/FT/Tx/T(f1)/V(Adams)"])
    assert found == "Surname | [Form field f1: Adams]\nSign below"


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
        "[Form field f1 (Full name): Zoë Adams]",
        "[Form field Phone: (empty)]",
        "[Form field Pets: checked]",
        "[Form field Smoker: not checked]",
        "[Form field Term: One year]",
        "[Form field Rooms: Attic, Shed]",
        "[Typed on the page: Signed in Leeds]",
        "[Comment] Too high?",
    ]


BODY = lines(72, 600, prose(5))
BOXES = text(90, 700, "Yes") + text(140, 700, "No") + "76 699 9 9 re 126 699 9 9 re S "
CIRCLE = (
    "{0} 0 0 {0} {1} {2} cm 1 0 m 1 .55 .55 1 0 1 c -.55 1 -1 .55 -1 0 c "
    "-1 -.55 -.55 -1 0 -1 c .55 -1 1 -.55 1 0 c"
)
MUST_BE_SEEN = {
    "scan": SCAN,
    "stamped scan": SCAN + text(200, 400, "RECEIVED 3 May 2024"),
    "fax": SCAN + text(20, 775, prose(1, 25)[0]) + text(20, 15, "Scanned with a telephone, page 3 of 12"),
    "scan under a typed block": SCAN + lines(72, 200, prose(12)),
    "receipt": picture(250, 400, 100, 100) + text(300, 30, "7"),
    "outlines": "".join(f"{100 + 9 * n} 400 5 8 re f\n" for n in range(40)),
    "unmapped": lines(72, 700, prose(20), font="Unmapped"),
    "photograph": BODY + picture(100, 300, 300, 200),
    "banner": BODY + picture(0, 690, 612, 100),
    "signature": lines(72, 760, prose(4)) + picture(72, 660, 120, 40),
    "cross": BODY + BOXES + "126 699 m 135 708 l 126 708 m 135 699 l S",
    "cross in a group": BODY + "1 0 0 1 126 699 cm /Cross Do",
    "boxes where a logo might be": BODY + "q 1 g 72 740 12 12 re 72 724 12 12 re B Q 74 726 8 8 re f",
    "filled box": BODY + BOXES + "127 700 7 7 re f",
    "tick as an image": BODY + picture(126, 699, 9, 9),
    "ring around a word": BODY + text(140, 700, "No") + f"q 0.05 w {CIRCLE.format(15, 146, 703)} S Q",
    "slanted strike": BODY + "72 598 m 150 609 l S",
    "pie": BODY + f"q {CIRCLE.format(80, 300, 300)} f Q",
    "bars": BODY + "".join(f"{100 + 50 * n} 200 30 {height} re f " for n, height in enumerate([90, 140, 60])),
    "blacked out": BODY + "100 597 80 11 re f",
}
TOLD = {
    "blank": "",
    "white": "1 g 0 0 612 792 re f",
    "numbered": text(300, 30, "7"),
    "title": text(200, 400, "Part Two"),
    "invoice": invoice(),
    "drawn logo": BODY + f"q {CIRCLE.format(20, 90, 740)} f Q 115 720 m 130 760 l 145 720 l f",
    "logo at the foot": BODY + picture(480, 30, 80, 30),
    "round frame": "70 540 m 500 540 l 505 540 510 545 510 550 c 510 620 l "
    "60 620 l 60 550 l 60 545 65 540 70 540 c S " + BODY,
    "bullet": BODY + f"q {CIRCLE.format(2, 64, 603)} f Q",
    "ornament": "0 792 m 612 792 l 400 650 200 780 0 680 c f " + BODY,
    "note up the margin": BODY + f"0 1 -1 0 30 100 cm {text(0, 0, 'Form 12')}",
}


@pytest.mark.parametrize("kind", [*MUST_BE_SEEN, *TOLD])
def test_whether_the_text_tells_all(kind):
    assert is_told((MUST_BE_SEEN | TOLD)[kind]) == (kind in TOLD)


@pytest.mark.parametrize("kind", ["Ink/InkList[[300 300 350 320]]", "Stamp", "Highlight"])
def test_a_readers_marks_must_be_seen(kind):
    assert not is_told(BODY, annotations=[f"/Subtype/{kind}"])


def test_a_page_that_is_turned_upright_and_a_blank_scan_are_told():
    assert is_told(f"0 1 -1 0 750 0 cm {TABLE}", page_entries="/Rotate 90")
    assert is_told(SCAN, white_scan=True)


def test_every_page_of_a_short_pdf_is_shown():
    file = taken(pdf(SCAN, *[BODY] * (SHORT - 1)))
    assert list(file["pictures"]) == [f"page {n + 1}" for n in range(SHORT)]
    assert file["told"] == list(file["pictures"])[1:]


def test_a_long_pdf_shows_only_what_must_be_seen():
    file = taken(pdf(*[BODY] * SHORT, text(72, 750, "Claims") + MUST_BE_SEEN["cross"], BODY))
    assert (list(file["pictures"]), file["told"]) == (["page 9"], [])
    assert file["text"][file["anchors"]["page 9"] - 1 :].startswith("\fClaims")
    assert "pictures" not in taken(pdf(*[BODY] * (SHORT + 1)))


@pytest.mark.parametrize(("box", "size"), [("0 0 612 792", (1304, 1688)), ("0 0 200 4000", (103, 2047))])
def test_the_size_of_a_picture(box, size):
    file = taken(pdf(BODY, page_entries=f"/MediaBox[{box}]"))
    assert decoded(file["pictures"]["page 1"]).size == pytest.approx(size, abs=1)


def test_a_long_scan():
    file = taken(pdf(*[SCAN] * 60))
    assert file["anchors"] == {f"page {n + 1}": n for n in range(60)}
    assert (list(file["pictures"]), file["told"]) == (list(file["anchors"]), [])


def test_too_many_scanned_pages_are_refused_before_any_is_rendered(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PICTURES", 3)
    monkeypatch.delattr(rendering, "rendered")
    with pytest.raises(InputError, match=r"With a\.pdf, more than 3 pages.*OCR"):
        taken(pdf(*[SCAN] * 4))


def test_past_the_limit_scans_go_first_and_other_pictures_are_said_to_be_left_out(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PICTURES", 3)
    file = taken(pdf(*[MUST_BE_SEEN["photograph"]] * 4, SCAN))
    assert list(file["pictures"]) == ["page 1", "page 2", "page 5"]
    said = [page.endswith("\n[A picture on this page is left out.]") for page in file["text"].split("\f")]
    assert said == [False, False, True, True, False]
    assert file["anchors"]["page 5"] == len(file["text"])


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


@given(st.integers(0, 2000), st.binary(max_size=8), st.integers(0, 40))
def test_any_damage_is_read_or_refused(place, junk, lost):
    data = pdf(TABLE, annotations=["/Subtype/Widget/FT/Tx/T(a)/V(b)"])
    with contextlib.suppress(InputError):
        assert taken(data[:place] + junk + data[place + lost :])["kind"] == "pages"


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
        ("pdflatex-forms", 1, "Name | [Form field Name: (empty)]\nCheck | [Form field Check: not checked]"),
    ],
)
def test_the_text_of_published_samples(sample, name, page, words):
    file = sample(name)
    assert words in file["text"].split("\f")[page - 1]


@pytest.mark.parametrize(("name", "pages"), [("habibi", 1), ("imagemagick-images", 6)])
def test_published_samples_without_usable_text(sample, name, pages):
    file = sample(name)
    assert file["text"] == "\f" * (pages - 1)
    assert list(file["pictures"]) == [f"page {n + 1}" for n in range(pages)]


@pytest.mark.parametrize(
    ("name", "words", "told"),
    [
        ("made/draw_order", "Invoice no. | 40017 | Customer no. | 5521\nInvoice date | 7 May 2026", True),
        ("made/drawn_ticks", "Any earlier claims? | Yes | No", False),
        ("made/link", "our portal <https://pay.example.org/inv/17> within", True),
        ("made/sideways", "900.00 |  | 2,100.00\n05 Mar | Transfer |  | 250.00 | 2,350.00", False),
        ("made/strike", "<del>30</del> 60 days.\n<del>The tenant may keep a dog.</del>", False),
        ("public/SammyMaystoneLinesTest", "PO Number: | po_number_123\nBalance Due: | $127.50\n", True),
        ("public/nics-background-checks-2015-11", "*Other | Totals\nAlabama | 18,870 | 23,022 |", True),
        (
            "public/saeco",
            "Vervaldatum\nSCONL0303006280999 | SCONL000000444 | 8-9-2022 | VF1005193039 |",
            False,
        ),
    ],
)
def test_samples_of_invoices_and_forms(shared_data, name, words, told):
    file = taken((shared_data / "files" / f"{name}.pdf").read_bytes())
    assert words in file["text"]
    assert bool(file["told"]) == told


def test_the_published_sample_with_a_password(sample):
    with pytest.raises(InputError, match=r"a\.pdf is protected by a password"):
        sample("libreoffice-writer-password")
