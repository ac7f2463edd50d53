from email.message import EmailMessage

import pytest
from PIL import Image

from ripieno.documents import viewing
from ripieno.documents.viewing import Viewer, marked
from ripieno.state.errors import InputError
from support.documents import cells, lines, paragraph, pdf, run, text, word
from support.pictures import decoded, encoded


def boxes(page, quote, **options):
    shown = Viewer({"a.pdf": pdf(page, **options)}).shown(0, [quote])
    return decoded(shown["picture"]).convert("L"), dict(shown["boxes"])[quote]


def inks(picture, box):
    left, top, right, bottom = box
    width, height = picture.size
    return picture.crop((left * width, top * height, right * width, bottom * height)).getextrema()[0] < 100


@pytest.mark.parametrize(
    "entries", ["", "/Rotate 90", "/Rotate 180", "/Rotate 270", "/CropBox[50 400 400 780]"]
)
def test_a_box_covers_its_quote_however_the_page_is_turned_or_cropped(entries):
    picture, [box] = boxes(text(72, 700, "Total due 775.20"), "total due 775.20", page_entries=entries)
    assert inks(picture, box)
    edges = [round(side * share) for side, share in zip(picture.size * 2, box, strict=True)]
    picture.paste(255, [edge + margin for edge, margin in zip(edges, (-3, -3, 3, 3), strict=True)])
    assert not inks(picture, (0, 0, 1, 1))


def test_a_quote_has_a_box_on_each_line_and_none_within_a_longer_number():
    page = lines(72, 700, ["The rent is non-", "refundable: 125.00 or 25.00"])
    first, second = boxes(page, "rent is nonrefundable")[1]
    assert first[1] < second[1]
    assert len(boxes(page, "25.00")[1]) == 1
    assert boxes(page, "deposit")[1] == []


def test_a_row_is_found_in_a_table_that_is_drawn_by_columns():
    table = cells([["Nails", "2", "4.00"], ["Screws", "2", "6.00"]])
    _, found = boxes("".join(map("".join, zip(*table, strict=True))), "Screws | 2 | 6.00")
    assert len(found) == 3
    assert all(top < 1 - 690 / 792 < bottom for _, top, _, bottom in found)


def test_a_form_field_is_marked_where_it_stands():
    field = "/Subtype/Widget/FT/Tx/T(Name)/V(Ada Brook)"
    _, [box] = boxes("", "Name: Ada Brook", annotations=[field])
    assert box == pytest.approx((300 / 612, 1 - 320 / 792, 400 / 612, 1 - 300 / 792), abs=0.001)


def test_a_text_is_cut_between_lines_and_a_quote_leads_to_its_page(monkeypatch):
    monkeypatch.setattr(viewing, "PAGE_CHARACTERS", 40)
    whole = "".join(f"This is line {number}.\n" for number in range(9))
    viewer = Viewer({"a.txt": whole.encode()})
    pages = [viewer.shown(index, ["line 7"])["pieces"] for index in range(len(viewer))]
    assert "".join(piece for page in pages for piece, _ in page) == whole
    assert ("line 7", ["line 7"]) in pages[viewer.page_of("line 7", "a.txt", "line 8")]
    assert viewer.page_of("line 70", None, None) is None


def test_overlapping_quotes_share_a_piece():
    assert marked("a b c", ["a b", "b c"]) == [("a ", ["a b"]), ("b", ["a b", "b c"]), (" c", ["b c"])]


def test_a_mail_is_followed_by_its_attachments():
    mail = EmailMessage()
    mail["Subject"] = "Papers"
    mail.set_content("See the files.")
    attached = {
        "bill.pdf": pdf(text(72, 700, "One"), text(72, 700, "Two")),
        "note.docx": word(paragraph(run("A note"))),
        "photo.png": encoded(Image.new("RGB", (300, 300), "red")),
    }
    for name, data in attached.items():
        mail.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    viewer = Viewer({"a.eml": bytes(mail)})
    pages = [viewer.shown(index, []) for index in range(len(viewer))]
    assert ["picture" in page for page in pages] == [False, True, True, False, True]
    assert viewer.page_of("Two", "a.eml.files/bill.pdf", "page 2") == viewer.page_of("Two", None, None) == 2


def test_a_damaged_pdf_is_refused_with_the_reason():
    with pytest.raises(InputError, match="damaged"):
        Viewer({"a.pdf": b"%PDF-1.7 and no more"})
