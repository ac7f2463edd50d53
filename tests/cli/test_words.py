import asyncio
import io
import json
import subprocess
import threading
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.cli.answer_printer import AnswerPrinter
from ripieno.cli.terminal import plain
from support.command_line import COMMAND, cli
from support.openai_mock import DROP, in_turn, streamed

ASK = ("ask", "Write.", "--form", "text")


def pausing_after_a_word(go_on, *rest):
    async def wait():
        while not go_on.is_set():
            await asyncio.sleep(0.01)

    return lambda _: streamed("First word", wait(), *rest)


@given(st.lists(st.text("a[\r\n\x1b\x9b\u202e", max_size=4), min_size=1))
def test_any_pieces_are_printed_as_their_whole_text(pieces):
    async def hear():
        words = AnswerPrinter()
        for piece in pieces:
            words.listener()(piece)
        words.end()

    with redirect_stdout(io.StringIO()) as printed:
        asyncio.run(hear())
    assert printed.getvalue() == plain("".join(pieces)) + "\n"


@pytest.mark.slow
def test_words_arrive_before_the_reply_ends_and_no_progress_breaks_into_them(openai):
    go_on = threading.Event()
    openai.reply = pausing_after_a_word(go_on, ", then\r", "\n\x1b", "[2J more.")
    with subprocess.Popen([COMMAND, *ASK], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        seen = b""
        while b"First" not in seen and (piece := process.stdout.read1()):
            seen += piece
        go_on.set()
        seen += process.stdout.read()
    assert process.returncode == 0 and b"\nFirst word, then\n\\x1b[2J more.\nanswered: 1 call" in seen


def test_the_output_is_what_it_would_be_without_streaming(openai):
    openai.reply = "\n One,\r\ntwo\r \x07three. \n"
    as_written, afterwards = cli(*ASK, "--explain"), cli("resume", "--explain")
    assert openai.requests[0]["stream"] and as_written.stdout == afterwards.stdout
    assert as_written.stdout.count("three.") == 1


@pytest.mark.slow
def test_json_and_a_file_get_only_a_whole_answer(openai):
    openai.reply = "One \x07 two."
    assert json.loads(cli(*ASK, "--json").stdout)["answer"] == "One \x07 two."
    with Path("out").open("w") as file:
        subprocess.run([COMMAND, *ASK], stdout=file, check=True)
    assert Path("out").read_text() == "One \x07 two.\n"
    assert not any(request.get("stream") for request in openai.requests)


@pytest.mark.parametrize(
    "broken",
    [streamed("Half an", DROP), streamed("Half an", finish_reason="length")],
    ids=["dropped", "cut off"],
)
def test_a_reply_that_breaks_off_is_an_error_and_can_be_resumed(openai, broken):
    openai.reply = in_turn(broken, "A whole answer.")
    failed = cli(*ASK)
    assert (failed.exit_code, failed.stdout) == (3, "Half an\n")
    assert "Half an\nStopped. Continue with: ripieno resume" in failed.output and "broke off" in failed.stderr
    assert cli("resume").stdout == "A whole answer.\n"


@pytest.mark.slow
def test_a_closed_pipe_ends_the_call_quietly(openai):
    go_on = threading.Event()
    openai.reply = pausing_after_a_word(go_on, " and more", 200)
    with subprocess.Popen([COMMAND, *ASK], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(5) == b"First"
        process.stdout.close()
        go_on.set()
        assert process.wait(100) == 1 and process.stderr.read().decode().endswith("Writer …\n")
    openai.reply = "Whole."
    assert cli("resume").stdout == "Whole.\n"
