import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.models.thinking import without_thinking
from ripieno.models.words import WordRelay
from support.anthropic_mock import AnthropicMock
from support.gemini_mock import GeminiMock, candidate
from support.mock_server import Events
from support.openai_mock import streamed, tool_calls

PARTS = ["<think>", "</think>", "[THINK]", "[/THINK]", "<", "[", "\n", " ", "word", "`", "é", "<b>"]
TOOLS = {"tools": [{"type": "function", "function": {"name": "stock", "parameters": {"type": "object"}}}]}


def heard_of(pieces):
    heard = []
    words = WordRelay(heard.append)
    for piece in pieces:
        words.add(piece)
    before_the_end = "".join(heard)
    return before_the_end, words.end(without_thinking("".join(pieces))), "".join(heard)


@given(st.lists(st.sampled_from(PARTS)).map("".join), st.integers(1, 9))
def test_the_pieces_join_to_the_reply_however_it_is_cut(text, size):
    _, belonged, heard = heard_of([text[n : n + size] for n in range(0, len(text), size)])
    if belonged:
        assert heard in ("", without_thinking(text))
    else:
        assert heard.endswith(without_thinking(text))
        assert "</think>" in text or "[/THINK]" in text


@pytest.mark.parametrize("thinking", ["", "\n<think>Hm.</think>\n\n", f"[THINK]{'Hm, `a`. ' * 900}[/THINK]"])
def test_words_go_out_at_once_and_thinking_never(thinking):
    assert heard_of(thinking + "If a < b, see [1]. \n")[0] == "If a < b, see [1]."


async def test_a_model_whose_thinking_has_no_opening_tag_is_soon_not_streamed(serve, ask):
    server, heard = serve("Let me see.\n</think>\n\nHello."), []
    assert [(await ask(on_words=heard.append)).text for _ in range(3)] == ["Hello."] * 3
    assert "".join(heard) == "Let me see.\n</think>\n\nHello." * 2
    assert [body["stream"] for body in server.requests] == [True, True, False]


async def test_gemini_streams(serve, ask):
    parts = [candidate({"text": "Hm.", "thought": True}, "Good", finish_reason=None), candidate(" day.")]
    serve(Events([part.body for part in parts]), mock=GeminiMock)
    reply = await ask("google_genai:gemini-2.0-flash", on_words=(heard := []).append)
    assert (heard, reply.text, reply.flaw) == (["Good", " day."], "Good day.", None)


async def test_claude_streams(serve, ask):
    start = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    events = {
        "message_start": {"message": start | {"usage": {"input_tokens": 10, "output_tokens": 0}}},
        "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
        "content_block_delta": {"index": 0, "delta": {"type": "text_delta", "text": "Good day."}},
        "message_delta": {"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 5}},
        "message_stop": {},
    }
    sent = [item for kind, body in events.items() for item in (f"event: {kind}\n", {"type": kind, **body})]
    serve(Events(sent), mock=AnthropicMock)
    reply = await ask("anthropic:claude-mock", on_words=(heard := []).append)
    assert (heard, reply.flaw, reply.usage["output_tokens"]) == (["Good day."], None, 5)


async def test_a_stream_with_its_usage_but_no_finish_reason_is_whole(serve, ask):
    events = streamed("Good day.")
    del events.items[2]
    serve(events)
    assert (await ask(on_words=lambda words: None)).flaw is None


@pytest.mark.parametrize("on_words", [None, lambda words: None])
async def test_a_reply_may_call_the_tools_that_were_offered(serve, ask, on_words):
    server = serve(tool_calls(stock={"part": "bolt"}))
    reply = await ask(tools=TOOLS | {"tool_choice": "required"}, on_words=on_words)
    assert (reply.tool_calls, reply.flaw) == ((("call_stock", "stock", '{"part": "bolt"}'),), None)
    assert [(body["tools"], body["tool_choice"]) for body in server.requests] == [
        (TOOLS["tools"], "required")
    ]
