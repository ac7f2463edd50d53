import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage

from ripieno.models.thinking import without_thinking
from ripieno.state.result import usage_of
from support.openai_mock import KEY, Response, completion


async def test_a_call_sends_its_settings_and_returns_text_and_usage(serve, ask):
    server = serve(completion("4", tokens=(1000, 100), cached=400))
    reply = await ask("openai:gpt-4o", temperature=0.7, reasoning_effort="low")
    cost = pytest.approx((600 * 2.5 + 400 * 1.25 + 100 * 10) / 1e6)
    assert (reply.text, reply.flaw) == ("4", None)
    assert reply.usage == usage_of(1, 1000, 100, cost) | {"cached_tokens": 400}
    assert server.requests == [
        {
            "model": "gpt-4o",
            "messages": [{"role": "user", "content": "What is 2 + 2?"}],
            "temperature": 0.7,
            "reasoning_effort": "low",
            "stream": False,
        }
    ]
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"


async def test_images_reach_a_keyless_server_by_chat_completions(serve, ask, monkeypatch):
    server = serve("A dot.")
    monkeypatch.delenv("OPENAI_API_KEY")
    content = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]
    assert (await ask("openai:my-codex", [HumanMessage(content)])).text == "A dot."
    assert server.paths == ["/v1/chat/completions"]
    assert server.requests[0]["messages"][0]["content"] == content


@pytest.mark.parametrize(
    ("response", "text", "flaw"),
    [
        (completion([{"type": "text", "text": "4"}, {"type": "text", "text": "2"}]), "42", None),
        (completion([{"type": "thinking", "thinking": "5?"}, {"type": "text", "text": "4"}]), "4", None),
        (completion("4", reasoning_content="5?"), "4", None),
        (completion("<think>5?</think>4"), "4", None),
        (completion("4 \ud83d and \U0001f600"), "4 \ufffd and \U0001f600", None),
        (completion("It is 4", finish_reason="length"), "It is 4", "cut off"),
        (completion("4", finish_reason="eos"), "4", None),
        (completion("4", finish_reason="tool_calls"), "4", "cut off"),
        (completion("4", finish_reason="a_new_reason"), "4", "cut off"),
        (completion("<think>It is 5", finish_reason="length"), "", "cut off"),
        (completion(None, finish_reason="content_filter"), "", "blocked"),
        (completion(None, refusal="I can't."), "", "blocked"),
        (completion("<think>It is 4</think>"), "", "empty"),
        (completion("", reasoning_content="It is 4", tokens=(10, 300)), "", "empty"),
    ],
)
async def test_what_the_model_did_is_read_and_not_retried(serve, ask, response, text, flaw):
    server = serve(response)
    reply = await ask()
    assert (reply.text, reply.flaw, len(server.requests)) == (text, flaw, 1)


async def test_a_compressed_reply_is_read(serve, ask):
    body = gzip.compress(json.dumps(completion("4").body).encode())
    serve(Response(body, headers={"content-encoding": "gzip"}))
    assert (await ask()).text == "4"


async def test_usage_is_estimated_where_the_server_omits_it(serve, ask):
    serve(completion("word " * 100, tokens=None))
    usage = (await ask()).usage
    assert 8 <= usage["input_tokens"] <= 30
    assert 100 <= usage["output_tokens"] <= 250
    assert usage["cost"] is None


@pytest.mark.parametrize(("tier", "factor"), [("default", 1), ("flex", 0.5), ("priority", 2)])
async def test_the_service_tier_sets_the_price(serve, ask, tier, factor):
    serve(Response({**completion("4", tokens=(1000, 100), cached=400).body, "service_tier": tier}))
    cost = (await ask("openai:gpt-5")).usage["cost"]
    assert cost == pytest.approx(factor * (600 * 1.25 + 400 * 0.125 + 100 * 10) / 1e6)


async def test_cached_tokens_that_are_counted_apart_are_added(serve, ask):
    serve(completion("4", tokens=(100, 10), cached=900))
    usage = (await ask("openai:gpt-4o")).usage
    assert usage["input_tokens"] == 1000
    assert usage["cost"] == pytest.approx((100 * 2.5 + 900 * 1.25 + 10 * 10) / 1e6)


async def test_thinking_that_shows_only_in_the_total_is_counted(serve, ask):
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}
    serve(Response({**completion("4").body, "usage": usage}))
    assert (await ask()).usage["output_tokens"] == 105


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<think>5</think>\n\n4", "4"),
        ("<THINKING>5</THINKING><thought>6</thought>4\n<think>7</think>2", "4\n2"),
        ("[THINK]5[/THINK]4", "4"),
        ("<|channel|>analysis<|message|>5<|end|><|start|>assistant<|channel|>final<|message|>4", "4"),
        ("It may be 5.\n</think>\n4", "4"),
        ('It may be 5.</think>"4"', '"4"'),
        ("```\n5\n```\n</think>\n4", "4"),
        ("5\n</think>```python\nans = 4\n```", "```python\nans = 4\n```"),
        ('<think>5</think>"4"', '"4"'),
        ('<think>Strip "</think>" then 5</think>4', "4"),
        ("<think>5 <think>6", ""),
        (r"Try \boxed{5}, hmm</think>I cannot tell.", "I cannot tell."),
        ("Is it 5?</think>no", "no"),
        ("I'd say 5 </think> It's 4", "It's 4"),
        ("It is 5. </think> four", "four"),
        ('Maybe "5"</think>"4"', '"4"'),
        ("So $x = 5$</think>\n\n4", "4"),
        ("也许是5</think>4", "4"),
        ('"""\n5\n"""</think>4', "4"),
        ("5[/THINK]4", "4"),
        ("4\n<think>or 5", "4"),
    ],
)
def test_thinking_is_dropped(text, kept):
    assert without_thinking(text) == kept


@pytest.mark.parametrize(
    "text",
    [
        'Use text.split("</think>")[-1].',
        'Use re.sub(r"<think>.*?</think>", "", text).',
        r'Use re.sub(r"<think>[\s\S]*?</think>\s*", "", text).',
        "It stands between `<think>` and `</think>`.",
        "Some models write <think> before they answer.",
        "The closing tag is </think> in R1.",
        "R1 ends its thinking with </think>.",
        "Use text.split('</think>')[-1].",
        'Use re.sub(r".*?</think>\\s*", "", text).',
        "It ends at `</think>`, always.",
        "<note><thought>Buy milk.</thought></note>",
        'PROMPT = "Reason inside <thinking></thinking> tags."',
        "```xml\n<note>\n  <thought>x</thought>\n</note>\n```",
        '>> FINAL ANSWER:\n"""\n<thought>x</thought>\n</think>\n"""',
        '>> FINAL ANSWER: """\n<think>\n"""',
    ],
)
def test_an_answer_may_speak_of_the_tags(text):
    assert without_thinking(text) == text


untagged = st.text(st.characters(exclude_characters="<[◁\"'`~"))


@given(untagged, untagged, st.sampled_from(["<think>", ""]))
def test_only_the_answer_is_left(thinking, answer, opening):
    assert without_thinking(f"{opening}{thinking}\n</think>{answer}") == answer.strip()


@given(st.lists(st.sampled_from(["<think>", "</think>", "`", '"', "\n", "a", "b"])).map("".join))
def test_any_mix_of_tags_only_loses_characters(text):
    remaining = iter(text)
    assert all(character in remaining for character in without_thinking(text))
