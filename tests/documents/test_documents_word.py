import contextlib
import io
import re
import struct
import zipfile
import zlib

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches
from hypothesis import given
from hypothesis import strategies as st

from ripieno.documents import limits
from ripieno.documents.archives import require_archive
from ripieno.documents.files import take_in
from ripieno.documents.markings import without_struck
from ripieno.documents.office import package
from ripieno.documents.word.reader import read_word
from ripieno.state.errors import InputError
from support.documents import archive, fill_with_merged_cells, item, paragraph, run, word
from support.pictures import decoded, encoded, noise


def text_of(data):
    return read_word("a.docx", data)["text"]


def read(*body, **parts):
    return text_of(word("".join(body), **parts)).splitlines()


def level(depth, form, label, start=1, more=""):
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>{more}'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
    )


def lists(*levels, second=""):
    """Two lists of one definition."""
    definition = '<w:abstractNumId w:val="0"/>'
    return (
        f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>'
        f'<w:num w:numId="1">{definition}</w:num><w:num w:numId="2">{definition}{second}</w:num>'
    )


CLAUSES = (level(0, "decimal", "%1.", start=7), level(1, "decimal", "%1.%2"), level(2, "lowerLetter", "(%3)"))


def test_a_document_as_python_docx_writes_it():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.sections[0].footer.paragraphs[0].text = "Acme Ltd"
    document.add_heading("Rent", 2)
    document.add_paragraph("Pay\tmonthly.")
    fill_with_merged_cells(document.add_table(3, 3))
    for style in ("List Number", "List Number", "List Bullet"):
        document.add_paragraph("Sign", style)
    document.add_picture(io.BytesIO(encoded(noise(8))))
    assert text_of(saved(document)).splitlines() == [
        "[Header] Draft",
        "## Rent",
        "Pay\tmonthly.",
        "Year | Rent | (merged)",
        "One |  | 900",
        "(as above) | a b |",
        "1. Sign",
        "2. Sign",
        "- Sign",
        "[A small picture is left out here.]",
        "[Footer] Acme Ltd",
    ]


def test_clauses_have_their_automatic_numbers():
    body = [item("a", depth) for depth in (0, 1, 1, 2, 2, 0, 1, 2)]
    labels = [line.removesuffix(" a") for line in read(*body, numbering=lists(*CLAUSES))]
    assert labels == ["7.", "  7.1", "  7.2", "    (a)", "    (b)", "8.", "  8.1", "    (a)"]


@pytest.mark.parametrize(
    ("second", "labels"),
    [
        ("", "7. 8. 9."),
        ('<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>', "7. 1. 2."),
        (f'<w:lvlOverride w:ilvl="0">{level(0, "upperRoman", "%1")}</w:lvlOverride>', "7. VIII IX"),
    ],
)
def test_a_second_list_counts_on_unless_it_restarts(second, labels):
    body = [item("a", of_list=number) for number in (1, 2, 2)]
    assert [
        line.split()[0] for line in read(*body, numbering=lists(*CLAUSES, second=second))
    ] == labels.split()


def test_numbers_that_come_from_styles():
    styles = (
        '<w:style w:styleId="H1"><w:name w:val="heading 1"/>'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
        '</w:style><w:style w:styleId="Sub"><w:basedOn w:val="H1"/></w:style>'
    )
    numbering = lists(
        level(0, "upperRoman", "Article %1", start=4),
        level(1, "decimalZero", "Section %1.%2", more='<w:pStyle w:val="Sub"/><w:isLgl/>'),
    )
    heading, clause = '<w:pStyle w:val="H1"/>', '<w:pStyle w:val="Sub"/>'
    unnumbered = heading + '<w:numPr><w:numId w:val="0"/></w:numPr>'
    body = paragraph("Rent", heading), paragraph("Due", clause), paragraph("Annex", unnumbered)
    assert read(*body, styles=styles, numbering=numbering) == [
        "# Article IV Rent",
        "  Section 4.01 Due",
        "# Annex",
    ]


def test_tracked_changes_are_read_as_accepted():
    gone = "<w:del><w:r><w:delText>900</w:delText></w:r></w:del>"
    deleted_clause = paragraph(gone, '<w:numPr><w:numId w:val="1"/></w:numPr><w:rPr><w:del/></w:rPr>')
    changed = item(f"{run('Rent is ')}{gone}<w:ins>{run('950')}</w:ins>")
    moved = paragraph(f"<w:moveFrom>{run('old')}</w:moveFrom><w:moveTo>{run('new')}</w:moveTo>")
    row = f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc>{paragraph('gone')}</w:tc></w:tr></w:tbl>"
    assert read(deleted_clause, changed, moved, row, numbering=lists(*CLAUSES)) == ["7. Rent is 950", "new"]


def control(content):
    return f'<w:sdt><w:sdtPr><w:alias w:val="x"/></w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>'


BOX = f"<w:txbxContent>{paragraph('Urgent')}</w:txbxContent>"
CELL = f"<w:tc>{paragraph('a')}</w:tc>"


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (control(paragraph(run("Name: ") + control(run("Ada")))), ["Name: Ada"]),
        (f"<w:tbl>{control(f'<w:tr>{CELL}{control(CELL)}</w:tr>')}</w:tbl>", ["a | a"]),
        (
            f"<w:tbl><w:tr>{CELL}<w:tc><w:tbl><w:tr>{CELL}{CELL}</w:tr></w:tbl></w:tc></w:tr></w:tbl>",
            ["a | a; a"],
        ),
        (
            paragraph(f"<w:hyperlink>{run('here')}</w:hyperlink><w:smartTag>{run('!')}</w:smartTag>"),
            ["here!"],
        ),
        (paragraph(f"<w:r><w:instrText>REF _x</w:instrText></w:r>{run('7.2')}"), ["7.2"]),
        (
            paragraph(
                f"<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>"
                "</mc:AlternateContent></w:r>"
            ),
            ["[Text box] Urgent"],
        ),
        (
            paragraph(run("10") + '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>'),
            ["10⁶"],
        ),
        (paragraph("<m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f>"), ["(1)/(2)"]),
        (paragraph('<w:r><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:r>'), ["☒"]),
        (paragraph('<w:r><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>'), ["☐"]),
        (
            paragraph(
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="A"/><w:listEntry w:val="B"/></w:ddList>'
            ),
            ["B"],
        ),
        ("<w:altChunk/>", ["[An embedded document is left out here.]"]),
    ],
)
def test_text_that_is_not_in_plain_runs(body, lines):
    assert read(body) == lines


def test_notes_and_comments_follow_the_text_that_refers_to_them():
    marks = '<w:r><w:footnoteReference w:id="5"/><w:endnoteReference w:id="2"/>'
    marks += '<w:commentReference w:id="0"/></w:r>'
    assert read(
        paragraph(run("Rent") + marks),
        footnotes=f'<w:footnote w:id="5">{paragraph("Before tax.")}</w:footnote>',
        endnotes=f'<w:endnote w:id="2">{paragraph("See the annex.")}</w:endnote>',
        comments=f'<w:comment w:id="0" w:author="Ada">{paragraph("Too high.")}</w:comment>',
    ) == [
        "Rent[Footnote 1][Endnote i][Comment 1]",
        "[Footnote 1] Before tax.",
        "[Endnote i] See the annex.",
        "[Comment 1] Ada: Too high.",
    ]


def test_a_chart_gives_its_words_and_numbers():
    assert read(paragraph('<c:chart r:id="chart"/>'), chart="<c:v>West</c:v><c:v>12</c:v>") == [
        "[A chart is left out here. Its words and numbers: West, 12]"
    ]


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"plain words",
        word(paragraph("a"))[:200],
        archive({"a.txt": "a"}),
        word("<w:p>"),
        word(item("a", "x"), numbering=lists()),
    ],
    ids=["empty", "text", "cut", "other archive", "bad XML", "bad number"],
)
def test_a_damaged_file_is_refused(data):
    with pytest.raises(InputError, match=r"a\.docx is damaged.*save it again"):
        text_of(data)


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
class TestArchives:
    def test_a_password(self, name):
        with pytest.raises(InputError, match=f"{name} is protected by a password"):
            take_in({name: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)})

    def test_one_that_unpacks_past_the_limit(self, name, monkeypatch):
        monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2_000_000)
        with pytest.raises(InputError, match=f"{name} unpacks to more than 2 MB"):
            require_archive(name, archive({"a": bytes(1_500_000), "b": bytes(1_500_000)}))


def test_an_archive_that_understates_its_size_is_refused():
    with zipfile.ZipFile(file := io.BytesIO(word(paragraph("a"))), "a", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("large", bytes(1_000_000))
    data = bytearray(file.getvalue())
    entry = data.rindex(b"PK\x01\x02")
    struct.pack_into("<I", data, entry + 16, zlib.crc32(bytes(10)))
    struct.pack_into("<I", data, entry + 24, 10)
    with pytest.raises(InputError, match="is damaged"):
        text_of(bytes(data))


def test_too_much_xml_is_refused(monkeypatch):
    monkeypatch.setattr(package, "MAX_XML_BYTES", 1_000_000)
    with pytest.raises(InputError, match="more than 1 MB of XML"):
        read("<w:p/>" * 200_000)


@given(st.integers(0, 1500), st.binary(max_size=8), st.integers(0, 20))
def test_any_damage_is_read_or_refused(place, junk, lost):
    data = word(item("a"), numbering=lists(*CLAUSES))
    with contextlib.suppress(InputError):
        text_of(data[:place] + junk + data[place + lost :])


@given(st.lists(st.integers(0, 1), max_size=30))
def test_every_clause_has_a_number_of_its_own(depths):
    labels = [
        line.split()[0] for line in read(*(item("a", n) for n in [0, *depths]), numbering=lists(*CLAUSES))
    ]
    numbers = [tuple(map(int, label.strip(".").split("."))) for label in labels]
    assert numbers == sorted(set(numbers))
    assert [len(number) - 1 for number in numbers] == [0, *depths]


def styled(words, properties):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def changed(data, members=(), change=lambda content: content):
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        return archive({name: change(packed.read(name)) for name in packed.namelist()} | dict(members))


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


STRIKE, HIDE = "<w:strike/>", "<w:vanish/>"
UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'


@pytest.mark.parametrize(
    ("runs", "line"),
    [
        (styled("9", STRIKE) + styled("00", "<w:dstrike/>") + run("950"), "<del>900</del>950"),
        (styled("old ", STRIKE) + styled("new", '<w:strike w:val="false"/>'), "<del>old</del> new"),
        (styled("10", STRIKE) + styled("3", STRIKE + UP), "<del>10³</del>"),
        (styled("a", f"<w:rPrChange><w:rPr>{STRIKE}</w:rPr></w:rPrChange>"), "a"),
        (run("10") + styled("-", UP) + styled("3", UP), "10⁻³"),
        (run("10") + f"<w:r><w:rPr>{UP}</w:rPr><w:noBreakHyphen/><w:t>3</w:t></w:r>", "10⁻³"),
        (run("H") + styled("2", DOWN) + run("O"), "H₂O"),
        (run("2") + styled("n+1", UP) + run(" V") + styled("max", DOWN), "2^(n+1) V_max"),
        (run("2") + styled("1.5", UP), "2^(1.5)"),
        (run("Acme") + styled("®", UP), "Acme®"),
        (run("m") + styled("2", '<w:position w:val="6"/>'), "m²"),
        (run("m") + styled("2", '<w:position w:val="3pt"/>'), "m²"),
        (styled("A whole line", '<w:position w:val="6"/>'), "A whole line"),
        (f'<w:r><w:rPr>{UP}</w:rPr><w:footnoteReference w:id="1"/></w:r>', "[Footnote 1]"),
        (run("5 ") + styled("m", SYMBOL) + run("g"), "5 µg"),
        (styled("\uf0a3 5", SYMBOL), "≤ 5"),
        (styled("m", '<w:rFonts w:cs="Symbol" w:hAnsi="Symbol"/>'), "m"),
        ('<w:r><w:sym w:font="Wingdings 2" w:char="F052"/><w:sym w:font="Symbol" w:char="6D"/></w:r>', "☑µ"),
        ('<w:r><w:sym w:font="Unheard Of" w:char="F052"/></w:r>', "\ufffd"),
        (run("a") + styled("secret", HIDE) + styled("b", "<w:webHidden/>"), "ab"),
        (run("a") + f'<w:r><w:rPr>{HIDE}</w:rPr><w:footnoteReference w:id="1"/>{BOX}</w:r>', "a"),
    ],
)
def test_formatting_that_changes_the_meaning(runs, line):
    assert read(paragraph(runs)) == [line]


@pytest.mark.parametrize(
    ("setting", "shown"), [(STRIKE, "<del>m</del>"), (HIDE, ""), (SYMBOL, "µ"), (UP, "^m")]
)
def test_formatting_that_comes_from_styles(setting, shown):
    styles = (
        f'<w:style w:styleId="Base"><w:rPr>{setting}</w:rPr></w:style>'
        '<w:style w:styleId="Own"><w:basedOn w:val="Base"/></w:style>'
    )
    by_run, by_paragraph = (
        paragraph(styled("m", '<w:rStyle w:val="Own"/>')),
        paragraph("m", '<w:pStyle w:val="Own"/>'),
    )
    assert read(by_run, by_paragraph, styles=styles) == [shown] * 2 * bool(shown)


def test_a_run_or_its_style_undoes_what_the_paragraphs_style_sets():
    styles = f'<w:style w:styleId="Gone"><w:rPr>{STRIKE}</w:rPr></w:style>'
    runs = run("a") + styled("b", '<w:strike w:val="0"/>') + styled("c", '<w:rStyle w:val="Gone"/>')
    assert read(paragraph(runs, '<w:pStyle w:val="Gone"/>'), styles=styles) == ["<del>a</del>bc"]


def test_a_hidden_clause_leaves_no_number_behind():
    hidden = paragraph(
        styled("secret", HIDE), f'<w:numPr><w:numId w:val="1"/></w:numPr><w:rPr>{HIDE}</w:rPr>'
    )
    assert read(item("a"), hidden, numbering=lists(*CLAUSES)) == ["7. a"]


@pytest.mark.parametrize(("code", "label"), [("\uf0fe", "☑"), ("\uf0a8", "☐"), ("\uf0a7", "-")])
def test_a_bullet_that_is_a_box_is_kept(code, label):
    numbering = lists(level(0, "bullet", code, more='<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>'))
    assert read(item("Insured"), numbering=numbering) == [f"{label} Insured"]


def field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    halves = "".join(
        f"<w:r><w:instrText>{half}</w:instrText></w:r>" for half in (instruction[:6], instruction[6:])
    )
    return begin + halves + separate + result + end


@pytest.mark.parametrize(
    ("runs", "line"),
    [
        (
            field(' HYPERLINK "https://a.example/x" ', run("pay") + run(" here")),
            "pay here <https://a.example/x>.",
        ),
        (field(r'HYPERLINK \o "tip" \n https://a.example \l "top"', run("a")), "a <https://a.example#top>."),
        (
            field('HYPERLINK "https://a.example"', field("PAGE", run("3")) + run("a")),
            "3a <https://a.example>.",
        ),
        (field(r'HYPERLINK \l "_Toc1" \h', run("Rent")), "Rent."),
        (field('HYPERLINK "mailto:ada@a.example"', run("ada@a.example")), "ada@a.example."),
        (field('HYPERLINK "https://a.example"', styled("a", HIDE)), "."),
        (field('HYPERLINK "https://a.example"', styled("a", STRIKE)), "<del>a <https://a.example></del>."),
        (
            f"<w:fldSimple w:instr='HYPERLINK \"https://a.example\"'>{run('a')}</w:fldSimple>",
            "a <https://a.example>.",
        ),
    ],
)
def test_a_field_gives_its_links_address(runs, line):
    assert read(paragraph(runs + run("."))) == [line]


def test_each_part_has_its_own_links():
    document = docx.Document()
    for where, page in ((document, "pay"), (document.sections[0].footer, "terms")):
        line = where.add_paragraph()
        link = line.part.relate_to(f"https://a.example/{page}", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        line._p.append(
            parse_xml(f'<w:hyperlink {nsdecls("w", "r")} r:id="{link}">{run("here")}</w:hyperlink>')
        )
    assert text_of(saved(document)) == "here <https://a.example/pay>\n[Footer] here <https://a.example/terms>"


def test_a_strict_file_reads_as_the_usual_kind():
    def strict(xml):
        usual = rb"http://schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006/"
        return re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", xml)

    data = word(
        item("See http://purl.oclc.org/ooxml/a/b"), numbering=lists(*CLAUSES), header=paragraph("Draft")
    )
    assert text_of(changed(data, change=strict)) == "[Header] Draft\n7. See http://purl.oclc.org/ooxml/a/b"


@pytest.mark.parametrize(
    ("kind", "content", "text"),
    [
        ("text/html", "<p>Pump: 480 €</p><script>x</script>".encode(), "Pump: 480 €"),
        ("text/plain", b"Pump\0 [Picture 1]", "Pump [Picture 1]"),
        (
            "message/rfc822",
            b"Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>480 =E2=82=AC</p>",
            "480 €",
        ),
        ("text/html", b"\xff\xfe<\0", "[An embedded document is left out here.]"),
        ("application/rtf", b"{\\rtf1 a}", "[An embedded document is left out here.]"),
    ],
)
def test_an_embedded_document(kind, content, text):
    assert text_of(with_embedded(kind, content)) == text


def with_embedded(kind, content, times=1):
    data = word('<w:altChunk r:id="chunk"/>' * times, chunk="")
    usual = b"application/vnd.openxmlformats-officedocument.wordprocessingml.chunk+xml"
    return changed(data, {"word/chunk.xml": content}, lambda xml: xml.replace(usual, kind.encode()))


def test_a_part_counts_each_time_that_it_is_used(monkeypatch):
    monkeypatch.setattr(package, "MAX_XML_BYTES", 1_000_000)
    with pytest.raises(InputError, match="more than 1 MB of XML"):
        text_of(with_embedded("text/plain", b"a" * 100_000, times=11))


def illustrated(*images, inches=3):
    document = docx.Document()
    for image in images:
        document.add_paragraph("See:")
        document.add_picture(io.BytesIO(encoded(image)), Inches(inches))
    return document


def test_pictures_go_once_each_from_where_they_stand():
    document = illustrated(noise(40), noise(50), noise(40))
    document.sections[0].header.paragraphs[0].add_run().add_picture(io.BytesIO(encoded(noise(60))), Inches(2))
    file = take_in({"a.docx": saved(document)})["a.docx"]
    assert file["text"].splitlines() == [
        "[Header] [A small picture is left out here.]",
        *("See:", "[Picture 1]", "See:", "[Picture 2]", "See:", "[Picture 1]"),
    ]
    assert {place: decoded(url).width for place, url in file["pictures"].items()} == {
        "picture 1": 40,
        "picture 2": 50,
    }
    assert file["anchors"] == {f"picture {n}": file["text"].index(f"[Picture {n}]") for n in (1, 2)}


def test_an_icon_is_not_sent():
    assert read_word("a.docx", saved(illustrated(noise(300), inches=0.3))) == {
        "kind": "text",
        "text": "See:\n[A small picture is left out here.]",
    }


@pytest.mark.parametrize(
    "content",
    [b"\x01\0\0\0" + bytes(36) + b" EMF" + bytes(60), encoded(noise(40))[:200], None],
    ids=["EMF", "cut", "missing"],
)
def test_a_picture_that_cannot_be_shown_leaves_the_file_readable(content):
    data = saved(illustrated(noise(40)))
    if content is None:
        data = changed(data, change=lambda xml: xml.replace(b"media/image1.png", b"NULL"))
    else:
        data = changed(data, {"word/media/image1.png": content})
    assert text_of(data) == "See:\n[A picture that can't be shown is left out here.]"


def test_pictures_past_the_limit_are_left_out(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PICTURES", 1)
    file = read_word("a.docx", saved(illustrated(noise(40), noise(50), noise(40))))
    assert list(file["pictures"]) == ["picture 1"]
    assert file["text"].splitlines()[3::2] == [
        "[A picture is left out here, as the file has too many.]",
        "[Picture 1]",
    ]


@pytest.mark.parametrize(
    ("style", "mark"),
    [("width:2in;height:90.5pt", "[Picture 1]"), ("width:12pt;height:.2in", "[A small picture")],
)
def test_a_picture_in_an_older_drawing(style, mark):
    document = docx.Document()
    image, _ = document.part.get_or_add_image(io.BytesIO(encoded(noise(40), "BMP")))
    document.add_paragraph().add_run()._r.append(
        parse_xml(
            f'<w:pict {nsdecls("w", "r")} xmlns:v="urn:schemas-microsoft-com:vml">'
            f'<v:shape style="{style}"><v:imagedata r:id="{image}"/></v:shape></w:pict>'
        )
    )
    assert text_of(saved(document)).startswith(mark)


@given(st.lists(st.tuples(st.text("ab ", max_size=3), st.booleans(), st.booleans()), max_size=8))
def test_only_words_that_are_neither_struck_nor_hidden_are_live(runs):
    text = text_of(
        word(paragraph("".join(styled(words, STRIKE * out + HIDE * hid) for words, out, hid in runs)))
    )
    live = "".join(words for words, out, hid in runs if not (out or hid))
    assert "".join(without_struck(text).split()) == live.replace(" ", "")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("made/strike", "The rent is EUR <del>900</del>950 a month.\n<del>The tenant may keep a dog.</del>"),
        ("made/symbols", "Insured: ☐ Yes ☑ No\nPaid: ☑ Yes ☐ No\nDose ≤ 5 µg\nTyped in Symbol: 5 µg"),
        ("made/superscript", "The limit is 10⁶ cells in H₂O."),
        ("made/link", "Pay through our portal <https://pay.example.org/inv/17>"),
        ("made/altchunk_only", "The pump was replaced for 480 euros."),
        ("public/Strict", "Some text"),
    ],
)
def test_the_samples(shared_data, name, text):
    assert text_of((shared_data / "files" / f"{name}.docx").read_bytes()) == text
