"""Templates, and the headers that their names find."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from ripieno.runs.tables.source import RowSource, TableOptions
from ripieno.runs.tables.template import Template
from ripieno.state.errors import InputError


def questions(path, template=None, **options):
    source = RowSource(Path(path), TableOptions(template, **options))
    return [source.question(record).text for record in source.records()]


def save(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save("in.xlsx")


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("{a} and { b c }{a}", "<a> and <b c><a>"),
        ('{"id": {a}, "in": {"x": {"y": 1}}}', '{"id": <a>, "in": {"x": {"y": 1}}}'),
        ("{ \"a\": 1 } {'a': 1} {} { } {\n a\n}", "{ \"a\": 1 } {'a': 1} {} { } {\n a\n}"),
        ("\\boxed{{x}} } {", "\\boxed{x} } {"),
        ("{a.__class__} {a[0]} {a!r:>9} {0}", "<a.__class__> <a[0]> <a!r:>9> <0>"),
    ],
)
def test_only_a_name_in_single_braces_is_filled(text, filled):
    assert Template(text).fill(lambda name: f"<{name}>") == filled


names = st.text("ab .[]:!é\\", min_size=1).map(str.strip).filter(bool)
pieces = st.one_of(
    st.text("ab \n\"'\\").map(lambda text: (text, text, None)),
    st.sampled_from(['{"k": {"j": 1}}', "{}"]).map(lambda text: (text, text, None)),
    names.map(lambda name: ("{{" + name + "}}", "{" + name + "}", None)),
    names.map(lambda name: ("{" + name + "}", None, name)),
)


@given(st.lists(pieces), st.text("{}ab\\1"))
def test_a_template_is_its_pieces_and_a_cell_is_never_read_again(pieces, cell):
    template = Template("".join(written for written, _, _ in pieces))
    assert template.names == list(dict.fromkeys(name for _, _, name in pieces if name))
    expected = "".join(name + cell if name else text for _, text, name in pieces)
    assert template.fill(lambda name: name + cell) == expected


@given(st.text('{}a "\n'))
def test_any_text_is_a_template_and_only_braces_and_spaces_are_lost(text):
    filled = Template(text).fill(str)
    assert [letter for letter in filled if letter not in "{} "] == [one for one in text if one not in "{} "]


@pytest.mark.parametrize(
    "content",
    [
        'id,Review Text\n1,"Good, {id}"\n2,review text\n',
        "Reviews, spring\n\nquestion;REVIEW  TEXT\n1;Good, {id}\n2;review text\n",
        'Review text\nid,review text\n1,"Good, {id}"\n2,review text\n',
        'Review text,,\n,,\nid,"review\ntext",\n1,"Good, {id}",\n2,review text,\n',
        ',review text\n0,"Good, {id}"\n1,review text\n',
        "Review Text\nGood, {id}\nreview text\n",
        '{"review text": "Good, {id}"}\n{"Review Text": "review text"}\n',
    ],
)
def test_the_header_is_found_by_the_templates_names(content):
    Path("in.csv").write_text(content)
    assert questions("in.csv", "Rate: {review text}") == ["Rate: Good, {id}", "Rate: review text"]


@pytest.mark.parametrize(
    ("content", "template", "message"),
    [
        ("Title\nid,text\n1,a\n2,b\n", "{txet}", "named txet. It has 'id', 'text'. Correct --template"),
        ("Title\nid,text\n1,a\n", "{text} \\boxed{x}", r"named x\..* write \{\{x\}\}"),
        ("text\na, b\nc, d\n", "{txet}", "It has 'text'"),
        ('{"text": "a"}', "{text.upper}", "named text.upper"),
        ("id,text\n1,a\n", "Rate {{text}}", "names no column"),
        ("id,text\n1,a\n", " ", "is empty"),
        ("id,text\n1,a\n", None, "Or give the question with --template"),
        ("text,Text\n1,a\n", "{text}", "more than one column"),
        ("Sort by,text\nkind,text,label\nx,a,b\n", "{text}", "line 1 or line 2"),
    ],
)
def test_a_template_that_does_not_fit_is_refused(content, template, message):
    Path("in.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        questions("in.csv", template)


def test_a_workbooks_only_visible_sheet_is_read_under_its_title():
    rows = [["Orders of May"], [], ["Item", "Count", None], ["bolt", 3.0], [], ["nut", 0.1 + 0.2]]
    save(Empty=[], Hidden=[["question"], ["Why?"]], Orders=rows)
    assert questions("in.xlsx", "{count} of {item}") == ["3 of bolt", "0.3 of nut"]
    assert questions("in.xlsx", sheet="hidden") == ["Why?"]


def test_a_sheet_is_chosen_by_name():
    save(May=[["question"], ["a"]], June=[["question"], ["b"]])
    assert questions("in.xlsx", sheet="June") == ["b"]
    for sheet in (None, "July"):
        with pytest.raises(InputError, match="Choose one with --sheet: 'May', 'June'"):
            questions("in.xlsx", sheet=sheet)


def test_a_formula_with_no_value_is_never_asked():
    save(Sheet=[["id", "question"], [1, "=A2"]])
    with pytest.raises(InputError, match="formula in 'question' has no value"):
        questions("in.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.xlsx", b"question\nWhy?\n", "damaged"),
        ("in.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "password"),
        ("in.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "damaged"),
    ],
)
def test_an_unreadable_workbook_is_refused(name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        questions(name)


@pytest.mark.parametrize("name", ["in.xlsx", "in.csv"])
def test_the_header_row_settles_a_doubt(name):
    rows = [[], ["Prompt", "v2"], ["nr", "question"], [1, "Why?"]]
    save(Sheet=rows)
    Path("in.csv").write_text("".join(";".join(map(str, row)) + "\n" for row in rows))
    with pytest.raises(InputError, match=r"could be \w+ 2 or \w+ 3\. Say which with --header-row"):
        questions(name)
    assert (questions(name, header_row=3), questions(name, header_row=2)) == (["Why?"], ["nr", "1"])
    for row in (1, 9):
        with pytest.raises(InputError, match=f"nothing in row {row}"):
            questions(name, header_row=row)


def test_a_header_far_down_can_be_given_and_json_lines_have_none():
    Path("in.csv").write_text("A title\n" * 500 + "question\nWhy?\n")
    assert questions("in.csv", header_row=501) == ["Why?"]
    Path("in.jsonl").write_text('{"question": "Why?"}')
    with pytest.raises(InputError, match="Leave out --header-row"):
        questions("in.jsonl", header_row=1)


@pytest.mark.parametrize("name", ["in.xlsx", "in.csv"])
def test_the_last_question_after_an_empty_row_is_a_question_and_each_guess_is_told(name):
    last = "Source: who first wrote down the rule of three and in which century?"
    rows = [["Quiz"], ["question", "topic"], ["Why?", "a"], ["How?", "b"], [], [last]]
    save(Sheet=rows)
    Path("in.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    assert questions(name) == ["Why?", "How?", last]
    titles, notes = RowSource(Path(name), TableOptions()).remarks
    assert " 2, under 1 " in titles and "'Quiz'" in titles and " 6 'Source: who" in notes


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_a_question_has_the_cells_as_they_are_shown(suffix):
    path = Path(__file__).parents[1] / f"documents/workbooks/looks.{suffix}"
    assert questions(path, "{item} {price} {postcode} {rent}")[:3] == [
        "Desk $1,200.00 02134 <del>900</del>950",
        "Chair £1,100.46 02134 <del>30</del>",
        "Lamp <https://shop.invalid/lamp> ¥150,000 02134 #DIV/0!",
    ]
    assert "read like the rest: 1 row and 1 column" in RowSource(path, TableOptions("{item}")).remarks[-1]


def test_a_note_under_a_column_with_no_name_has_nothing_to_ask():
    save(Sheet=[[None, "question"], [0, "Why?"], [], ["Checked by Ann"]])
    source = RowSource(Path("in.xlsx"), TableOptions())
    assert [source.is_blank(record) for record in source.records()] == [False, True]
