"""Schemas and choices through `auto`.

    python -m benchmarks.structured          # seeded attempts that get one field in ten wrong
    python -m benchmarks.structured local    # invented, model-labelled invoices and messages, on that model

The plain call is `auto`'s own first direct attempt, which sees the request alone.
"""

import asyncio
import json
import sys
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

from ripieno import aask
from ripieno.answers.structured.fields import same_data
from ripieno.state.result import Result
from support.openai_mock import OpenAIMock

ROWS = 1000
TRUTH = {f"field{number}": number for number in range(10)}
INVOICE = {
    "type": "object",
    "properties": {
        "number": {"type": "string"},
        "date": {"type": "string", "format": "date"},
        "currency": {"enum": ["EUR", "USD", "GBP", "CHF"]},
        "total": {"type": "number"},
    },
    "required": ["number", "date", "currency", "total"],
    "additionalProperties": False,
}
LABELS = ["billing", "delivery", "returns", "account", "product"]


async def noisy(wrong_values: int) -> None:
    from langchain_openai import ChatOpenAI

    randoms: dict[str, Random] = {}

    def attempt(body: dict[str, Any]) -> str:
        row = body["messages"][0]["content"].partition("\n")[0]
        random = randoms.setdefault(row, Random(row))
        slips = {key: -random.randint(1, wrong_values) for key in TRUTH if random.random() < 0.1}
        return json.dumps(TRUTH | slips)

    with OpenAIMock(attempt) as server:
        model = ChatOpenAI(model="mock", base_url=server.url, api_key=server.env["OPENAI_API_KEY"])
        schema = {"type": "object", "properties": {key: {"type": "integer"} for key in TRUTH}}
        results = [await aask(f"Row {row}", schema=schema, model=model) for row in range(ROWS)]
    named = [
        key in one["disputed_fields"] for one in results for key in TRUTH if one["data"][key] != TRUTH[key]
    ]
    print(
        f"{wrong_values:,} wrong values: {100 - 10 * len(named) / ROWS:.2f}% of fields right; "
        f"{sum(named)} of {len(named)} wrong ones disputed; {_calls(results):.2f} calls a row"
    )


async def on_a_model(model: str, name: str, task: str, **shape: Any) -> None:
    rows = list(map(json.loads, Path(__file__).with_name(f"{name}.jsonl").read_text().splitlines()))
    slots = asyncio.Semaphore(2)

    async def answer(row: dict[str, Any]) -> Result:
        async with slots:
            result = await aask(f"{task}\n\n{row['text']}", model=model, **shape)
        print(result["status"], result["usage"]["calls"], result["answer"], file=sys.stderr, flush=True)
        return result

    def is_right(answer: str | None, row: dict[str, Any]) -> bool:
        return answer == row["label"] if "label" in row else same_data(json.loads(answer or "0"), row["data"])

    results = await asyncio.gather(*map(answer, rows))
    marks = defaultdict(list)
    for row, result in zip(rows, results, strict=True):
        plain = next(step for step in result["steps"] if step.get("method") == "standard")
        marks["one plain call"].append(is_right(plain.get("answer"), row))
        for group in ("auto", result["status"]):
            marks[group].append(is_right(result["answer"], row))
        marks["valid"].append(result["answer"] is not None)
    counts = "; ".join(f"{group} {sum(right)} of {len(right)}" for group, right in marks.items())
    print(f"{name}: {counts}; {_calls(results):.2f} calls a row", flush=True)


def _calls(results: list[Result]) -> float:
    return mean(result["usage"]["calls"] for result in results)


async def main(models: list[str]) -> None:
    for model in models:
        await on_a_model(model, "messages", "Which team should get this message?", choices=LABELS)
        await on_a_model(model, "invoices", "Extract the fields of this invoice.", schema=INVOICE)
    for wrong_values in () if models else (1000, 3):
        await noisy(wrong_values)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
