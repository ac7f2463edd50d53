"""Providers' prompt caches, through the real clients, on mocks that bill by the published rules."""

import asyncio
import json
from contextlib import ExitStack
from dataclasses import replace

import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.caches import InMemoryCache
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI

import ripieno
from ripieno.benchmarks.billing import Claude, Gemini, NewerOpenAI, OlderOpenAI
from ripieno.benchmarks.bills import CODEBOOK, EXACT, LABELS, RENT, SUMMARY, TEXT, TICKET, prose, script
from ripieno.evals.scoring.grader import grade
from ripieno.methods import conductor
from ripieno.models import gate, prompt_cache
from ripieno.models.beginnings import text_block
from ripieno.models.call import Call, Sharing
from ripieno.models.prices import CacheUse, price
from ripieno.models.tokens import estimate_tokens
from ripieno.runs.jobs import SampleJob
from ripieno.runs.remote import _input_and_settings
from ripieno.runs.tables.template import Template
from ripieno.runs.variants import Variant
from ripieno.runtime.journal import call_name
from ripieno.state.settings import Settings
from support.anthropic_mock import AnthropicMock
from support.mock_server import DROP, HANG, Events
from support.openai_mock import OpenAIMock, error, streamed
from support.pictures import blank
from support.responses_mock import response
from support.scripted import consult, final, role_of, scripted

LEASE = {"lease.txt": f"{TEXT}\n{RENT}\n{prose(6000)}"}
MARKING = [(Claude, "claude-sonnet-5"), (NewerOpenAI, "gpt-6-sol")]
ALL = [*MARKING, (OlderOpenAI, "gpt-5.4"), (Gemini, "gemini-3.5-flash")]


@pytest.fixture
def provider(monkeypatch):
    with ExitStack() as stack:

        def start(kind=Claude, name="claude-sonnet-5", script=script, **timing):
            mock = stack.enter_context(kind(name, script, **{"reading_seconds": 0.03, **timing}))
            for variable, value in {**mock.env, "RIPIENO_MODEL": mock.model}.items():
                monkeypatch.setenv(variable, value)
            return mock

        yield start


def uses(mock):
    """What each call with a long prompt did with the cache."""
    long = (bill for bill in mock.bills if bill.input > 1500)
    return ["read" if bill.read > 1000 else "wrote" if bill.written else "plain" for bill in long]


def first_use(mock):
    return "wrote" if mock.bills_writing() else "plain"


def is_unmarked(body):
    return "cache" not in json.dumps(body)


@pytest.mark.parametrize(("kind", "name"), ALL)
@pytest.mark.parametrize("question", [EXACT, SUMMARY])
def test_a_long_file_is_paid_for_once(provider, kind, name, question):
    mock = provider(kind, name)
    result = ripieno.ask(question, files=LEASE)
    assert result["status"] == "agreed"
    assert uses(mock) == [first_use(mock), "read"]
    assert result["usage"]["cost"] == pytest.approx(mock.dollars)


@pytest.mark.parametrize(("kind", "name"), MARKING)
@pytest.mark.parametrize(
    "keywords",
    [
        {"strategy": "standard"},
        {"form": "text", "cross_check": False},
        {"form": "exact", "max_calls": 1},
        {"strategy": "standard", "preamble": ""},
    ],
)
def test_what_is_used_once_is_not_written(provider, kind, name, keywords):
    mock = provider(kind, name)
    ripieno.ask(EXACT, files=LEASE, **keywords)
    assert uses(mock) == ["plain"]
    assert not mock.requests[-1].get("stream")


def test_files_are_not_written_for_an_examiner_on_another_model(provider):
    mock = provider()
    ripieno.ask(SUMMARY, files=LEASE, judge_model="anthropic:claude-opus-5")
    assert uses(mock) == ["plain", "plain"]
    assert "format" in mock.requests[-1]["output_config"]


@pytest.mark.parametrize(("kind", "name"), ALL)
def test_short_prompts_go_at_once_as_they_are(provider, kind, name):
    mock = provider(kind, name, reading_seconds=0.1)
    ripieno.ask(EXACT, files={"lease.txt": RENT})
    assert mock.peak == 2
    assert all(is_unmarked(body) and not body.get("stream") for body in mock.requests[1:])


@pytest.mark.parametrize(
    "keywords",
    [
        {"question": f"{LEASE['lease.txt']}\n\n{EXACT}"},
        {"question": EXACT, "system": CODEBOOK},
        {"question": EXACT, "messages": [("user", LEASE["lease.txt"]), ("assistant", "I have read it.")]},
        {"question": TICKET, "files": LEASE, "choices": LABELS},
        {"question": EXACT, "files": LEASE, "agents": ["cot", "program"]},
        {"question": f"{LEASE['lease.txt']}\n\n{EXACT}", "agents": ["cot", "program"]},
        {"question": EXACT, "images": [blank(1200, 1200)] * 2, "agents": ["cot", "standard"]},
    ],
    ids=["pasted", "system", "chat", "choices", "program", "pasted for a program", "images"],
)
def test_attempts_share_whatever_is_long(provider, keywords):
    mock = provider()
    ripieno.ask(**keywords, max_calls=2 + ("choices" not in keywords))
    assert uses(mock) == ["wrote", "read"]


def test_a_beginning_that_a_second_question_has_is_kept_for_the_third(provider):
    mock = provider()
    for number in range(3):
        ripieno.ask(f"Question {number}", system=CODEBOOK, strategy="standard")
    assert uses(mock) == ["plain", "wrote", "read"]


@pytest.mark.parametrize(("kind", "name"), MARKING)
def test_a_conductor_reads_its_earlier_rounds(provider, kind, name):
    def directing(texts):
        is_done = len(texts) > 10
        return TEXT if role_of(texts) != "conductor" else final(1) if is_done else consult("Law", "Read.")

    mock = provider(kind, name, directing)
    ripieno.ask(EXACT, files=LEASE, strategy="meta")
    bills = [bill for bill in mock.bills if bill.input > 1500]
    assert uses(mock) == ["wrote", "read", "read", "read"]
    assert bills[1].read < bills[2].read < bills[3].read
    assert mock.messages(mock.requests[0])[0][0].text.startswith(conductor.ROLE)


def test_autos_conductor_reads_the_files_that_the_attempts_wrote(provider):
    answers = iter(range(100))
    mock = provider(script=lambda texts: "fact" if role_of(texts) == "plan" else final(next(answers)))
    result = ripieno.ask(EXACT, files=LEASE)
    assert "conductor" in {step["kind"] for step in result["steps"]}
    assert uses(mock) == ["wrote", *["read"] * (len(uses(mock)) - 1)]


async def label_rows(count, **keywords):
    template = Template(f"{CODEBOOK}\n\n{TICKET}")
    rows = (
        ripieno.aask(
            template.fill(lambda _, row=row: f"row {row}"),
            preamble=template.preamble,
            choices=LABELS,
            files={f"{row}.txt": f"{row} {prose(1500)}"},
            **keywords,
        )
        for row in range(count)
    )
    return await asyncio.gather(*rows)


@pytest.mark.parametrize(("kind", "name"), MARKING)
async def test_a_templates_codebook_is_written_once_for_each_kind_of_attempt(provider, kind, name):
    mock = provider(kind, name)
    await label_rows(4)
    assert sorted(uses(mock)) == ["read"] * 6 + ["wrote"] * 2
    assert max(bill.written for bill in mock.bills) < 3500  # And no row's own file with it.
    assert (
        sum(
            "final_value" in json.dumps(body.get("output_config", body.get("response_format")))
            for body in mock.requests
        )
        == 4
    )


@pytest.mark.parametrize(
    ("template", "preamble"),
    [
        ("Rules.\n\nTicket:\n\n{text}\n\nMore.", "Rules.\n\n"),
        ("One {{rule}}.\r\nTicket: {text}", "One {rule}.\n"),
        ("One rule. Label: {text}", "One rule. "),
        ("Rules.\n\nWhat is the total?", "Rules.\n\n"),
        ("{text} Rules.", ""),
        ("字" * 600 + "{text}", "字" * 100),
    ],
)
def test_a_templates_preamble_leaves_the_words_that_lead_up_to_the_row(template, preamble):
    assert Template(template).preamble == preamble
    assert Template(template).fill(str).replace("\r\n", "\n").startswith(preamble)


def test_the_others_start_at_the_first_token_and_not_at_the_last(provider):
    mock = provider()
    streamed, asked = mock.stream, asyncio.Event()

    def stream(text, bill):
        return Events([asked.wait() if item == 0.0 else item for item in streamed(text, bill).items])

    def noting(texts):
        if len(mock.requests) == 3:
            asked.set()
        return script(texts)

    mock.stream, mock.script = stream, noting
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prompt_cache, "LEAST_PATIENCE_SECONDS", 60)
        assert ripieno.ask(EXACT, files=LEASE, timeout=20)["status"] == "agreed"
    assert uses(mock) == ["wrote", "read"]


def failing_first(failure):
    failures = [failure]
    return lambda texts: failures.pop() if failures and role_of(texts) != "plan" else script(texts)


def test_when_the_first_call_fails_another_goes_first(provider, monkeypatch):
    monkeypatch.setattr(prompt_cache, "LEAST_PATIENCE_SECONDS", 600)
    mock = provider(script=failing_first(error(500)))
    assert ripieno.ask(EXACT, files=LEASE)["status"] == "agreed"
    assert uses(mock) == ["wrote", "read"]


@pytest.mark.parametrize("ending", ["hangs", "is cancelled"])
async def test_a_first_call_that_never_answers_holds_nobody(provider, monkeypatch, ending):
    monkeypatch.setattr(prompt_cache, "LEAST_PATIENCE_SECONDS", 0.1 if ending == "hangs" else 600)
    monkeypatch.setattr(prompt_cache, "TOKENS_A_SECOND", 1e9)
    mock = provider(script=failing_first(HANG))
    first = asyncio.create_task(label_rows(1, strategy="cot"))
    while not mock.requests:
        await asyncio.sleep(0.01)
    others = asyncio.create_task(label_rows(2, strategy="cot"))
    if ending == "is cancelled":
        await asyncio.sleep(0.1)
        first.cancel()
    assert [one["answer"] for one in await asyncio.wait_for(others, 30)] == [LABELS[0]] * 2
    first.cancel()


def test_on_flex_the_others_wait_out_the_providers_queue(provider, monkeypatch):
    monkeypatch.setattr(prompt_cache, "LEAST_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(prompt_cache, "TOKENS_A_SECOND", 1e9)
    mock = provider(NewerOpenAI, "gpt-6-sol", reading_seconds=0.2)
    ripieno.ask(EXACT, files=LEASE, form="exact", agents=["cot", "standard"], service_tier="flex")
    assert uses(mock) == ["wrote", "read"]


async def test_a_call_that_thinks_less_writes_nothing_that_the_others_can_read(provider):
    mock = provider(NewerOpenAI, "gpt-6-sol")
    prompt = [HumanMessage([text_block(CODEBOOK, "batch"), text_block(EXACT)])]
    call = Call(mock.model, prompt, reasoning_effort="high", sharing=Sharing(1, is_expected=False))
    await gate.send(replace(call, is_brief=True))
    await asyncio.gather(gate.send(call), gate.send(call))
    assert uses(mock) == ["wrote", "wrote", "read"]


SERVER_ERROR = {"error": {"message": "The server had an error.", "type": "server_error", "code": None}}
OVERLOADED = 'event: error\ndata: {"type": "error", "error": {"type": "overloaded_error"}}\n\n'


@pytest.mark.parametrize(
    ("model", "mock", "events"),
    [
        ("openai:gpt-6-sol", OpenAIMock, [*streamed("Half").items[:2], DROP]),
        ("openai:gpt-6-sol", OpenAIMock, [*streamed("Half").items[:2], SERVER_ERROR]),
        ("anthropic:claude-sonnet-5", AnthropicMock, [OVERLOADED]),
    ],
)
async def test_a_first_call_whose_stream_fails_is_sent_again_with_its_marks(serve, ask, model, mock, events):
    server = serve(Events(events), "4", mock=mock)
    prompt = [HumanMessage([text_block(CODEBOOK, "batch"), text_block(EXACT)])]
    assert (await ask(model, prompt, sharing=Sharing(1, is_expected=False), reply_tokens=100)).text == "4"
    marked = [len(body["messages"][0]["content"][0]) > len(text_block("")) for body in server.requests]
    assert marked == [True, True]


async def test_a_graders_prompt_is_not_written(provider):
    mock = provider(NewerOpenAI, "gpt-6-sol", lambda texts: "1")
    await grade("{case}", {"answer": CODEBOOK}, mock.model, Settings())
    assert uses(mock) == ["plain"]


@pytest.mark.parametrize("name", ["llama-3.3-70b", "anthropic/claude-sonnet-5"])
def test_a_compatible_server_is_sent_plain_texts_at_once(monkeypatch, name):
    with OpenAIMock(final(1), delay=0.1) as server:
        for variable, value in server.env.items():
            monkeypatch.setenv(variable, value)
        ripieno.ask(EXACT, files=LEASE, system=CODEBOOK, choices=["1", "2"], model=f"openai:{name}")
    assert server.peak == 2
    assert sum("response_format" in body for body in server.requests) == 1
    for body in server.requests:
        assert is_unmarked(body) and not body["stream"]
        assert all(isinstance(message["content"], str) for message in body["messages"])


@pytest.mark.parametrize("complaint", ["Unknown parameter: prompt_cache_options", "Invalid request."])
def test_a_gateway_that_refuses_marks_gets_no_more(monkeypatch, complaint):
    with OpenAIMock(lambda body: final(1) if is_unmarked(body) else error(400, complaint)) as server:
        for variable, value in {**server.env, "RIPIENO_MODEL": "openai:gpt-6-sol"}.items():
            monkeypatch.setenv(variable, value)
        assert ripieno.ask(EXACT, files=LEASE, form="exact", sandbox="off")["answer"] == "1"
        server.requests.clear()
        ripieno.ask(EXACT, files=LEASE, form="exact", sandbox="off")
    assert all(map(is_unmarked, server.requests))


def test_a_users_own_model_is_given_the_same_words_in_one_text():
    model = scripted(final(1))
    ripieno.ask(
        f"{CODEBOOK}\n\n{EXACT}", preamble=f"{CODEBOOK}\n\n", system=CODEBOOK, strategy="cot", model=model
    )
    ripieno.ask(f"{CODEBOOK}\n\n{EXACT}", system=CODEBOOK, strategy="cot", model=model)
    with_preamble, without = ([message.content for message in prompt] for prompt in model.prompts)
    assert with_preamble == without
    assert all(isinstance(content, str) for content in without)


@pytest.mark.parametrize(
    ("options", "expected"), [({}, ["wrote", "read"]), ({"cache": InMemoryCache()}, ["plain", "plain"])]
)
def test_a_users_own_claude_is_marked_unless_langchain_caches_it(provider, options, expected):
    mock = provider()
    ripieno.ask(EXACT, files=LEASE, model=ChatAnthropic(model=mock.name, **options))
    assert uses(mock) == expected


def test_a_budget_allows_for_the_price_of_writing(provider):
    mock = provider()
    rows = {"system": CODEBOOK, "preamble": "", "strategy": "standard"}
    read = estimate_tokens([HumanMessage(CODEBOOK)])
    result = ripieno.ask(EXACT, **rows, max_cost=1.5 * price(mock.model, read, 0))
    most = price(mock.model, read, mock.requests[0]["max_tokens"], cache=CacheUse(written=read))
    assert result["usage"]["cost"] < most <= 1.5 * price(mock.model, read, 0)


def test_marks_reach_the_responses_api():
    with OpenAIMock(lambda body: response(body, final(1))) as server:
        model = ChatOpenAI(model="gpt-6-sol", base_url=server.url, api_key="none", use_responses_api=True)
        ripieno.ask(
            EXACT, files=LEASE, system=CODEBOOK, form="exact", agents=["cot", "standard"], model=model
        )
    for body in server.requests:
        marked = [["prompt_cache_breakpoint" in block for block in one["content"]] for one in body["input"]]
        assert marked == [[True], [True, False]]
        assert body["prompt_cache_options"] == {"mode": "explicit"}
    assert len(server.requests) == 2 and len({body["prompt_cache_key"] for body in server.requests}) == 1


def test_a_batch_tells_its_rows_what_they_share(provider):
    mock = provider()
    rows = [{"text": f"row {row}"} for row in range(3)]
    ripieno.batch(rows, template=f"{CODEBOOK}\n\n{TICKET}", choices=LABELS, strategy="cot")
    assert uses(mock) == ["wrote", "read", "read"]


def test_a_preamble_reaches_a_server_as_an_input():
    job = SampleJob("task", "1", "row 1", Variant("auto", "auto", {}), "Rules. Row.", preamble="Rules. ")
    given, _ = _input_and_settings(job.question, job.arguments())
    assert given["preamble"] == "Rules. "


def test_a_journal_knows_a_prompt_however_it_is_cut():
    def name(content):
        return call_name(Call("openai:mock", [HumanMessage(content)]), [])

    assert name([text_block("Files.", "run"), text_block(" Question.")]) == name("Files. Question.")
