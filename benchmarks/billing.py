"""Loopback providers that keep a prompt cache, and bill by the published rules for it.

On all of them a cache belongs to one model, and holds a prompt's beginning exactly as it was sent.

OpenAI: developers.openai.com/api/docs/guides/prompt-caching, its SDK's notes on `prompt_cache_options`, and
learn.microsoft.com/azure/foundry/openai/how-to/prompt-caching
- Tools and the response format stand before the messages. Another reasoning effort is another beginning.
- Before GPT-5.6 it needs no marks and takes none. It serves the longest beginning that it has seen, from
  1,024 tokens on and in steps of 128. Writing is free, and an entry lasts 5 to 10 idle minutes.
- From GPT-5.6 on an entry ends exactly at a mark, has 1,024 tokens or more, and lasts 30 minutes. Writing
  costs 1.25 times the input. The last message is marked too, unless the mode is `explicit`. A request writes
  its latest four marks, and an assistant's turn takes none. `prompt_cache_key` separates entries.

Anthropic: platform.claude.com/docs/en/build-with-claude/prompt-caching and .../structured-outputs
- The order is tools, system, messages. Another output format, effort or thinking setting misses the cache.
- Only a block with `cache_control` is written, at 1.25 times the input, and a fifth mark is refused. A mark
  also finds an entry that ends within the 20 blocks up to it. An entry lasts 5 idle minutes.
- The minimum is 512 to 4,096 tokens, by model. A shorter beginning is neither cached nor billed for it.
- An entry can be read once the response that writes it has begun.

Gemini: ai.google.dev/gemini-api/docs/caching
- It needs no marks, and writing is free. The minimum is 4,096 tokens, or 2,048 on 2.5. No hit is promised.

What is not published is taken from another provider: OpenAI's and Gemini's entries too become readable with
the first token, and Gemini has OpenAI's older steps, lifetime and place for a schema. Nothing here loses an
entry early, as a real provider may under load. A token is four characters, and a picture is 1,000 tokens.
Prices are those that genai-prices lists.
"""

import asyncio
import json
import time
from collections.abc import Callable, Iterator
from hashlib import blake2b
from itertools import accumulate
from typing import Any, NamedTuple

from genai_prices import Usage, calc_price

from support import anthropic_mock, gemini_mock, openai_mock
from support.mock_server import Events, MockServer, Response

TOKEN = 4
PICTURE_TOKENS = 1000
STEP_TOKENS = 128
MOST_MARKS = 4

Json = dict[str, Any]


class Block(NamedTuple):
    role: str
    text: str
    is_marked: bool = False


class Bill(NamedTuple):
    input: int
    """With the tokens that were read from the cache or written to it."""
    read: int
    written: int
    output: int
    dollars: float


class Refusal(Exception):
    pass


class BillingMock(MockServer):
    """`script` gives the reply to the texts of a prompt's messages.

    A reply begins after `reading_seconds`, and is whole `writing_seconds` later.
    """

    provider: str
    seller: str
    minimum = 1024
    lifetime = 300.0

    def __init__(
        self,
        name: str,
        script: Callable[[list[str]], Any],
        reading_seconds: float = 0.0,
        writing_seconds: float = 0.0,
    ) -> None:
        super().__init__(self._reply)
        self.name, self.script, self.model = name, script, f"{self.provider}:{name}"
        self.reading_seconds, self.writing_seconds = reading_seconds, writing_seconds
        self.bills: list[Bill] = []
        self._entries: dict[str, float] = {}

    @property
    def dollars(self) -> float:
        return sum(bill.dollars for bill in self.bills)

    @property
    def env(self) -> dict[str, str]:
        raise NotImplementedError

    def forget(self) -> None:
        self._entries.clear()
        self.bills.clear()
        self.requests.clear()

    def messages(self, body: Json) -> list[list[Block]]:
        raise NotImplementedError

    def settings(self, body: Json) -> tuple[object, object]:
        """What is billed as text before the messages, and what only tells caches apart."""
        raise NotImplementedError

    def ends(self, body: Json, blocks: list[Block]) -> tuple[list[int], list[int]]:
        """The characters after which an entry is looked for, and those after which one is written."""
        steps = [*range(self.minimum * TOKEN, _ends(blocks)[-1] + 1, STEP_TOKENS * TOKEN)]
        return steps, steps

    def bills_writing(self) -> bool:
        return False

    def whole(self, text: str, bill: Bill) -> Response:
        raise NotImplementedError

    def stream(self, text: str, bill: Bill) -> Events:
        raise NotImplementedError

    async def _reply(self, body: Json) -> object:
        is_streamed = body.get("stream") or "stream" in self.paths[-1]
        messages, (spoken, unspoken) = self.messages(body), self.settings(body)
        text = self.script(["".join(block.text for block in message) for message in messages])
        if not isinstance(text, str):
            return text
        blocks = [Block("settings", json.dumps(spoken) if spoken else "")]
        for first, *others in messages:
            blocks += [first._replace(text=f"<{first.role}>{first.text}"), *others]
        try:
            sought, kept = (
                [end for end in ends if end >= self.minimum * TOKEN] for ends in self.ends(body, blocks)
            )
        except Refusal as refusal:
            return openai_mock.error(400, str(refusal), type="invalid_request_error")
        prompt = "".join(block.text for block in blocks)
        names = dict(_names(prompt, sorted({*sought, *kept}), repr(unspoken)))
        now = time.monotonic()
        found = [end for end in sought if self._entries.get(names[end], 0) > now]
        read = max(found, default=0) // TOKEN
        written = max(max(kept, default=0) // TOKEN - read, 0) * self.bills_writing()
        bill = self._billed(len(prompt) // TOKEN, read, written, len(text) // TOKEN + 1)
        await asyncio.sleep(self.reading_seconds)
        self._entries |= {names[end]: now + self.lifetime for end in (*found, *kept)}
        if is_streamed:
            return self.stream(text, bill)
        await asyncio.sleep(self.writing_seconds)
        return self.whole(text, bill)

    def _billed(self, tokens: int, read: int, written: int, output: int) -> Bill:
        usage = Usage(
            input_tokens=tokens, cache_read_tokens=read, cache_write_tokens=written, output_tokens=output
        )
        dollars = float(calc_price(usage, self.name, provider_id=self.seller).total_price)
        self.bills.append(bill := Bill(tokens, read, written, output, dollars))
        return bill


class OlderOpenAI(BillingMock):
    provider = seller = "openai"

    @property
    def env(self) -> dict[str, str]:
        return {"OPENAI_BASE_URL": f"http://127.0.0.1:{self.port}/v1", "OPENAI_API_KEY": openai_mock.KEY}

    def messages(self, body: Json) -> list[list[Block]]:
        return [_blocks(one["role"], one["content"], "prompt_cache_breakpoint") for one in body["messages"]]

    def settings(self, body: Json) -> tuple[object, object]:
        spoken = _given(body, "tools", "response_format")
        return spoken, _given(body, "reasoning_effort", "verbosity", "prompt_cache_key")

    def ends(self, body: Json, blocks: list[Block]) -> tuple[list[int], list[int]]:
        if "prompt_cache_options" in body or any(block.is_marked for block in blocks):
            raise Refusal("prompt_cache_breakpoint is not supported on this model")
        return super().ends(body, blocks)

    def whole(self, text: str, bill: Bill) -> Response:
        completion: Any = openai_mock.completion(text).body
        return Response(completion | {"usage": self._usage(bill)})

    def stream(self, text: str, bill: Bill) -> Events:
        return openai_mock.streamed(text[:1], self.writing_seconds, text[1:], usage=self._usage(bill))

    def _usage(self, bill: Bill) -> Json:
        return {
            "prompt_tokens": bill.input,
            "completion_tokens": bill.output,
            "total_tokens": bill.input + bill.output,
            "prompt_tokens_details": {"cached_tokens": bill.read, "cache_write_tokens": bill.written},
        }


class NewerOpenAI(OlderOpenAI):
    lifetime = 1800.0

    def bills_writing(self) -> bool:
        return True

    def ends(self, body: Json, blocks: list[Block]) -> tuple[list[int], list[int]]:
        if any(block.is_marked and block.role == "assistant" for block in blocks):
            raise Refusal("prompt_cache_breakpoint is not supported on an assistant's content")
        ends = _ends(blocks)
        marks = [end for end, block in zip(ends, blocks, strict=True) if block.is_marked]
        if body.get("prompt_cache_options", {}).get("mode") != "explicit":
            marks.append(ends[-1])
        return marks, marks[-MOST_MARKS:]


class Claude(BillingMock):
    provider = seller = "anthropic"
    minimum = 512
    LOOKBACK = 20

    @property
    def env(self) -> dict[str, str]:
        url = f"http://127.0.0.1:{self.port}"
        return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": anthropic_mock.KEY}

    def bills_writing(self) -> bool:
        return True

    def messages(self, body: Json) -> list[list[Block]]:
        system = [{"role": "system", "content": body["system"]}] if body.get("system") else []
        return [_blocks(one["role"], one["content"], "cache_control") for one in system + body["messages"]]

    def settings(self, body: Json) -> tuple[object, object]:
        output = body.get("output_config", {})
        spoken = _given(body, "tools") | _given(output, "format")
        return spoken, _given(body, "thinking", "tool_choice") | _given(output, "effort")

    def ends(self, body: Json, blocks: list[Block]) -> tuple[list[int], list[int]]:
        marked, ends = [at for at, block in enumerate(blocks) if block.is_marked], _ends(blocks)
        if len(marked) > MOST_MARKS:
            raise Refusal("A maximum of 4 blocks with cache_control may be provided.")
        if not all(block.text.strip() for block in blocks[1:]):
            raise Refusal("text content blocks must contain non-whitespace text")
        near = [end for at in marked for end in ends[max(at + 1 - self.LOOKBACK, 0) : at + 1]]
        return near, [ends[at] for at in marked]

    def whole(self, text: str, bill: Bill) -> Response:
        return anthropic_mock.message(text, **self._usage(bill))

    def stream(self, text: str, bill: Bill) -> Events:
        begun: Any = anthropic_mock.message("", stop_reason=None, **self._usage(bill._replace(output=1))).body

        def event(kind: str, **fields: object) -> str:
            return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

        def words(piece: str) -> str:
            return event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})

        return Events(
            [
                event("message_start", message=begun | {"content": []}),
                event("content_block_start", index=0, content_block={"type": "text", "text": ""}),
                words(text[:1]),
                self.writing_seconds,
                words(text[1:]),
                event("content_block_stop", index=0),
                event("message_delta", delta={"stop_reason": "end_turn"}, usage=self._usage(bill)),
                event("message_stop"),
            ]
        )

    def _usage(self, bill: Bill) -> Json:
        return {
            "input_tokens": bill.input - bill.read - bill.written,
            "cache_read_input_tokens": bill.read,
            "cache_creation_input_tokens": bill.written,
            "output_tokens": bill.output,
        }


class Gemini(BillingMock):
    provider, seller = "google_genai", "google"
    minimum = 4096

    @property
    def env(self) -> dict[str, str]:
        return {"GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{self.port}", "GOOGLE_API_KEY": gemini_mock.KEY}

    def messages(self, body: Json) -> list[list[Block]]:
        system = [body["systemInstruction"] | {"role": "system"}] if "systemInstruction" in body else []
        return [_blocks(one["role"], one["parts"], "") for one in system + body["contents"]]

    def settings(self, body: Json) -> tuple[object, object]:
        config = body.get("generationConfig", {})
        spoken = _given(body, "tools") | _given(config, "responseSchema", "responseJsonSchema")
        return spoken, _given(config, "thinkingConfig")

    def whole(self, text: str, bill: Bill) -> Response:
        body: Any = gemini_mock.candidate(text, tokens=(bill.input, bill.output)).body
        body["usageMetadata"]["cachedContentTokenCount"] = bill.read
        return Response(body)

    def stream(self, text: str, bill: Bill) -> Events:
        first = {"candidates": [{"content": {"role": "model", "parts": [{"text": text[:1]}]}}]}
        return Events([first, self.writing_seconds, self.whole(text[1:], bill).body])


def _blocks(role: str, content: str | list[Json], mark: str) -> list[Block]:
    parts = [{"text": content}] if isinstance(content, str) else content
    return [Block(role, _text_of(part, mark), mark in part) for part in parts]


def _text_of(part: Json, mark: str) -> str:
    if "text" in part:
        return part["text"]
    picture = json.dumps({name: value for name, value in part.items() if name != mark})
    return blake2b(picture.encode()).hexdigest().ljust(PICTURE_TOKENS * TOKEN, ".")


def _given(fields: Json, *names: str) -> Json:
    return {name: fields[name] for name in names if fields.get(name)}


def _ends(blocks: list[Block]) -> list[int]:
    return [*accumulate(len(block.text) for block in blocks)]


def _names(prompt: str, ends: list[int], settings: str) -> Iterator[tuple[int, str]]:
    digest = blake2b(settings.encode())
    for start, end in zip([0, *ends], ends, strict=False):
        digest.update(prompt[start:end].encode())
        yield end, digest.hexdigest()
