import io
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from openpyxl import Workbook

from support import documents
from support.command_line import COMMAND, cli
from support.pictures import encoded, noise
from support.scripted import final, program, role_of

ASK = [COMMAND, "ask", "-s", "cot"]


@pytest.fixture(autouse=True)
def model(openai):
    openai.reply = final(1)


def workbook():
    book, file = Workbook(), io.BytesIO()
    book.active.append(["toner", 30])
    book.save(file)
    return file.getvalue()


def shell(script):
    """`$@` is the command."""
    return subprocess.run(["sh", "-c", script, "sh", *ASK], capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"Out of toner.\n", "stdin.txt"),
        (b"BMI,toner\n21,30\n", "stdin.txt"),
        (documents.pdf(documents.text(72, 700, "Out of toner.")), "stdin.pdf"),
        (documents.word(documents.paragraph("Out of toner.")), "stdin.docx"),
        (workbook(), "stdin.xlsx"),
    ],
    ids=["log", "text that begins as a bitmap does", "pdf", "word", "workbook"],
)
def test_piped_input_is_attached_by_its_kind(openai, data, name):
    assert f"Attached standard input as {name}" in cli("ask", "Why?", "-s", "cot", input=data).stderr
    assert "toner" in json.dumps(openai.requests)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF"])
def test_a_piped_image_is_an_image(openai, kind):
    cli("ask", "What?", "-s", "cot", input=encoded(noise(8), kind))
    assert json.dumps(openai.requests).count("data:image/") == 1


def test_a_large_piped_table_is_left_to_a_program(openai):
    code = program("import pandas\nans = pandas.read_csv('stdin.txt').n.sum()")
    openai.reply = lambda body: code if role_of([body["messages"][-1]["content"]]) == "program" else final(0)
    table = "name,n\n" + "".join(f"row{n},{n}\n" for n in range(5000))
    assert cli("ask", "Sum?", "-s", "program", input=table).stdout == f"{sum(range(5000))}\n"
    assert "row2501," not in json.dumps(openai.requests)


@pytest.mark.parametrize(("data", "message"), [(b"\x1f\x8b\x08\0\0", "Unpack it"), (b"\xff\xfea\0", "UTF-8")])
def test_what_cannot_be_read_is_refused_before_any_call(openai, data, message):
    refused = cli("ask", "Why?", input=data)
    assert (refused.exit_code, openai.requests) == (2, []) and message in refused.stderr


def test_a_follow_up_sees_both_what_is_piped_now_and_what_was(openai):
    cli("ask", "Why?", "-s", "cot", input="first log")
    assert "stdin-2.txt" in cli("ask", "-c", "And now?", "--file", "-", input="second log").stderr
    assert all(words in json.dumps(openai.requests[-1]) for words in ("first log", "second log"))


@pytest.mark.slow
@pytest.mark.parametrize("script", ['"$@" q <&-', '"$@" q </dev/null', 'echo | "$@" q'])
def test_closed_or_empty_input_attaches_nothing(openai, script):
    done = shell(script)
    assert done.stdout == "1\n" and "stdin" not in done.stderr + json.dumps(openai.requests)


@pytest.mark.slow
def test_a_terminal_is_not_read(openai):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"typed ahead\n")
    assert subprocess.check_output([*ASK, "q"], stdin=terminal, timeout=120) == b"1\n"
    assert os.read(terminal, 100) == b"typed ahead\n"
    for end in (keyboard, terminal):
        os.close(end)


@pytest.mark.slow
def test_a_loop_keeps_its_file_of_questions_and_a_file_given_whole_is_attached(openai):
    Path("questions").write_text("First?\nSecond?\n")
    done = shell('while read q; do "$@" "$q"; done < questions; "$@" Third? < questions')
    assert done.stdout == "1\n1\n1\n"
    assert ["stdin.txt" in json.dumps(request) for request in openai.requests] == [False, False, True]


@pytest.mark.slow
def test_a_programs_spare_pipe_is_given_up_on(openai):
    with subprocess.Popen([*ASK, "q"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.wait(120) == 0 and "add --file -" in process.stderr.read()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, only a pipeline at a terminal is recognized")
def test_a_slow_command_in_a_pipeline_is_waited_for(openai):
    slow = "until grep -qs Waiting notes || grep -qs Nothing notes; do sleep 0.1; done; echo late words"
    assert shell(f'({slow}) | "$@" q 2>notes').stdout == "1\n"
    assert "late words" in json.dumps(openai.requests)
