import contextlib
import io
import struct
import zipfile
import zlib

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.documents import limits
from ripieno.documents.files import take_in
from ripieno.documents.word import reader
from ripieno.state.errors import InputError
from support.documents import archive, item, paragraph, run, word
from support.pictures import encoded, noise


def text_of(data):
    return take_in({"a.docx": data})["a.docx"]["text"]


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
    table = document.add_table(3, 3)
    for (row, column), words in {
        (0, 0): "Year",
        (0, 1): "Rent",
        (1, 0): "One",
        (1, 2): "900",
        (2, 1): "a\nb",
    }.items():
        table.cell(row, column).text = words
    table.cell(0, 1).merge(table.cell(0, 2))
    table.cell(1, 0).merge(table.cell(2, 0))
    for style in ("List Number", "List Number", "List Bullet"):
        document.add_paragraph("Sign", style)
    document.add_picture(io.BytesIO(encoded(noise(8))))
    document.save(saved := io.BytesIO())
    assert text_of(saved.getvalue()).splitlines() == [
        "[Header] Draft",
        "## Rent",
        "Pay\tmonthly.",
        "Year | Rent | (merged)",
        "One |  | 900",
        "(as above) | a b |",
        "1. Sign",
        "2. Sign",
        "- Sign",
        "[A picture is left out here.]",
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
            ["", "[Text box] Urgent"],
        ),
        (
            paragraph(run("10") + '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>'),
            ["10^6"],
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
            take_in({name: archive({"a": bytes(1_500_000), "b": bytes(1_500_000)})})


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
    monkeypatch.setattr(reader, "MAX_XML_BYTES", 1_000_000)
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
