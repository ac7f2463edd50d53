import asyncio
import functools
import sys
import threading

import pytest

from ripieno.state.errors import InputError, ServiceError
from ripieno.state.settings import Settings
from ripieno.tools.checks import rejection, require_check

SETTINGS = Settings()
EXECUTES = "def check(answer):\n    exec(answer, globals())\n    return 'never good'"


def function_from(source, folder):
    path = folder / "my_check.py"
    path.write_text(source)
    namespace = {}
    exec(compile(source, str(path), "exec"), namespace)
    return namespace["check"]


@pytest.fixture(params=["source", "function"])
def as_check(request, tmp_path):
    return str if request.param == "source" else functools.partial(function_from, folder=tmp_path)


@pytest.mark.parametrize(
    "source",
    [
        "def check(answer): return answer == '42'",
        "async def check(answer): return answer == '42'",
        "def check(answer, question): return (answer, question) == ('42', 'Q?')",
        "def check(question, answer): return (answer, question) == ('42', 'Q?')",
        "def check(a, /, *, question=None): return (a, question) == ('42', 'Q?')",
        "def check(answer, tolerance=3): return tolerance == 3",
        "check = lambda text: text == '42'",
        "check = str.isdigit",
    ],
)
async def test_a_good_answer_passes(as_check, source):
    await require_check(as_check(source), SETTINGS, None)
    assert await rejection(as_check(source), "42", "Q?", SETTINGS, None) is None


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return False", "returned False"),
        ("return None", "returned None"),
        ("return 1", "Only True passes"),
        ("return ''", "Only True passes"),
        ("return 'True'", "True"),
        ("return 'too small'", "too small"),
        ("assert answer == '7', 'not seven'", "not seven"),
        ("assert answer == '7'", "assert answer == '7'"),
        ("int('x')", "ValueError: invalid literal"),
        ("next(iter([]))", "StopIteration"),
        ("raise SystemExit(0)", "did not finish"),
    ],
)
async def test_anything_but_true_rejects_with_a_reason(as_check, body, reason):
    assert reason in await rejection(as_check(f"def check(answer):\n    {body}"), "42", "Q?", SETTINGS, None)


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("def check(answer):\n    assert answer", "return True"),
        ("async def check(answer):\n    assert answer\n    return", "return True"),
        ("def check(answer):\n    def inner():\n        return 1\n    assert inner()", "return True"),
        ("def check(): return True", "parameters"),
        ("def check(question): return True", "parameters"),
        ("def check(answer, expected): return True", "parameters"),
    ],
)
async def test_a_check_that_nothing_could_pass_is_refused(as_check, source, advice):
    with pytest.raises(InputError, match=advice):
        await require_check(as_check(source), SETTINGS, None)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def check(answer:", "doesn't load: SyntaxError"),
        ("import no_such_module", "no_such_module"),
        ("import os; os._exit(0)", "doesn't load"),
        ("def verify(answer): return True", "no function named check"),
        ("check = 3", "no function named check"),
    ],
)
async def test_source_that_does_not_load_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        await require_check(source, SETTINGS, None)


async def test_only_source_needs_a_sandbox():
    off = Settings(sandbox="off")
    await require_check(lambda answer: True, off, None)
    with pytest.raises(InputError, match="sandbox"):
        await require_check("def check(answer): return True", off, None)


async def test_source_reads_the_files_and_is_not_run_as_main():
    source = (
        "\ufeffexpected = open('key.txt').read()\n"
        "def check(answer): return answer == expected\n"
        "if __name__ == '__main__': raise SystemExit(1)"
    )
    await require_check(source, SETTINGS, {"key.txt": "é'\"\n"})
    assert await rejection(source, "é'\"\n", "Q?", SETTINGS, {"key.txt": "é'\"\n"}) is None


@pytest.mark.parametrize(
    "answer",
    [
        "print('null')",
        "print('null'); raise SystemExit",
        "import os; print('null', flush=True); os._exit(0)",
        "ans = 'null'; exit()",
        "import __main__; __main__.ans = 'null'; exit()",
    ],
)
async def test_an_executed_answer_cannot_print_its_own_verdict(answer):
    assert await rejection(EXECUTES, answer, "Q?", SETTINGS, None)


async def test_a_slow_check_rejects():
    reason = await rejection(EXECUTES, "while True: pass", "Q?", Settings(program_seconds=0.3), None)
    assert "ran past 0.3 s" in reason


async def test_the_output_limit_does_not_touch_the_verdict():
    source = "def check(answer):\n    print('x' * 10**6)\n    return answer == 'good' or '😀' * 5000"
    terse = Settings(program_output=1)
    assert await rejection(source, "good", "Q?", terse, None) is None
    assert await rejection(source, "bad", "Q?", terse, None) == "😀" * 2000


async def test_a_function_does_not_block_the_loop():
    released = threading.Event()
    asyncio.get_running_loop().call_later(0.01, released.set)
    assert await rejection(lambda answer: released.wait(10), "42", "Q?", SETTINGS, None) is None


async def test_an_outage_in_a_function_is_no_rejection():
    async def check(answer):
        raise ServiceError("down")

    with pytest.raises(ServiceError):
        await rejection(check, "42", "Q?", SETTINGS, None)


async def test_an_async_function_that_exits_rejects():
    async def check(answer):
        sys.exit()

    assert "did not finish" in await rejection(check, "42", "Q?", SETTINGS, None)
