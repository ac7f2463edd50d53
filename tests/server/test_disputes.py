"""A chat user sees that an answer is disputed, and a program still gets the answer."""

import json
import re

import pytest

from support.scripted import final


@pytest.fixture
def text(connect, openai, monkeypatch):
    """What a client reads when four attempts say 12 and one says 7."""

    def read(stream, rule="", **options):
        monkeypatch.setenv("RIPIENO_DISPUTE_NOTICE", rule)
        answers = [7, 12, 12, 12, 12]
        openai.reply = lambda body: (
            json.dumps({"n": answers.pop()}) if "response_format" in options else final(answers.pop())
        )
        reply = connect().chat.completions.create(
            model="self-consistency",
            messages=[{"role": "user", "content": "How many?"}],
            stream=stream,
            extra_body=options,
        )
        if not stream:
            assert reply.status == "disputed"
            return reply.choices[0].message.content
        chunks = list(reply)
        assert chunks[-1].status == "disputed"
        return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)

    return read


def test_a_stream_shows_the_sides_and_begins_and_ends_with_the_answer(text):
    shown = text(stream=True)
    assert "Disputed" in shown and "- 1 vote (cot): 7" in shown and "4 votes" in shown
    first, *_, last = re.findall(r"\d+", shown)
    assert shown.splitlines()[0] == first == last == "12"


@pytest.mark.parametrize(
    ("stream", "rule", "options", "noticed"),
    [
        (False, "", {}, False),
        (False, "always", {}, True),
        (True, "never", {}, False),
        (True, "", {"dispute_notice": False}, False),
        (False, "never", {"dispute_notice": True}, True),
        (True, "", {"stop": ["The answer"]}, False),
        (True, "", {"max_tokens": 22}, False),
    ],
)
def test_the_operator_and_the_caller_choose_and_a_notice_is_whole_or_absent(
    text, stream, rule, options, noticed
):
    shown = text(stream, rule, **options)
    assert "Disputed" in shown if noticed else shown == "12"


def test_json_never_has_a_notice(text):
    assert json.loads(text(True, "always", response_format={"type": "json_object"})) == {"n": 12}
