import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.runs.tables import formats, headers
from ripieno.runs.tables.formats import read_table
from ripieno.state.errors import InputError

CLEAN = [("Is 1,000 > 2?", "yes"), ("Né où; quand?", "4")]


def table_of(folder, content, name="questions.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path)


def pairs(table):
    question, answer = table.column("question"), table.column("answer")
    return [(row.cells[question], row.cells[answer]) for row in table.rows()]


@pytest.mark.parametrize(
    "content",
    [
        'question,answer\n"Is 1,000 > 2?",yes\nNé où; quand?,4',
        '\ufeffquestion,answer\r\n"Is 1,000 > 2?",yes\r\nNé où; quand?,4\r\n',
        'question,answer\r"Is 1,000 > 2?",yes\rNé où; quand?,4\r',
        'Question;ANSWER\nIs 1,000 > 2?;yes\n"Né où; quand?";4\n',
        'sep=;\nquestion;answer\nIs 1,000 > 2?;yes\n"Né où; quand?";4\n',
        "question\tanswer\nIs 1,000 > 2?\tyes\nNé où; quand?\t4\n",
        "question|answer\nIs 1,000 > 2?|yes\nNé où; quand?|4\n",
        'answer, "question"\nyes, "Is 1,000 > 2?"\n4, Né où; quand?\n',
        'My "quiz, spring\n,,\n\n,question,answer,\n,"Is 1,000 > 2?",yes,\n,,,\n\n,Né où; quand?,4\n',
        'question,answer\n"Is 1,000 > 2?",yes\nquestion,answer\nNé où; quand?,4\n',
        '\ufeff\r\n{"Question": "Is 1,000 > 2?", "answer": "yes"}\r\n \r\n'
        '{"answer": "4", "Question": "Né où; quand?"}',
    ],
)
def test_every_way_of_saving_gives_the_clean_rows(tmp_path, content):
    table = table_of(tmp_path, content)
    assert pairs(table) == CLEAN
    assert len(table.columns) == 2


def test_commas_in_a_single_column_are_text(tmp_path):
    table = table_of(tmp_path, 'Question\nSort b, a; c\n"One, ""two""\nthree"\nThe input, please\n')
    assert [(row.line, row.cells["Question"]) for row in table.rows()] == [
        (2, "Sort b, a; c"),
        (3, 'One, "two"\nthree'),
        (5, "The input, please"),
    ]


def test_unnamed_and_repeated_columns_keep_their_cells(tmp_path):
    [row] = table_of(tmp_path, ",question,note,note\n0,Why?,a,b\n").rows()
    assert row.cells == {"column 1": "0", "question": "Why?", "note": "a", "note (2)": "b"}


def test_json_lines_have_the_columns_of_every_row(tmp_path):
    table = table_of(tmp_path, '{"question": "a\u2028b"}\n{"question": "c", "tags": [1]}\n', "q.jsonl")
    assert table.columns == ["question", "tags"]
    assert [row.cells for row in table.rows()] == [{"question": "a\u2028b"}, {"question": "c", "tags": [1]}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("text,label\na,b\n", "needs a column named question. It has 'text', 'label'"),
        ("question,Question\na,b\n", "more than one column"),
        ("question,question\na,b\n", "more than one column"),
        ("question,answer\na,1\nb, c,2\n", "line 3: 3 cells under a header of 2"),
        ('question,answer\na,1\n"b,2\nc,3\n', "line 3: a quoted cell"),
        ('question\n"Hello" is a word?\n', "line 2: a quoted cell"),
        ("question\nNé\n".encode("cp1252"), "Save it as UTF-8"),
        ("question\nNé\n".encode("utf-16"), "Save it as UTF-8"),
        ("question\nWhy\n".encode("utf-16-le"), "Save it as UTF-8"),
        ('{"question": "a"}\n{"question": \n', "line 2: not valid JSON"),
        ('[{"question": "a"}]', "is a JSON array"),
        ('{"question": "a"}\n"b"', "line 2: not an object"),
        ('{"question": ' + "[" * 100_000, "line 1: not valid JSON"),
        ("question" + ",a" * 2000, "more than 2,000 columns"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        table_of(tmp_path, content).column("question")


def test_a_missing_file_a_folder_and_an_endless_line_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="No such file"):
        read_table(tmp_path / "missing.csv")
    with pytest.raises(InputError, match="not a file"):
        read_table(tmp_path)
    monkeypatch.setattr(formats, "MAX_LINE_CHARACTERS", 20)
    with pytest.raises(InputError, match="line 2: over 20 characters"):
        table_of(tmp_path, "question\n" + "a" * 21)


texts = st.text(st.sampled_from('ab ,;\t|"\n\r\u2028é{'), max_size=8).map(lambda text: f"{text}?")
rows = st.lists(st.tuples(texts, texts), max_size=5)


@given(rows, st.sampled_from(headers.SEPARATORS), st.sampled_from(["utf-8", "utf-8-sig"]), st.booleans())
def test_what_a_csv_writer_saves_is_read_back(tmp_path_factory, rows, separator, encoding, titled):
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        titles = [("A title, with a comma", ""), ()] if titled else []
        csv.writer(file, delimiter=separator).writerows([*titles, ("Question", "answer"), *rows])
    assert pairs(read_table(path)) == rows


@given(rows.filter(len), st.booleans())
def test_json_lines_are_read_back(tmp_path_factory, rows, escaped):
    lines = [
        json.dumps({"question": question, "answer": answer}, ensure_ascii=escaped)
        for question, answer in rows
    ]
    assert pairs(table_of(tmp_path_factory.getbasetemp(), "\n".join(lines), "saved.jsonl")) == rows


@given(
    st.lists(st.sampled_from([b"question", *(bytes([byte]) for byte in b',;"\n\r\0{}[:1 \xff')]), max_size=20)
)
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, parts):
    try:
        table = table_of(tmp_path_factory.getbasetemp(), b"".join(parts))
    except InputError:
        return
    assert all(row.cells.keys() <= set(table.columns) for row in table.rows())


def questions(table):
    return [row.cells[table.question_column()] for row in table.rows()]


@pytest.mark.parametrize(
    "content",
    [
        "Problem,,\nid,question,answer\n1,Why?,4\n",
        "Prompt,v2\n\nid,question\n1,Why?\n",
        "Input\nid,question\n1,Why?\n",
        'question,"notes\n(optional)"\nWhy?,x\n',
        '"Row\nno",question\n1,Why?\n',
        "prompt,type\nWhy?,question\n",
        "question,input\nWhy?,problem\n",
    ],
)
def test_the_header_is_told_from_titles_and_data(tmp_path, content):
    assert questions(table_of(tmp_path, content)) == ["Why?"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,type\nHow do I pay?,question\nIt crashes,bug\n", "line 1 or line 2"),
        ("Prompt,v2\nnr,question\n1,Why?\n", "line 1 or line 2"),
        ("prompt,input\nTranslate to French,cat\n", "input and prompt"),
        ('question\n"a";\n', r"not closed properly\. Put"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        questions(table_of(tmp_path, content))


def test_json_keys_may_differ_in_case_and_plain_tsv_keeps_its_quotes(tmp_path):
    assert questions(table_of(tmp_path, '{"question": "a"}\n{"Question": "b"}')) == ["a", "b"]
    table = table_of(tmp_path, 'id\tquestion\n1\t"Hamlet": who wrote it?\n2\t"a\nb"\n')
    assert questions(table) == ['"Hamlet": who wrote it?', "a\nb"]
