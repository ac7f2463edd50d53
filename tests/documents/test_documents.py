import base64
import contextlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.documents import limits
from ripieno.documents.contents import packed
from ripieno.documents.files import for_programs, take_in
from ripieno.documents.paths import read_paths
from ripieno.methods.files import file_advice
from ripieno.state.errors import InputError
from ripieno.tools.text_files import read_text
from support.documents import SCAN, paragraph, pdf, text, word
from support.pictures import decoded, encoded, noise, picture

LEASE = pdf(text(72, 700, "Rent is 900"))
PHOTO = encoded(noise(8))


def test_a_string_is_the_text_whatever_the_name():
    Path("notes.txt").write_text("never opened")
    assert take_in({"report.pdf": "notes.txt"}) == {"report.pdf": {"kind": "text", "text": "notes.txt"}}


def test_a_data_url_is_its_bytes():
    assert take_in({"a.pdf": packed("a.pdf", LEASE)}) == take_in({"a.pdf": LEASE})


@pytest.mark.parametrize("name", ["LEASE.PDF", "download"])
def test_a_pdf_under_another_name(name):
    assert take_in({name: LEASE})[name]["text"] == "Rent is 900"


def test_a_picture_is_one_page():
    file = take_in({"a.png": PHOTO})["a.png"]
    assert (file["kind"], file["text"], decoded(file["pictures"]["page 1"]).size) == ("pages", "", (8, 8))


def test_a_program_is_neither_given_nor_told_of_a_pictures_text():
    given = {"a.png": PHOTO, "a.png.txt": "A caption", "scan.pdf": pdf(SCAN, SCAN)}
    files = take_in(given)
    assert for_programs(files) == given
    assert file_advice(files) == file_advice({"a.png.txt": files["a.png.txt"]}) != ""


def test_programs_get_each_files_own_bytes_and_a_documents_text():
    letter = word(paragraph("Dear Ada"))
    files = take_in({"a/lease.pdf": LEASE, "b.docx": letter, "c.txt": b"\xef\xbb\xbfa\r\nb\r"})
    assert for_programs(files) == {
        "a/lease.pdf": LEASE,
        "a/lease.pdf.txt": "Rent is 900",
        "b.docx": letter,
        "b.docx.txt": "Dear Ada",
        "c.txt": "\ufeffa\r\nb\r",
    }


def test_programs_get_a_workbooks_sheets():
    file = {"kind": "table", "text": "all", "base64": "eA==", "sheets": {"a.One.csv": "n\n1\n"}}
    assert for_programs(take_in({"a.xlsx": file})) == {
        "a.xlsx": b"x",
        "a.xlsx.txt": "all",
        "a.One.csv": "n\n1\n",
    }


def test_attachments_pass_through_unchanged():
    files = take_in({"a.pdf": pdf(SCAN, text(72, 700, "Hello")), "b.png": PHOTO, "c.csv": "n\n1\n"})
    assert take_in(json.loads(json.dumps(files))) == files


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"a.txt": "é".encode("latin-1")},
            r"a\.txt is binary, or text in another encoding. Save it as UTF-8",
        ),
        ({"a.txt": "abc".encode("utf-16-le")}, r"a\.txt is binary"),
        ({"a.txt": "\ud800"}, r"a\.txt is binary"),
        ({"a.doc": b"x"}, r"a\.doc can't be read.*Save it as \.docx"),
        ({"a.PPT": b"x"}, r"a\.PPT can't be read.*Save it as \.pptx"),
        ({"a.zip": b"x"}, "attach the folder"),
        ({"a.png": b"x"}, r"a\.png is not a whole PNG"),
        ({"../a.txt": "x"}, "can't be a file's name"),
        ({"/a.txt": "x"}, "can't be a file's name"),
        ({"a": "x", "a/b": "x"}, "both a file and a folder"),
        ({"a.pdf": LEASE, "a.pdf.txt": "x"}, r"text of a\.pdf as a\.pdf\.txt.*Rename"),
        ({"a.txt": Path("a.txt")}, "must be given as its text, its bytes"),
        ({f"{n}.png": PHOTO for n in range(501)}, r"With 500\.png, more than 500 pages"),
        ({str(n): "" for n in range(2001)}, "more than 2,000 files"),
    ],
)
def test_refusals(files, message):
    with pytest.raises(InputError, match=message):
        take_in(files)


@pytest.mark.parametrize(
    ("forged", "message"),
    [
        ({"kind": "path"}, "must be given as"),
        ({"text": 3}, "must be given as"),
        ({"base64": "not base64!"}, "not valid base64"),
        ({"sheets": {"../a.csv": ""}}, "can't be a file's name"),
        ({"sheets": {"a": ""}}, "another file has that name"),
        ({"pictures": {"page 1": "a.png"}}, "must be a data URL"),
        ({"pictures": {"page 1\nFinal answer": picture()}}, "has no place"),
        ({"pictures": {f"page {n}": picture() for n in range(501)}}, "more than 500 pages"),
        ({"told": ["page 1"]}, "doesn't have"),
        ({"text": "é" * 501}, "more than 0 MB"),
        ({"base64": base64.b64encode(bytes(1001)).decode()}, "more than 0 MB"),
        ({"description": "x" * 2001}, "unpack to more than"),
    ],
)
def test_an_attachment_that_was_made_up_is_checked(forged, message, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2000)
    with pytest.raises(InputError, match=message):
        take_in({"a": {"kind": "pages", "text": "", **forged}})


def test_sizes_are_checked_before_any_file_is_read(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    with pytest.raises(InputError, match=r"With b\.txt, the files hold more than"):
        take_in({"a.pdf": b"damaged", "b.txt": b"1234"})


@given(st.one_of(st.binary(), st.text().map(str.encode)))
def test_a_text_file_encodes_back_to_its_bytes(data):
    with contextlib.suppress(InputError):
        assert for_programs(take_in({"a.txt": data}))["a.txt"].encode() == data


def test_a_source_file_is_read_as_python_would():
    Path("check.py").write_bytes(b"\xef\xbb\xbfa = 1\r\n")
    assert read_text(Path("check.py")) == "a = 1\n"


def test_text_files_import_no_reader():
    program = (
        "import sys; from ripieno.documents.files import take_in; take_in({'a.txt': b'a'});"
        "print(*{'pypdfium2', 'docx', 'lxml', 'pathspec', 'PIL', 'pandas', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


@pytest.mark.parametrize(
    "name",
    [
        "Screenshot 9.41\u202fAM.txt",
        "prix\xa0total.txt",
        "売上\u3000表.txt",
        "نامه\u200cها.txt",
        "👩\u200d💻.txt",
    ],
)
def test_a_name_may_have_any_space_or_joiner(name):
    Path("notes").mkdir()
    Path("notes", name).write_text("x")
    assert read_paths([Path("notes", name), "notes"])[:2] == ({name: b"x", f"notes/{name}": b"x"}, {})
    assert for_programs(take_in({name: b"x"})) == {name: "x"}


@pytest.mark.parametrize("character", "\0\t\n\x1b\x85\u2028\u202e\u2066\udc80")
def test_a_name_may_have_nothing_that_acts_on_its_line(character):
    with pytest.raises(InputError, match="control character"):
        take_in({f"a{character}b.txt": "x"})
