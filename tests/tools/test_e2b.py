import asyncio
import signal
import sys
from pathlib import Path

import pytest

from ripieno.state.errors import InputError, ServiceError
from ripieno.state.settings import Settings
from ripieno.tools.checks import rejection
from ripieno.tools.sandbox import Execution, e2b, require_sandbox, run_program
from support.e2b_mock import KEY, E2BMock

E2B = Settings(sandbox="e2b")


@pytest.fixture(autouse=True)
def mock(isolated, tmp_path, monkeypatch):
    server = E2BMock(tmp_path)
    monkeypatch.setenv("E2B_API_KEY", KEY)
    monkeypatch.setenv("E2B_API_URL", server.url)
    monkeypatch.setenv("E2B_SANDBOX_URL", server.url)
    monkeypatch.setattr(e2b, "BACKOFF_SECONDS", 0.001)
    yield server
    server.stop()


async def test_a_program_runs_with_its_files_and_no_internet_and_the_machine_is_killed(mock, monkeypatch):
    monkeypatch.setenv("E2B_DEBUG", "true")
    execution = await run_program("print('hi'); ans = open('é.txt').read()", E2B, {"é.txt": "ü"})
    assert execution == Execution("hi\n", "ü", None)
    assert mock.created[0]["allow_internet_access"] is False
    assert mock.created[0]["timeout"] == 70
    assert (mock.killed, mock.downloads) == (["machine1"], 0)


async def test_files_go_and_come_back_exactly_even_if_a_download_fails(mock):
    mock.faults["download"] = [502]
    data = bytes(range(256)) * 4000 + b"\r\n\n\r"
    code = "open('in/copy', 'wb').write(open('in/data', 'rb').read()[::-1]); open('note', 'w').write('x')"
    execution = await run_program(code, E2B, {"in/data": data, "json.py": "1 / 0"})
    assert execution == Execution("", None, None, {"in/copy": data[::-1], "note": b"x"})
    assert execution.opened == ("in/data",)
    assert [request["timeout"] for request in mock.created] == [72, 72]


@pytest.mark.parametrize(
    ("linking", "name"),
    [
        ("os.symlink(private + '/canary', 'link')", "link"),
        ("os.symlink(private, 'link')", "link"),
        ("os.mkfifo('pipe')", "pipe"),
        ("here = os.getcwd(); os.rmdir(here); os.symlink(private, here)", "../work"),
    ],
)
async def test_only_regular_files_come_back(tmp_path, linking, name):
    (private := tmp_path / "private").mkdir()
    (private / "canary").write_text("secret")
    execution = await run_program(f"import os; ans, private = 1, {str(private)!r}\n{linking}", E2B)
    assert (execution.result, execution.outputs) == ("1", {})
    assert repr(name) in execution.left_out


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import time; time.sleep(60)", "ran past 1 s"),
        ("bytearray(2**31)", "out of memory"),
        ("print('x' * 10**6)", "was cut"),
    ],
)
async def test_a_program_has_the_same_limits_as_a_local_one(mock, code, error):
    execution = await run_program(code, Settings(sandbox="e2b", program_seconds=1))
    assert error in execution.error
    assert mock.killed == ["machine1"]


async def test_a_check_runs_there():
    assert await rejection("def check(answer): return answer * 2", "no", "Q?", E2B, None) == "nono"


@pytest.mark.parametrize(
    ("path", "status"), [("/files", 502), ("/execute", 502), ("/execute", 404), ("/execute", None)]
)
async def test_a_machine_that_vanished_is_replaced(mock, path, status):
    mock.faults[path] = [status]
    assert (await run_program("ans = 1", E2B)).result == "1"
    assert len(mock.killed) == len(mock.created)


@pytest.mark.slow
@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(("path", "times"), [("/v2/sandboxes", 4), ("/files", 2), ("/execute", 2)])
async def test_a_busy_service_is_waited_for(mock, path, times, status):
    mock.faults[path] = [status] * times
    assert (await run_program("ans = 1", E2B)).result == "1"
    assert len(mock.killed) == len(mock.created)


@pytest.mark.parametrize(("path", "status", "machines"), [("/execute", 502, 3), ("/v2/sandboxes", 500, 0)])
async def test_an_outage_is_not_the_programs_error(mock, path, status, machines):
    mock.faults[path] = [status] * 20
    with pytest.raises(ServiceError, match="E2B failed"):
        await run_program("ans = 1", E2B)
    assert len(mock.killed) == len(mock.created) == machines


@pytest.mark.parametrize("path", ["/v2/sandboxes", "/execute"])
async def test_cancelling_kills_the_machine(mock, path):
    mock.held = path
    running = asyncio.create_task(run_program("ans = 1", E2B))
    assert await asyncio.to_thread(mock.holding.wait, 30)
    running.cancel()
    await asyncio.sleep(0.05)
    if path == "/v2/sandboxes":
        mock.release.set()
    async with asyncio.timeout(20):
        while not mock.killed:
            await asyncio.sleep(0.01)
    assert mock.killed == ["machine1"]


@pytest.mark.slow
async def test_ctrl_c_kills_the_machine(mock):
    mock.held = "/execute"
    script = (
        "import asyncio; from ripieno.state.settings import Settings; from ripieno.tools.sandbox import *\n"
        "asyncio.run(run_program('pass', Settings(sandbox='e2b')))"
    )
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, stderr=asyncio.subprocess.DEVNULL
    )
    assert await asyncio.to_thread(mock.holding.wait, 60)
    process.send_signal(signal.SIGINT)
    await process.wait()
    assert set(mock.killed) == {"machine1"}


async def test_a_bad_key_is_named_but_not_shown(monkeypatch):
    monkeypatch.setenv("E2B_API_KEY", "e2b_" + "bad0" * 10)
    with pytest.raises(ServiceError, match=r"Invalid API key.*E2B_API_KEY") as raised:
        await run_program("ans = 1", E2B)
    assert "bad0" not in str(raised.value)


async def test_no_key_is_refused(monkeypatch):
    monkeypatch.delenv("E2B_API_KEY")
    with pytest.raises(InputError, match="E2B_API_KEY"):
        await require_sandbox(E2B)


@pytest.mark.parametrize("name", ["E2B_API_URL", "E2B_SANDBOX_URL"])
async def test_a_key_from_the_shell_never_goes_where_dotenv_points(mock, monkeypatch, name):
    monkeypatch.delenv(name)
    Path(".env").write_text(f"{name}={mock.url}")
    with pytest.raises(InputError, match="same place"):
        await require_sandbox(E2B)


async def test_an_endpoint_from_dotenv_gets_the_key_from_dotenv(mock, monkeypatch):
    monkeypatch.delenv("E2B_SANDBOX_URL")
    monkeypatch.setenv("E2B_API_KEY", "e2b_" + "5" * 40)
    Path(".env").write_text(f"E2B_SANDBOX_URL={mock.url}\nE2B_API_KEY={KEY}")
    assert (await run_program("ans = 1", E2B)).result == "1"
