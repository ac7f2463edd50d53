import asyncio
import json
import random
from collections import Counter

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from ripieno import ServiceError
from ripieno.graphs.strategies import STRATEGIES
from ripieno.models import gate
from support.openai_mock import DROP, HANG, MALFORMED, completion, error
from support.servers import adder, question

RUNS = 1000
FAULTS = [error(429, retry_after="0.01"), error(500), error(503), DROP, HANG, MALFORMED, completion("")]


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize(("attempts", "runs"), [(gate.ATTEMPTS, RUNS), (1, RUNS // 10)])
async def test_with_a_fifth_of_calls_failing_no_run_is_wrong_or_lost(openai, monkeypatch, attempts, runs):
    """With one attempt, most runs fail and must be resumed."""
    monkeypatch.setattr(gate, "ATTEMPTS", attempts)
    monkeypatch.setenv("RIPIENO_CALL_TIMEOUT", "3")
    tries, counts = Counter(), Counter()

    def unreliable(body):
        # Seeded by the prompt, so that the order of calls does not matter.
        prompt = json.dumps(body["messages"])
        tries[prompt] += 1
        chance = random.Random(f"{tries[prompt]} {prompt}")
        failing = chance.random() < 0.2
        counts["faults"] += failing
        return chance.choice(FAULTS) if failing else adder(body).replace("Expert Python", "Expert Adder")

    openai.reply = unreliable
    graphs = [STRATEGIES[name].build(InMemorySaver()) for name in ("auto", "meta", "debate")]
    slots = asyncio.Semaphore(24)

    async def answer(number):
        given, config = {"question": question(number)}, {"configurable": {"thread_id": str(number)}}
        async with slots:
            while True:
                try:
                    result = await graphs[number % 3].ainvoke(given, config, context={"sandbox": "off"})
                    return result["answer"]
                except ServiceError:
                    counts["resumes"] += 1
                    given = None

    assert await asyncio.gather(*map(answer, range(runs))) == [str(number + 1000) for number in range(runs)]
    print(f"{runs} runs, {len(openai.requests)} requests, {dict(counts)}")
    assert 0.15 < counts["faults"] / len(openai.requests) < 0.25
    assert attempts > 1 or counts["resumes"] > runs / 4
