"""The official MCP client drives `ripieno mcp`: in this process, and where that matters as a program."""

import asyncio
import json
import os
import signal
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters

from ripieno.server.mcp import consulting, stdio
from support.command_line import COMMAND, cli
from support.openai_mock import HANG, KEY, error
from support.pictures import encoded, noise, picture
from support.scripted import claim, final, findings, program, role_of, rulings
from support.servers import wait_until

LEASE = "The rent is 950 a month.\nPets are not allowed."
CANARY = "canary-5e1d"
DOUBLE = "def double(n):\n    return n + 2\n"
TESTS = program("from solution import double\ndef test_it():\n    assert double(5) == 10")


def by_role(anyone=None, **replies):
    def reply(body):
        role = role_of([str(message["content"]) for message in body["messages"]])
        return {"plan": "fact", **replies}.get(role, anyone or final(42))

    return reply


@pytest.fixture(autouse=True)
def model(openai):
    openai.reply = by_role()
    return openai


@pytest.fixture
def project(tmp_path):
    files = {
        "project/docs/lease.txt": LEASE,
        "project/double.py": DOUBLE,
        "project/docs/.notes": CANARY,
        "project/.git/config": CANARY,
        "project/docs/id_rsa": CANARY,
        "project/docs/deploy.txt": f"-----BEGIN RSA PRIVATE KEY-----\n{CANARY}",
        "project-other/private.txt": CANARY,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    folder = tmp_path / "project"
    (folder / "docs/out.txt").symlink_to(tmp_path / "project-other/private.txt")
    (folder / "docs/plain.txt").symlink_to(folder / ".git/config")
    (folder / "elsewhere").symlink_to(tmp_path / "project-other")
    (folder / "chart.png").write_bytes(encoded(noise(8)))
    return folder


@asynccontextmanager
async def connected(*folders, **flags):
    async with Client(stdio.create_server(flags, folders), mode="legacy") as client:
        yield client


async def called(tool="ask", *, folders=(), flags=None, **arguments):
    async with connected(*folders, **flags or {}) as client:
        return await client.call_tool(tool, {"question": "What is it?", **arguments})


def text(result):
    (block,) = result.content
    return block.text


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def test_the_tools_are_read_only_and_describe_each_argument_and_the_folders(project):
    async with connected(project) as client:
        tools = (await client.list_tools()).tools
        with pytest.raises(MCPError, match="no tool 'other'"):
            await client.call_tool("other", {})
    assert [tool.name for tool in tools] == ["ask", "second_opinion"]
    for tool in tools:
        assert tool.annotations.read_only_hint and str(project) in tool.description
        assert all(one["description"] for one in tool.input_schema["properties"].values())


async def test_an_answer_comes_with_its_status_and_cost_and_no_transcript():
    result = await called(form=None)
    reply = result.structured_content
    assert (reply["answer"], reply["status"], reply["models"]) == ("42", "agreed", ["openai:mock"])
    assert 0.5 < reply["confidence"] < 1
    assert "steps" not in reply and not result.is_error
    assert text(result).startswith("Status: agreed. Independent evidence") and "Answer:\n42" in text(result)
    assert text(result).endswith("3 model calls, 30 tokens in, 15 out, price unknown (openai:mock).")


async def test_a_value_is_checked_by_attempts_that_never_see_it(model):
    result = await called("second_opinion", draft="4711", form="exact", flags={"sandbox": "off"})
    assert (result.structured_content["answer"], result.structured_content["status"]) == ("4711", "disputed")
    assert "42" in result.structured_content["doubts"][0]["text"] and "4711" not in str(model.requests)


async def test_a_texts_doubts_name_their_passages_and_its_sources_their_places(model):
    rent = claim(1, "950 a month", "stated", "rent is 950 a month")
    model.reply = by_role(examiner=findings(rent, claim(2, "Cats", "contradicted", "Pets are not allowed")))
    draft = "Rent is 950 a month. Cats are welcome."
    result = await called("second_opinion", draft=draft, texts={"lease.txt": LEASE}, form="text")
    assert [doubt["about"] for doubt in result.structured_content["doubts"]] == ["Cats"]
    assert '"Cats", but lease.txt, line 2' in text(result) and draft not in text(result)
    assert 'lease.txt, line 1: "rent is 950 a month" (for "950 a month")' in text(result)


async def test_a_doubted_figure_is_shown_in_its_sentence_even_without_cross_checks(model):
    asked = {"draft": "Welcome. The rent is 905 a month.", "texts": {"lease.txt": LEASE}, "form": "text"}
    result = await called("second_opinion", flags={"cross_check": False}, **asked)
    assert '- In "The rent is 905 a month.":' in text(result) and not model.requests


async def test_code_in_a_file_comes_back_with_its_tests_and_the_failing_case(model, project):
    model.reply = by_role(tester=TESTS, arbiter=rulings("code"))
    result = await called("second_opinion", folders=[project], draft_file="double.py", form="code")
    reply = result.structured_content
    assert (reply["answer"], reply["status"], [*reply["outputs"]]) == (
        DOUBLE,
        "disputed",
        ["test_solution.py"],
    )
    assert "7 == 10" in text(result) and "def test_it" in text(result) and not result.is_error


async def test_a_schema_gives_data_and_a_draft_that_fails_it_is_a_verdict(model):
    model.reply = '{"rent": 950}'
    schema = {"type": "object", "properties": {"rent": {"type": "integer"}}, "required": ["rent"]}
    assert (await called(schema=schema)).structured_content["data"] == {"rent": 950}
    result = await called("second_opinion", schema=schema, draft="{}")
    assert text(result).startswith("Status: unanswered") and "not valid" in text(result)
    assert not result.is_error


async def test_a_file_that_is_too_long_to_return_is_named(model):
    code = "open('big.txt', 'w').write('x' * 30000); open('small.txt', 'w').write('y'); ans = 6 * 7"
    model.reply = by_role(program=program(code))
    reply = (await called(form="exact", flags={"agents": ["program"]})).structured_content
    assert reply["outputs"] == {"small.txt": "y"} and "big.txt" in reply["remarks"][-1]


async def test_a_folder_is_read_without_what_is_private_and_the_caller_is_told(model, project):
    result = await called(folders=[project], files=["docs", str(project / "double.py")])
    sent = str(model.requests)
    assert "Pets are not allowed" in sent and "def double" in sent and CANARY not in sent
    (remark,) = result.structured_content["remarks"]
    assert all(name in remark for name in (".notes", "id_rsa", "deploy.txt", "out.txt", "plain.txt"))


async def test_any_of_the_folders_may_be_read(model, project):
    other = project.with_name("project-other")
    assert not (await called(folders=[project, other], files=[str(other / "private.txt")])).is_error
    assert CANARY in str(model.requests)


async def test_an_image_is_a_path_or_a_data_url(model, project):
    assert not (await called(folders=[project], images=["chart.png", picture(9)], form="text")).is_error
    assert str(model.requests[0]).count("data:image/png") == 2


@pytest.mark.parametrize(
    ("path", "told"),
    [
        ("../project-other/private.txt", "leads outside"),
        ("../project-other/absent.txt", "leads outside"),
        ("..", "leads outside"),
        ("docs/out.txt", "leads outside"),
        ("elsewhere", "leads outside"),
        ("elsewhere/private.txt", "leads outside"),
        ("docs/.notes", "hidden"),
        (".git", "hidden"),
        (".git/config", "hidden"),
        ("docs/plain.txt", "hidden"),
        ("docs/id_rsa", "keys"),
        ("docs/deploy.txt", "keys"),
        ("absent.txt", "no file"),
        ("a\0b", "can't be a path"),
        ("", "is wrong"),
    ],
)
async def test_a_path_is_refused_in_every_argument_that_takes_one(model, project, path, told):
    async with connected(project) as client:
        for named in (
            {"files": [path], "draft": "1"},
            {"images": [path], "draft": "1"},
            {"draft_file": path},
        ):
            result = await client.call_tool("second_opinion", {"question": "Why?", **named})
            assert result.is_error and told in text(result) and CANARY not in text(result)
    assert not model.requests


async def test_with_no_folder_no_file_is_opened_even_in_the_working_one(model):
    Path("lease.txt").write_text(LEASE)
    result = await called(files=["lease.txt"])
    assert result.is_error and "without --folder" in text(result) and not model.requests


@pytest.mark.parametrize(
    ("tool", "arguments", "told"),
    [
        ("ask", {"question": None}, "question is wrong: field required"),
        ("ask", {"question": " "}, "question is empty"),
        ("ask", {"files": "double.py"}, "files is wrong"),
        ("ask", {"form": "poem"}, "'exact', 'text' or 'code'"),
        ("ask", {"files": ["double.py"], "texts": {"double.py": "x"}}, "both named double.py"),
        ("ask", {"texts": {"../up.txt": "x"}}, "up.txt"),
        ("ask", {"images": ["double.py"]}, "not a whole PNG"),
        ("ask", {"images": ["chart.png"] * 17}, "limit is 16"),
        ("ask", {"schema": {"type": "nothing"}}, "schema"),
        ("ask", {"draft": "1"}, "no argument 'draft'"),
        ("ask", {"model": "openai:other"}, "no argument 'model'"),
        ("ask", {"agents": ["cot=openai:other"]}, "no argument 'agents'"),
        ("ask", {"check": "def check(answer): ..."}, "no argument 'check'"),
        ("ask", {"mcp": "mcp.json"}, "no argument 'mcp'"),
        ("ask", {"max_calls": 6}, "max_calls of at most 5"),
        ("ask", {"max_calls": 0}, "max_calls is wrong"),
        ("ask", {"timeout": 301}, "timeout of at most 300"),
        ("second_opinion", {}, "either draft or draft_file"),
        ("second_opinion", {"draft": "1", "draft_file": "double.py"}, "either draft or draft_file"),
        ("second_opinion", {"draft": ""}, "draft is empty"),
        ("second_opinion", {"draft_file": "docs"}, "Can't read"),
        ("second_opinion", {"draft_file": "chart.png"}, "UTF-8"),
    ],
)
async def test_bad_input_is_a_tool_error_before_any_call(model, project, tool, arguments, told):
    result = await called(tool, folders=[project], flags={"max_calls": 5}, **arguments)
    assert result.is_error and told in text(result) and not model.requests


@pytest.mark.parametrize("limit", [{"flags": {"max_calls": 1}}, {"max_calls": 1}])
async def test_the_operators_budget_holds_and_a_caller_may_lower_it(model, limit):
    result = await called(form="exact", **limit)
    assert (result.structured_content["status"], len(model.requests)) == ("answered", 1)


async def test_a_call_is_bounded_by_default_and_the_operator_may_allow_more(model, monkeypatch):
    monkeypatch.setitem(consulting.DEFAULT_LIMITS, "timeout", 0.2)
    model.reply = HANG
    result = await called()
    assert result.is_error and "timeout" in text(result)
    model.reply, model.delay = by_role(), 0.3
    assert not (await called(flags={"timeout": 60}, choices=["42", "43"])).is_error


async def test_a_providers_failure_is_a_tool_error_with_its_cost_and_no_key(model):
    model.reply = by_role(error(400, f"The key {KEY} may not do that."))
    result = await called()
    assert result.is_error and "may not do that" in text(result) and KEY not in text(result)
    assert "Spent before that: 1 model call," in text(result)


async def test_an_unforeseen_fault_goes_to_the_log_without_the_key(monkeypatch, capsys):
    def broken(*_):
        raise RuntimeError(f"It broke on {KEY}.")

    monkeypatch.setattr(consulting, "open_inputs", broken)
    result = await called()
    assert result.is_error and "log has the cause" in text(result)
    assert "It broke on [key]." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ({"max_calls": 0}, "max_calls is wrong"),
        ({"model": "google_genai:any"}, "needs a key"),
        ({"mcp": {"shop": {"command": "never-started"}}, "allow_tools": ["*"]}, "without --allow-tool"),
    ],
)
async def test_a_fault_in_the_set_up_is_told_to_the_caller_and_the_log(flags, told, capsys):
    result = await called(flags=flags)
    assert result.is_error and told in text(result) and told in capsys.readouterr().err


async def test_without_a_model_the_embedded_one_does_not_stand_in(monkeypatch):
    for name in ("RIPIENO_MODEL", "OPENAI_API_KEY"):
        monkeypatch.delenv(name)
    assert "No model is set" in text(await called())


async def test_progress_goes_on_while_a_model_is_silent(model, monkeypatch):
    monkeypatch.setattr(stdio, "HEARTBEAT_SECONDS", 0.02)
    model.reply, heard = HANG, []

    async def hear(progress, total, message):
        heard.append(message)

    async with connected() as client:
        call = asyncio.create_task(client.call_tool("ask", {"question": "Why?"}, progress_callback=hear))
        await until(lambda: model.in_flight)
        before = len(heard)
        await until(lambda: len(heard) > before + 2)
        call.cancel()
    assert heard[-1] == heard[-2] != heard[0]


@pytest.mark.parametrize("folder", ["", "absent"])
def test_a_folder_must_be_one(folder):
    ran = cli("mcp", "--folder", folder)
    assert (ran.exit_code, ran.stdout) == (2, "") and "is not a folder" in ran.stderr


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_program_answers_reports_and_stops_a_cancelled_call_beside_another(model, project, mode):
    usual, heard = by_role(), []
    model.reply = lambda body: HANG if "Wait" in str(body) else usual(body)

    async def hear(progress, total, message):
        heard.append((progress, message))

    arguments = ["mcp", "--folder", "project", "--max-calls", "4"]
    server = StdioServerParameters(command=COMMAND, args=arguments, env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        waiting = asyncio.create_task(client.call_tool("ask", {"question": "Wait.", "form": "exact"}))
        await until(lambda: model.in_flight == 2)
        asked = {"question": "How many?", "files": ["docs/lease.txt"]}
        result = await client.call_tool("ask", asked, progress_callback=hear)
        assert (result.structured_content["answer"], model.in_flight) == ("42", 2)
        waiting.cancel()
        await until(lambda: not model.in_flight)
        checked = await client.call_tool("second_opinion", {"question": "How many?", "draft": "42"})
        assert checked.structured_content["status"] == "agreed"
        assert "at most 4" in text(await client.call_tool("ask", asked | {"max_calls": 5}))
    assert [progress for progress, _ in heard] == [*range(1, len(heard) + 1)]
    assert any("cot" in message for _, message in heard)
    assert sum("Wait" in str(request) for request in model.requests) == 2


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["input closed", "both closed", "interrupted"])
def test_the_program_writes_only_the_protocol_and_ends_with_its_client(model, ending):
    model.reply = lambda body: HANG if "Wait" in str(body) else "Half a character: \ud83d"
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([COMMAND, "mcp", "--form", "text"], text=True, **pipes) as process:

        def send(method, **fields):
            print(json.dumps({"jsonrpc": "2.0", "method": method, **fields}), file=process.stdin, flush=True)

        try:
            send("initialize", id=0, params=hello)
            assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "ripieno"
            send("notifications/initialized")
            for id, question in enumerate(["Wait.", "Greet me."], start=1):
                send("tools/call", id=id, params={"name": "ask", "arguments": {"question": question}})
            assert "Half a" in json.loads(process.stdout.readline())["result"]["structuredContent"]["answer"]
            wait_until(lambda: model.in_flight)
            if ending == "both closed":
                process.stdout.close()
            process.send_signal(signal.SIGINT) if ending == "interrupted" else process.stdin.close()
            assert process.wait(60) == (-signal.SIGINT if ending == "interrupted" else 0)
        finally:
            process.kill()
        assert process.stdout.closed or all(json.loads(line)["id"] == 1 for line in process.stdout)
        assert "Traceback" not in process.stderr.read()
    wait_until(lambda: not model.in_flight)
