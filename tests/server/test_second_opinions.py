"""A caller can send a draft and turn cross-checks off, and a chat hears what they found."""

from base64 import b64encode

import pytest
from openai import BadRequestError, UnprocessableEntityError

from support.scripted import final, findings, shared_claim
from support.second_opinions import DOUBTS, EXAMINED, LEASE, SUMMARY, by_role

LIFE = "Ada Quill was born in 1820.\nShe built bridges."
RECALLING = by_role(
    LIFE,
    plan="reference",
    witness="Born in 1828.",
    examiner=findings(shared_claim(1, "born in 1820", against={1: "1828", 2: "1828"}, alike=True)),
)


def chat(client, content="q", model="auto", **fields):
    messages = [{"role": "user", "content": content}]
    return client.chat.completions.create(
        model=model, messages=messages, stream=fields.pop("stream", False), extra_body=fields
    )


def streamed(client, *content, **fields):
    return "".join(
        one.choices[0].delta.content or "" for one in chat(client, *content, stream=True, **fields)
    )


def test_both_apis_check_a_draft(client, openai):
    openai.reply = by_role(final(12), plan="fact")
    reply = chat(client, draft="13")
    assert (reply.choices[0].message.content, reply.status) == ("13", "disputed")
    response = client.responses.create(model="auto", input="q", extra_body={"draft": "12"})
    assert (response.output_text, response.ripieno["status"]) == ("12", "agreed")
    first, heading, rival, last = streamed(client, draft="13").split("\n\n")
    assert (
        (first, last) == ("13", "Your draft: 13") and "Your draft differs" in heading and rival.endswith("12")
    )


def test_a_notice_gives_each_doubt_with_its_passage(client, openai):
    openai.reply = by_role(plan="text", examiner=EXAMINED)
    file = {
        "filename": "lease.txt",
        "file_data": f"data:text/plain;base64,{b64encode(LEASE.encode()).decode()}",
    }
    text = streamed(client, [{"type": "file", "file": file}, {"type": "text", "text": "q"}], draft=SUMMARY)
    assert [line[2:] for line in text.splitlines() if line.startswith("- ")] == DOUBTS


def test_a_notice_follows_a_text_that_was_streamed(client, openai):
    openai.reply = RECALLING
    text = streamed(client)
    assert text.startswith(f"{LIFE}\n\n**Disputed.**") and "1828" in text
    events = list(client.responses.create(model="auto", input="q", stream=True))
    assert "".join(one.delta for one in events if one.type.endswith("text.delta")) == text
    assert events[-1].response.output_text == text
    assert streamed(client, dispute_notice=False) == streamed(client, stop=["Disputed"]) == LIFE


def test_a_caller_may_turn_cross_checks_off_but_not_on(connect, openai):
    openai.reply = RECALLING
    usual, thrifty = connect(), connect(cross_check=False)
    replies = chat(usual, cross_check=True), chat(usual, cross_check=False), chat(thrifty)
    assert [reply.usage.calls for reply in replies] == [5, 2, 2]
    with pytest.raises(BadRequestError, match="turned cross_check off"):
        chat(thrifty, cross_check=True)


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"draft": " "}, "empty"),
        ({"draft": 13}, "draft is wrong"),
        ({"draft": "13", "model": "cot"}, "Only the strategy auto"),
        ({"draft": "13", "tools": [{"type": "function", "function": {"name": "f"}}]}, "with no draft"),
    ],
)
def test_a_draft_that_would_go_unchecked_is_refused(client, openai, fields, told):
    with pytest.raises(BadRequestError, match=told):
        chat(client, **fields)
    assert not openai.requests


def test_a_draft_that_fails_the_schema_is_said_to_have(client):
    with pytest.raises(UnprocessableEntityError, match="Your draft does not have the form"):
        chat(client, draft="13", response_format={"type": "json_object"})
