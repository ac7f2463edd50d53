"""PDFs and Word files that tests write for themselves."""

import io
import random
import zipfile
import zlib

WORDS = "the tenant shall keep all rooms in good repair and pay any rent when it falls due under this lease"
SCAN = "q 612 0 0 792 0 0 cm /Scan Do Q\n"
"""A picture that fills the page."""


def text(x, y, words, size=10, font="Latin"):
    """Draws a line. `Hebrew` has its alphabet at a to z and {, and `Unmapped` names no letters.

    `SymbolMT` and `OpenSymbol` name their signs as letters, and `Wingdings` and `Icons` by private codes.
    """
    if font == "Unmapped":
        return f"BT /{font} {size} Tf {x} {y} Td <{''.join(f'{ord(c) - 29:04x}' for c in words)}> Tj ET\n"
    return f"BT /{font} {size} Tf {x} {y} Td <{words.encode('cp1252').hex()}> Tj ET\n"


def lines(x, y, texts, **options):
    return "".join(text(x, y - 12 * n, line, **options) for n, line in enumerate(texts))


def cells(rows, lefts=(72, 200, 300, 400, 500), y=700):
    """The drawing of each cell, by row."""
    return [
        [text(left, y - 14 * n, cell) if cell else "" for left, cell in zip(lefts, row, strict=False)]
        for n, row in enumerate(rows)
    ]


def picture(x, y, width, height):
    return f"q {width} 0 0 {height} {x} {y} cm /Scan Do Q\n"


def invoice(items=12):
    """A page with a logo, two blocks side by side, rules and shaded rows."""
    head = picture(72, 730, 110, 40) + text(440, 745, "INVOICE", size=20)
    head += lines(72, 705, ["Acme Ltd", "1 High Street", "Leeds", "LS1 4AB"])
    facts = [["Invoice no.", "40017"], ["Date", "7 May 2026"], ["Due", "6 June 2026"]]
    head += "".join(map("".join, zip(*cells(facts, lefts=(380, 470), y=710), strict=True)))
    rows = [[name, str(n + 1), "25.00", f"{25 * (n + 1)}.00"] for n, name in enumerate(prose(items, 4))]
    rows = [
        ["Item", "Quantity", "Price", "Amount"],
        *rows,
        ["", "", "Total", f"{25 * sum(range(items + 1))}.00"],
    ]
    shading = "".join(f"q 0.9 g 68 {596 - 14 * n} 480 14 re f Q\n" for n in range(0, items + 1, 2))
    rules = "".join(f"68 {596 - 14 * n} m 548 {596 - 14 * n} l S\n" for n in range(items + 1))
    table = "".join(map("".join, cells(rows, lefts=(72, 300, 400, 480), y=600)))
    return head + shading + rules + table + lines(72, 120, prose(4, 18))


def prose(count, words=16, seed=0):
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS.split(), k=words)) for _ in range(count)]


def pdf(*pages, annotations=(), page_entries="", form_entries="", white_scan=False):
    """A page is its drawing. The annotations, with the fields among them, go on the last page."""
    objects = [b"", b""]

    def add(content):
        objects.append(content if isinstance(content, bytes) else content.encode("latin-1"))
        return f"{len(objects)} 0 R"

    def stream(data, entries=""):
        data = zlib.compress(data)
        return add(
            f"<<{entries}/Filter/FlateDecode/Length {len(data)}>>stream\n".encode() + data + b"\nendstream"
        )

    pixels = b"\xff" * 64 if white_scan else random.Random(0).randbytes(64)
    scan = stream(pixels, "/Subtype/Image/Width 8/Height 8/ColorSpace/DeviceGray/BitsPerComponent 8")
    hebrew = stream(b"begincmap 1 beginbfrange <61> <7b> <05d0> endbfrange endcmap")
    latin = "/Type/Font/Subtype/Type1/BaseFont/Helvetica"
    typed = stream(b"begincmap 1 beginbfrange <20> <ff> <0020> endbfrange endcmap")
    private = stream(b"begincmap 1 beginbfrange <20> <ff> <f020> endbfrange endcmap")
    widths = f"/FirstChar 32/LastChar 255/Widths[{'600 ' * 224}]"
    symbols = "".join(
        f"/{name}<</Type/Font/Subtype/TrueType/BaseFont/ABCDEF+{name}{widths}/ToUnicode {codes}>>"
        for name, codes in {
            "SymbolMT": typed,
            "OpenSymbol": typed,
            "Wingdings": private,
            "Icons": private,
        }.items()
    )
    capitals = stream(b"begincmap 1 beginbfrange <0024> <003d> <0041> endbfrange endcmap")
    cross = stream(b"0 0 m 9 9 l 0 9 m 9 0 l S", "/Subtype/Form/BBox[0 0 9 9]")
    dash = stream(b"0 0 m 11 0 l S", "/Subtype/Form/BBox[0 -1 11 1]")
    resources = add(
        f"<</XObject<</Scan {scan}/Cross {cross}/Dash {dash}>>/Font<<{symbols}"
        f"/Vertical<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/Identity-V/ToUnicode {capitals}"
        "/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/X/CIDToGIDMap/Identity>>]>>"
        "/Symbol<</Type/Font/Subtype/Type1/BaseFont/Symbol>>"
        f"/Latin {add(f'<<{latin}/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi/fl]>>>>')}"
        f"/Hebrew {add(f'<<{latin}/Encoding/WinAnsiEncoding/ToUnicode {hebrew}>>')}"
        "/Unmapped<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType2/BaseFont/X/DW 500/CIDToGIDMap/Identity>>]>>>>>>"
    )
    added = [
        add(f"<</Type/Annot/Rect[300 {300 - 30 * n} 400 {320 - 30 * n}]{entries}>>")
        for n, entries in enumerate(annotations)
    ]
    kids = [
        add(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources {resources}{page_entries}"
            f"/Contents {stream(page.encode())}/Annots[{' '.join(added) if n == len(pages) else ''}]>>"
        )
        for n, page in enumerate(pages, 1)
    ]
    fields = " ".join(name for name, entries in zip(added, annotations, strict=True) if "/FT" in entries)
    form = f"/AcroForm<</Fields[{fields}]{form_entries}>>" if fields or form_entries else ""
    needs_rendering = "/NeedsRendering true" if "/XFA" in form and not fields else ""
    objects[0] = f"<</Type/Catalog/Pages 2 0 R{form}{needs_rendering}>>".encode()
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>".encode()

    file = io.BytesIO()
    file.write(b"%PDF-1.7\n")
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{file.tell():010} 00000 n \n"
        file.write(b"%d 0 obj\n%s\nendobj\n" % (number, content))
    file.write(
        f"{table}trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{file.tell()}\n%%EOF".encode()
    )
    return file.getvalue()


_OFFICE = "http://schemas.openxmlformats.org"
_NAMESPACES = " ".join(
    f'xmlns:{prefix}="{_OFFICE}/{path}"'
    for prefix, path in {
        "w": "wordprocessingml/2006/main",
        "r": "officeDocument/2006/relationships",
        "m": "officeDocument/2006/math",
        "mc": "markup-compatibility/2006",
        "pic": "drawingml/2006/picture",
        "c": "drawingml/2006/chart",
    }.items()
)


def run(words):
    return f'<w:r><w:t xml:space="preserve">{words}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def item(words, level=0, of_list=1):
    return paragraph(words, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{of_list}"/></w:numPr>')


def word(body, **parts):
    """`parts` holds the XML inside `styles`, `numbering`, `header`, `footnotes` and so on."""
    parts = {"document": f"<w:body>{body}</w:body>", **parts}
    types = {name: f"wordprocessingml.{name}" for name in parts}
    types |= {"document": "wordprocessingml.document.main", "chart": "drawingml.chart"}
    roots = {name: name for name in parts} | {"header": "hdr", "footer": "ftr"}

    def links(targets):
        each = "".join(
            f'<Relationship Id="{kind}" Type="{_OFFICE}/officeDocument/2006/relationships/{kind}" '
            f'Target="/word/{name}.xml"/>'
            for kind, name in targets.items()
        )
        return f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{each}</Relationships>'

    overrides = "".join(
        f'<Override PartName="/word/{name}.xml" '
        f'ContentType="application/vnd.openxmlformats-officedocument.{types[name]}+xml"/>'
        for name in parts
    )
    return archive(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types">{overrides}</Types>',
            "_rels/.rels": links({"officeDocument": "document"}),
            "word/_rels/document.xml.rels": links({name: name for name in parts if name != "document"}),
            **{
                f"word/{name}.xml": f"<w:{roots[name]} {_NAMESPACES}>{xml}</w:{roots[name]}>"
                for name, xml in parts.items()
            },
        }
    )


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return file.getvalue()


def fill_with_merged_cells(table):
    """A table of three by three, in a Word file or on a slide."""
    for place, words in {
        (0, 0): "Year",
        (0, 1): "Rent",
        (1, 0): "One",
        (1, 2): "900",
        (2, 1): "a\nb",
    }.items():
        table.cell(*place).text = words
    table.cell(0, 1).merge(table.cell(0, 2))
    table.cell(1, 0).merge(table.cell(2, 0))
