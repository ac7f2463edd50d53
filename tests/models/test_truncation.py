import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage

from ripieno.models.tokens import fewest_tokens, text_tokens
from ripieno.state.errors import ContextOverflowError
from support.openai_mock import Response, completion

# Each has at least 6,000 tokens in any common tokenizer.
PROSE = "The ferry leaves at nine, and it isn't late. " * 600
RECORDS = json.dumps([{"id": n, "ok": True} for n in range(700)])
CHINESE = "渡轮九点出发" * 3000


def reply(read, *, fingerprint=None, cached=0, **usage):
    body = completion("4", tokens=(read, 5), cached=cached).body
    return Response({**body, "system_fingerprint": fingerprint, "usage": body["usage"] | usage})


@pytest.mark.parametrize("text", [PROSE, RECORDS, CHINESE], ids=["prose", "records", "Chinese"])
@pytest.mark.parametrize(
    "cut",
    [
        reply(2050),
        reply(4096),
        reply(4098, fingerprint="fp_ollama", cached=4090),
        reply(90, fingerprint="fp_ollama"),
    ],
)
async def test_a_prompt_that_was_cut_is_an_overflow(serve, ask, text, cut):
    server = serve(cut)
    with pytest.raises(ContextOverflowError, match="The server read only"):
        await ask(messages=[HumanMessage(text)], allowance=100_000)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        (PROSE, reply(10)),
        (PROSE, reply(1500)),
        (PROSE, reply(2048, cached=4600)),
        (PROSE, reply(2048, cache_read_input_tokens=2000, cache_creation_input_tokens=2600)),
        (PROSE, reply(6610, fingerprint="fp_ollama")),
        (PROSE, reply(0, fingerprint="fp_ollama")),
        ("internationalization " * 1000, reply(2048)),
        (("=" * 79 + "\n" + " " * 40) * 500, reply(1024)),
    ],
    ids=["mock", "no window", "cached apart", "Claude's fields", "all", "no count", "long words", "rules"],
)
async def test_other_low_counts_are_not(serve, ask, text, whole):
    serve(whole)
    assert (await ask(messages=[HumanMessage(text)])).text == "4"


async def test_ollamas_own_api(serve, ask, monkeypatch):
    said = {"model": "qwen3", "message": {"role": "assistant", "content": "4"}, "done": True}
    server = serve(Response({**said, "done_reason": "stop", "prompt_eval_count": 700, "eval_count": 5}))
    monkeypatch.setenv("OLLAMA_BASE_URL", f"http://127.0.0.1:{server.port}")
    assert (await ask("ollama:qwen3")).text == "4"
    with pytest.raises(ContextOverflowError, match="OLLAMA_CONTEXT_LENGTH"):
        await ask("ollama:qwen3", [HumanMessage(PROSE)])


@given(st.text())
def test_the_low_estimate_is_never_above_the_high_one(text):
    assert fewest_tokens([HumanMessage(text)]) <= text_tokens(text)
