"""What a second opinion costs in dollars, against plain calls, on providers that bill by their caching rules.

A plain call goes through the bare LangChain client, and pays for no writing to a cache. The replies are
scripted, so their lengths are assumptions. No model here thinks before it replies.
"""

import asyncio
import csv
import json
import os
import random
import re
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from langchain.chat_models import init_chat_model

import ripieno
from ripieno.methods.examining import AGAINST_FILES
from support.scripted import claim, final, findings, quoting, role_of, shared_claim
from support.servers import clean_environment

from . import Figure
from .billing import TOKEN, BillingMock, Claude, Gemini, NewerOpenAI, OlderOpenAI
from .timing import RIPIENO, command

PROVIDERS = {
    "claude-sonnet-5": Claude,
    "gpt-6-sol": NewerOpenAI,
    "gpt-5.4": OlderOpenAI,
    "gemini-3.5-flash": Gemini,
}
ROWS = 2000
AT_ONCE = 64
READING_SECONDS, WRITING_SECONDS = 1.0, 3.0

_WORDS = ["tenant", "landlord", "shall", "notice", "premises", "repair", "within", "period", "each", "term"]
_chance = random.Random(0)


def prose(tokens: int) -> str:
    """Sentences of 20 words, a line each."""
    lines, length = [], 0
    while length < tokens * TOKEN:
        lines.append(f"{' '.join(_chance.choices(_WORDS, k=20)).capitalize()}.")
        length += len(lines[-1]) + 1
    return "\n".join(lines)


RENT = "The rent is 11,400 a year."
DOCUMENT = f"{prose(25_000)}\n{RENT}\n{prose(25_000)}"
SENTENCES = DOCUMENT.splitlines()[:15]
TEXT = " ".join(SENTENCES)
"""300 words, with a claim in each sentence. A second draft is as long."""
REASONING = prose(100)
CODEBOOK = prose(3000)
LABELS = ["billing", "delivery", "returns", "account", "other"]
EXACT, SUMMARY, RECALLED = "What is the rent for a year?", "Summarise this lease.", "Who was Ada Lovelace?"
TICKET = "Label this ticket: {text}"


def script(texts: list[str]) -> str:
    role, asked = role_of(texts), texts[-1]
    if role == "plan":
        return "fact" if EXACT in asked else "reference" if RECALLED in asked else "text"
    if role == "examiner":
        return _examination(asked)
    if EXACT in asked:
        return (
            quoting(f"{REASONING * (role == 'cot')}\n{final('11,400')}", RENT) if "FINAL" in asked else RENT
        )
    if TICKET.removesuffix("{text}") not in asked:
        return TEXT
    if role == "cot":
        return f"{REASONING}\n{final(LABELS[0])}"
    if "JSON" not in asked:
        return LABELS[0]
    return json.dumps({"final_value": LABELS[0], "remarks": [], "guess": False, "certainty": 90})


def _examination(asked: str) -> str:
    """An entry for each sentence, with five words for the claim and for each quote."""
    passages = re.findall(r"^\[(\d+)\] (.*)", asked, re.MULTILINE)
    claims = [
        (int(number), " ".join(sentence.split()[:5]))
        for number, passage in passages
        for sentence in passage.split(". ")
    ]
    if AGAINST_FILES in asked:
        return findings(*(claim(number, words, "stated", words) for number, words in claims))
    return findings(*(shared_claim(number, words, agree={1: words, 2: words}) for number, words in claims))


def measure() -> list[Figure]:
    figures: list[Figure] = []
    for name, kind in PROVIDERS.items():
        with kind(name, script) as mock, _as_the_only_provider(mock):
            measured = asyncio.run(_measure(mock))
        figures += [(f"{name}: {what}", ratio, target) for what, ratio, target in measured]
    return figures


@contextmanager
def _as_the_only_provider(mock: BillingMock) -> Iterator[None]:
    with TemporaryDirectory() as folder, chdir(folder):
        own = {"RIPIENO_HOME": folder, "RIPIENO_MODEL": mock.model, **mock.env}
        with patch.dict(os.environ, clean_environment(**own), clear=True):
            yield


async def _measure(mock: BillingMock) -> list[Figure]:
    await ripieno.aask("Hello.", strategy="standard")  # So that no import is timed.
    mock.reading_seconds, mock.writing_seconds = READING_SECONDS, WRITING_SECONDS
    exact, seconds = await _question(mock, EXACT, DOCUMENT, calls=3)
    summary, _ = await _question(mock, SUMMARY, f"Another lease.\n{DOCUMENT}", calls=3)
    recalled, _ = await _question(mock, RECALLED, "", calls=5)
    mock.reading_seconds, mock.writing_seconds = 0.05, 0.05
    plain = await _plain(mock, [f"{CODEBOOK}\n\n{TICKET.format(text=text)}" for text in _tickets()])
    in_system = await _labels(mock, "--system", CODEBOOK, "--template", TICKET)
    in_template = await _labels(mock, "--template", f"{CODEBOOK}\n\n{TICKET}")
    for_labels = "at most 1" * isinstance(mock, Claude)
    return [
        ("an exact question on 50,000 tokens, against one plain call's bill", exact, "at most 1.5"),
        ("a summary of them, examined", summary, "at most 1.7"),
        ("a recalled text of 300 words, cross-checked", recalled, "at most 3.5"),
        (f"{ROWS:,} labels with a codebook of 3,000 tokens in `--system`", in_system / plain, for_labels),
        ("the same with the codebook in `--template`", in_template / plain, for_labels),
        ("the exact question's time, against its plan and two attempts at once", seconds, ""),
    ]


async def _question(mock: BillingMock, question: str, document: str, *, calls: int) -> tuple[float, float]:
    """Its bill against a plain call's, and its time against that of two calls in turn."""
    plain = await _plain(mock, [f"{document}\n\n{question}".strip()])
    mock.forget()
    started = time.perf_counter()
    result = await ripieno.aask(question, files={"lease.txt": document} if document else None)
    seconds = time.perf_counter() - started
    assert (result["status"], len(mock.bills)) == ("agreed", calls), result
    assert abs((result["usage"]["cost"] or 0) - mock.dollars) < 1e-9, "The reported cost is not the bill."
    return mock.dollars / plain, seconds / (2 * (READING_SECONDS + WRITING_SECONDS))


async def _plain(mock: BillingMock, prompts: list[str]) -> float:
    mock.forget()
    unmarked: Any = {"prompt_cache_options": {"mode": "explicit"}} if isinstance(mock, NewerOpenAI) else {}
    url = next(value for name, value in mock.env.items() if name.endswith("URL"))
    chat: Any = init_chat_model(mock.model, base_url=url, **unmarked)
    await chat.abatch(prompts, {"max_concurrency": AT_ONCE})
    return mock.dollars


def _tickets() -> list[str]:
    return [f"Order {row}: {SENTENCES[row % len(SENTENCES)]}" for row in range(ROWS)]


async def _labels(mock: BillingMock, *options: str) -> float:
    mock.forget()
    with TemporaryDirectory() as folder:
        table, out = Path(folder, "tickets.csv"), Path(folder, "labels.csv")
        await asyncio.to_thread(table.write_text, "\n".join(["text", *_tickets()]))
        choices = (f"--choice={label}" for label in LABELS)
        await command(RIPIENO, "batch", table, *choices, "-j", AT_ONCE, "--out", out, *options)
        rows = csv.DictReader((await asyncio.to_thread(out.read_text, "utf-8-sig")).splitlines())
    assert [row["answer"] for row in rows] == [LABELS[0]] * ROWS and len(mock.bills) == 2 * ROWS
    return mock.dollars
