"""One `ripieno serve` process under load, against a loopback model. Needs Linux, for its memory."""

import asyncio
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from openai import APIError, AsyncOpenAI

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.openai_mock import OpenAIMock
from support.servers import Process, adder, clean_environment, free_port, question, responds

STRATEGY = "auto"


def measure(concurrent: int = 200, requests: int = 5000) -> list[tuple[str, float, str]]:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-c", "from ripieno.cli.main import main; main()", "serve", "--port", port]
    command += ["-m", "openai:mock", "--sandbox", "off"]
    with TemporaryDirectory() as folder, OpenAIMock(adder) as model:
        log, environment = Path(folder, "serve.log"), clean_environment(**model.env)
        with Process(command, log, lambda: responds(f"{url}/health"), env=environment) as server:
            return asyncio.run(_load(url, model, server.process.pid, concurrent, requests))


async def _load(
    url: str, model: OpenAIMock, pid: int, concurrent: int, requests: int
) -> list[tuple[str, float, str]]:
    async with AsyncOpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0) as client:
        right = await _send(client, STRATEGY, requests // 10, concurrent)
        early = _memory(pid)
        right += await _send(client, STRATEGY, requests - requests // 10, concurrent)
        late = _memory(pid)

        # The model answers nobody until it has a call from every request, so they really are held at once.
        everyone = asyncio.Barrier(concurrent)

        async def together(body: dict) -> str:
            await everyone.wait()
            return adder(body)

        model.reply = together
        held = await _send(client.with_options(timeout=120), "cot", concurrent, concurrent)
    return [
        (f"serve: share answered right of {concurrent} requests held at once", held / concurrent, "1"),
        (
            f"serve: share answered right of {requests:,} requests, {concurrent} at a time",
            right / requests,
            "1",
        ),
        (
            f"serve: memory after {requests:,} requests, against {requests // 10:,}",
            late / early,
            "at most 1.2",
        ),
    ]


async def _send(client: AsyncOpenAI, strategy: str, count: int, concurrent: int) -> int:
    """How many of the requests get the right answer."""
    slots = asyncio.Semaphore(concurrent)

    async def ask(number: int) -> bool:
        async with slots:
            try:
                reply = await client.chat.completions.create(
                    model=strategy, messages=[{"role": "user", "content": question(number)}]
                )
            except APIError:
                return False
        return reply.choices[0].message.content == str(number + 1000)

    return sum(await asyncio.gather(*map(ask, range(count))))


def _memory(pid: int) -> int:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


if __name__ == "__main__":
    for what, ratio, target in measure():
        print(f"{what}: {ratio:.2f} ({target})")
