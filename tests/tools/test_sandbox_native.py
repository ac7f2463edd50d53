"""What only the native executor has: numpy, threads, a real folder and a fork server."""

import asyncio
import socket
import sys
from pathlib import Path

import pytest

from ripieno.background import in_background, wait_for
from ripieno.state.errors import InputError
from ripieno.state.settings import Settings
from ripieno.tools.sandbox import native, require_sandbox, run_program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


async def run(code, **settings):
    return await run_program(code, Settings(**settings))


@pytest.mark.parametrize(
    "code",
    [
        "import numpy; ans = round(numpy.linalg.det(numpy.eye(200)))",
        "import asyncio; ans = asyncio.run(asyncio.to_thread(int, '1'))",
        "import sqlite3; ans = sqlite3.connect('db').execute('create table t (n)').rowcount + 2",
        "import tempfile; folder = tempfile.TemporaryDirectory(); folder.cleanup(); ans = 1",
        "import shutil; open('a', 'w').write('1'); shutil.copyfile('a', 'b'); ans = open('b').read()",
        "from signal import *; signal(SIGALRM, lambda *_: exit()); ans = 1; setitimer(0, 0.05); pause()",
        "import threading; threading.Timer(0.05, print, [1]).start()",
        "import concurrent.futures as f; pool = f.ThreadPoolExecutor(); ans = pool.submit(int, '1').result()",
    ],
)
async def test_ordinary_libraries_work(code):
    execution = await run(code)
    assert (execution.result, execution.error) == ("1", None)


@pytest.mark.parametrize(
    "code", ["import numpy; ans = numpy.random.rand()", "import sympy; ans = sympy.randprime(1, 10**15)"]
)
async def test_preloaded_generators_start_afresh(code):
    assert (await run(code)).result != (await run(code)).result


async def test_a_program_inherits_no_descriptor_but_its_own():
    code = "import os; ans = [descriptor for descriptor in range(4, 256) if os.path.exists(descriptor)]"
    assert (await run(code)).result == "[]"


@pytest.mark.parametrize(
    "attempt",
    [
        "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', address)",
        "socket.socketpair()[0].sendto(b'x', address)",
        "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).connect(address)",
    ],
)
async def test_a_unix_socket_is_out_of_reach(attempt):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind("canary")
        listener.setblocking(False)
        assert (await run(f"import socket; address = {str(Path('canary').absolute())!r}\n{attempt}")).error
        with pytest.raises(BlockingIOError):
            listener.recv(1)


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))", "not allowed"),
        ("import ctypes; ctypes.string_at(0)", "signal 11"),
        ("for n in range(20000): open(str(n), 'w').close()", "disk"),
        ("kept = [tempfile.TemporaryFile() for _ in range(3)]\nfor f in kept: f.truncate(2**27)", "disk"),
        ("for _ in range(1200): os.mkdir('d'); os.chdir('d')", "disk"),
        (
            "threading.stack_size(2**16)\n"
            "for _ in range(300): threading.Thread(target=time.sleep, args=[60]).start()",
            "threads",
        ),
    ],
)
@pytest.mark.slow
async def test_a_greedy_program_is_stopped_and_its_folder_removed(code, error):
    prelude = "import os, tempfile, threading, time; print(os.getcwd())"
    execution = await run(f"{prelude}\n{code}\ntime.sleep(60)", program_seconds=30)
    assert error in execution.error
    async with asyncio.timeout(60):
        while Path(execution.output.splitlines()[0]).parent.exists():
            await asyncio.sleep(0.02)


async def test_closing_its_streams_does_not_free_a_program():
    execution = await run("import os, time; os.closerange(0, 64); time.sleep(60)", program_seconds=0.2)
    assert "ran past" in execution.error


async def test_the_fork_servers_death_is_survived():
    server = await in_background(native.prepare(()))
    running = asyncio.create_task(run("import time; time.sleep(0.3); ans = 1"))
    await asyncio.sleep(0.1)
    server.process.kill()
    assert (await run("ans = 2")).result == "2"
    assert (await running).result == "1"


@pytest.mark.slow
async def test_a_compiled_package_can_be_named(monkeypatch):
    monkeypatch.setenv("RIPIENO_SANDBOX_PACKAGES", "pillow")
    assert (await run("from PIL import Image; Image.new('L', (2, 2)).save('a.png'); ans = 1")).result == "1"


async def test_only_the_packages_that_a_program_names_are_preloaded(monkeypatch):
    monkeypatch.setattr(native, "_servers", {})
    monkeypatch.setenv("RIPIENO_SANDBOX_PACKAGES", "pillow")
    code = "import sys; ans = [name for name in ('PIL', 'sym' + 'py') if name in sys.modules]"
    assert (await run(code)).result == "['PIL']"


@pytest.mark.slow
async def test_with_too_many_servers_a_programs_packages_are_still_preloaded(monkeypatch):
    monkeypatch.setattr(native, "_servers", {})
    monkeypatch.setattr(native, "MAX_SERVERS", 0)
    for name in ("sympy", "pytest", "numpy"):
        assert (await run(f"import sys; ans = {name!r} in sys.modules")).result == "True"
    assert len([preload for _, preload in native._servers if preload]) == 1


async def test_an_editable_package_is_refused(monkeypatch, tmp_path):
    (package := tmp_path / "mine-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: mine\nVersion: 1")
    (package / "RECORD").write_text("mine-1.dist-info/RECORD,,")
    (package / "direct_url.json").write_text('{"dir_info": {"editable": true}}')
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("RIPIENO_SANDBOX_PACKAGES", "mine")
    with pytest.raises(InputError, match="editable"):
        await require_sandbox(Settings())


def test_it_can_be_used_from_any_loop():
    assert asyncio.run(run("ans = 1")) == wait_for(run("ans = 1")) == asyncio.run(run("ans = 1"))
