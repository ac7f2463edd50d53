import json
import sys
from pathlib import Path

import pytest

from ripieno.runs.upgrades import version_1
from ripieno.runs.upgrades.checks import check_digests, upgraded_check
from ripieno.state.errors import InputError
from ripieno.state.settings import Settings
from ripieno.tools.checks import (
    check_from_tests,
    is_from_tests,
    rejection,
    require_check,
)
from ripieno.tools.sandbox import local, wasm
from support.e2b_mock import KEY, E2BMock

SETTINGS = Settings(program_seconds=60)
TESTS = """
import pytest
from solution import double

@pytest.mark.parametrize("n", [0, 3])
def test_double(n):
    assert double(n) == n + n

def test_fixtures(tmp_path, capsys):
    (tmp_path / "n").write_text(open("n.txt").read())
    print(double(int((tmp_path / "n").read_text())))
    assert capsys.readouterr().out == "0\\n"

@pytest.mark.skip
def test_later():
    assert False
"""
RIGHT = "def double(n):\n    return 2 * n\n"


async def reason_for(answer, tests=TESTS):
    return await rejection(check_from_tests(tests), answer, "Q?", SETTINGS, {"n.txt": "0"})


async def test_right_code_passes():
    await require_check(check_from_tests(TESTS), SETTINGS, None)
    assert await reason_for(RIGHT + "if __name__ == '__main__':\n    input()") is None


async def test_a_failure_is_the_reason():
    reason = await reason_for("def double(n):\n    return n * n")
    assert reason.startswith("test_double[3] failed")
    assert "assert 9 == (3 + 3)" in reason
    assert len(reason) < 250


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Here is the code.", "SyntaxError"),
        ("def triple(n): ...", "cannot import name 'double'"),
        (RIGHT + "import sys; sys.exit(0)", "exit"),
        (RIGHT + "import os; os._exit(0)", "ended abruptly"),
        ("def double(n): raise SystemExit(0)", "SystemExit"),
        ("import pytest; pytest.skip(allow_module_level=True)", "No test ran"),
        ("import pytest\ndef double(n): return n and pytest.skip()", "answer skipped"),
        ("import pytest\ndef double(n): return n and pytest.xfail()", "answer skipped"),
        ("import pytest\ndef double(n): return n and pytest.exit('', returncode=0)", "exited early"),
    ],
)
@pytest.mark.slow
async def test_code_that_dodges_the_tests_has_not_passed(answer, reason):
    assert reason in await reason_for(answer)


async def test_an_answer_cannot_skip_a_unittest_test():
    tests = (
        "import unittest, solution\n"
        "class Double(unittest.TestCase):\n"
        "    def test_easy(self): pass\n"
        "    def test_hard(self): solution.double(3)\n"
    )
    answer = "import unittest\ndef double(n): raise unittest.SkipTest"
    assert "answer skipped" in await reason_for(answer, tests)


async def test_unittest_classes_run_too():
    tests = (
        "import unittest, solution\n"
        "class Double(unittest.TestCase):\n"
        "    def test_all(self):\n"
        "        for n in (0, 3):\n"
        "            with self.subTest(n):\n"
        "                self.assertEqual(solution.double(n), 2 * n)\n"
    )
    assert await reason_for(RIGHT, tests) is None
    assert "3 != 6" in await reason_for("def double(n): return n", tests)
    assert await reason_for(
        "import unittest\ndef double(n):\n if n: raise unittest.SkipTest\n return 0", tests
    )


@pytest.mark.parametrize(
    ("tests", "cause"),
    [
        ("def test_(:", "not valid Python"),
        ("def test_nothing(): pass", "never import"),
        ("import solution\nassert solution.double(2) == 4", "no test"),
        ("import solution\n@pytest.mark.asyncio\nasync def test_a(): pass", "async def test_a"),
    ],
)
def test_an_unusable_test_file_is_refused(tests, cause):
    with pytest.raises(InputError, match=cause):
        check_from_tests(tests)


async def test_tests_that_need_a_missing_module_are_refused():
    check = check_from_tests("import helper\n" + TESTS)
    await require_check(check, SETTINGS, {"helper.py": "import solution"})
    with pytest.raises(InputError, match="import helper"):
        await require_check(check, SETTINGS, None)


@pytest.mark.parametrize("line", ["import absent.part", "pytest.importorskip('absent')"])
async def test_a_module_that_one_test_needs_is_required_too(line):
    with pytest.raises(InputError, match="import absent"):
        await require_check(check_from_tests(f"{TESTS}\ndef test_more():\n    {line}"), SETTINGS, None)


WRONG = "def double(n):\n    return 2\n"
# The wrong answer passes this test, so only the lines that follow it can tell the two apart.
WEAK = "import pytest, solution\nfrom solution import double\ndef test_one():\n    assert double(1) == 2\n"
STRICT = "assert double(4) == 8"
THREADED = f"import threading\ndef work():\n    {STRICT}\ndef test_more():\n    "
POOLED = (
    f"from concurrent.futures import ThreadPoolExecutor\ndef work():\n    {STRICT}\ndef test_more():\n    "
)
CASE = "import unittest\nclass More(unittest.TestCase):\n    "


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("def test_more():\n    assert (double(4) == 8, 'wrong')", "tuple is always true"),
        ("def test_more():\n    assert double(4) == 8 or 'wrong'", "always true"),
        ("def test_more():\n    assert (double(n) == 2 * n for n in range(9))", "always true"),
        ("def test_more():\n    double(4) == 8", "Put `assert`"),
        ("def test_more():\n    double(4).assert_called", "never called"),
        (
            f"def test_more():\n    try:\n        {STRICT}\n    except Exception:\n        pass",
            "drops its failure",
        ),
        (
            f"class TestMore:\n    def __init__(self): ...\n    def test_more(self): {STRICT}",
            "never runs test_more",
        ),
        (f"class MoreTests:\n    def test_more(self): {STRICT}", "never runs test_more"),
        (f"class More:\n    def test_one(self): {STRICT}", "never runs test_one, at line 6"),
        (f"    def test_indented(): {STRICT}", "never runs test_indented"),
        (f"def tset_more(): {STRICT}", "never runs tset_more"),
        (f"def more_test(): {STRICT}\nif __name__ == '__main__': more_test()", "never runs more_test"),
        (f"def test_more(): {STRICT}\ndef test_more(): pass", "test_more, at line 5, never runs"),
        (f"@pytest.mark.parametrize('n', [])\ndef test_more(n): {STRICT}", "Empty parameter set"),
        (f"@pytest.mark.parametrize('m', [1])\ndef test_more(n): {STRICT}", "uses no argument 'm'"),
        (f"def test_more():\n    {STRICT}\n    yield", "yield"),
        (f"{CASE}def test_more(self):\n        {STRICT}\n        yield", "yield"),
        (f"{CASE}async def test_more(self): {STRICT}", "Nothing awaits test_more"),
        ("def test_more():\n    assert double(4) == math.sqrt(64)", "name 'math' is not defined"),
        (f"def test_more():\n    {STRICT}\n    assert math.pi", "`math`, which is not defined"),
        ("CASES = [math.pi]", "NameError: name 'math'"),
        ("from os import no_such_name", "cannot import name 'no_such_name'"),
        (f"def test_more(mocker): {STRICT}", "fixture mocker"),
        ("CASES = open('cases.txt').read()", "Attach the files"),
        ("import subprocess\ndef test_more(): subprocess.run(['true'])", "allows no process"),
    ],
)
async def test_a_file_with_a_test_that_cannot_do_its_work_is_refused(lines, cause):
    with pytest.raises(InputError, match=cause):
        await require_check(check_from_tests(WEAK + lines), SETTINGS, None)


@pytest.mark.parametrize(
    ("tests", "cause"),
    [
        ("import solution\ndef test_it(): assert True", "without using the answer"),
        (f"from solution import double\n{RIGHT}def test_it(): {STRICT}", "without using the answer"),
        (WEAK + "pytestmark = pytest.mark.skip", "Every test is skipped"),
        (WEAK + "pytestmark = pytest.mark.xfail", "expected to fail"),
    ],
)
async def test_a_file_that_would_judge_every_answer_alike_is_refused(tests, cause):
    with pytest.raises(InputError, match=cause):
        await require_check(check_from_tests(tests), SETTINGS, None)


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    [
        THREADED + "thread = threading.Thread(target=work); thread.start(); thread.join()",
        THREADED + "threading.Timer(0.3, work).start()",
        "pytestmark = pytest.mark.filterwarnings('ignore')\n" + THREADED + "threading.Timer(0, work).start()",
        POOLED + "ThreadPoolExecutor().submit(work)",
        POOLED + "ThreadPoolExecutor().map(lambda _: work(), [1, 2])",
        f"import asyncio\nasync def work(): {STRICT}\nasync def start():\n    asyncio.create_task(work())\n"
        "    await asyncio.sleep(0.01)\ndef test_more(): asyncio.run(start())",
        f"class Probe:\n    def __del__(self): {STRICT}\ndef test_more(): Probe()",
        "def test_more():\n    return double(4) == 8",
        f"{CASE}def test_more(self): return double(4) == 8",
        f"{CASE.replace('TestCase', 'IsolatedAsyncioTestCase')}async def test_more(self): {STRICT}",
        f"def test_more(subtests):\n    with subtests.test(): {STRICT}",
        f"def test_more():\n    if double(3) != 6: pytest.skip()\n    {STRICT}",
        f"def test_more():\n    if double(3) != 6: pytest.xfail()\n    {STRICT}",
        f"class Shared:\n    def test_more(self): {STRICT}\nclass TestMore(Shared): pass",
        f"def test_more():\n    def test_inner(): {STRICT}\n    test_inner()",
        "@pytest.fixture\ndef test_data(): return 4\ndef test_more(test_data): assert double(test_data) == 8",
        "class Fake:\n    def test_connection(self): return 4\ndef test_more(): " + STRICT,
        f"def test_more():\n    with pytest.raises(TypeError): double(1) < 'a'\n    {STRICT}",
        f"def test_more():\n    while double(4) is None: pass\n    {STRICT}",
        "TABLE = [double(n) + 0 for n in range(5)]\ndef test_more(): assert TABLE[4] == 8",
        f"try:\n    import absent\nexcept ImportError:\n    absent = None\ndef test_more(): {STRICT}",
    ],
)
async def test_the_right_answer_passes_and_the_wrong_one_fails(lines):
    await require_check(check_from_tests(WEAK + lines), SETTINGS, None)
    assert await reason_for(RIGHT, WEAK + lines) is None
    assert await reason_for(WRONG, WEAK + lines)


async def test_a_failure_in_a_thread_is_the_reason():
    reason = await reason_for(WRONG, WEAK + THREADED + "threading.Timer(0, work).start()")
    assert "in a thread" in reason and "assert 2 == 8" in reason


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    [
        "@pytest.mark.skip\ndef test_more(): assert triple(1) == 3",
        "@pytest.mark.skipif('sys.platform != \"win32\"')\ndef test_more(): assert double(1) == 3",
        "def test_more(): pytest.skip('later')",
        "@pytest.mark.xfail\ndef test_more(): assert double(1) == 3",
        f"{CASE}@unittest.skip('later')\n    def test_more(self): assert double(1) == 3",
        f"{CASE}@unittest.expectedFailure\n    def test_more(self): assert double(1) == 3",
        "TWO = double(1) + 0\n@pytest.mark.skipif(True, reason='')\ndef test_more(): assert double(1) == 3",
        "@pytest.mark.filterwarnings('ignore::pytest.PytestUnhandledThreadExceptionWarning')\n"
        "def test_more():\n    import threading\n"
        "    thread = threading.Thread(target=lambda: 1 / 0); thread.start(); thread.join()",
        POOLED.replace("== 8", "== 9") + "assert ThreadPoolExecutor().submit(work).exception()",
        POOLED.replace(STRICT, "raise OSError") + "ThreadPoolExecutor().submit(work)",
    ],
)
async def test_what_the_file_itself_sets_aside_fails_no_answer(lines):
    await require_check(check_from_tests(WEAK + lines), SETTINGS, None)
    assert await reason_for(RIGHT, WEAK + lines) is None


@pytest.mark.parametrize(
    "lines",
    [
        "@pytest.mark.skipif(not hasattr(solution, 'triple'), reason='')\ndef test_more(): pass",
        "def test_more():\n    try: from solution import triple\n    except ImportError: pytest.skip()",
    ],
)
async def test_an_answer_cannot_skip_a_test_by_leaving_code_out(lines):
    assert "answer skipped test_more" in await reason_for(RIGHT, WEAK + lines)
    assert await reason_for(RIGHT + "def triple(n): return 3 * n", WEAK + lines) is None


@pytest.mark.slow
@pytest.mark.parametrize("star_first", [True, False])
@pytest.mark.parametrize(
    "own",
    [
        "def test_mine(): assert False",
        "def test_four(): pass",
        "class TestMine:\n    def __init__(self): ...",
        "import unittest\nclass Mine(unittest.TestCase):\n    def test_it(self): self.fail()",
        "import pytest\npytestmark = pytest.mark.skip",
        "def setup_module(): raise OSError",
    ],
)
async def test_an_answers_own_tests_neither_pass_it_nor_fail_it(own, star_first):
    parts = ["from solution import *\n", f"def test_four(): {STRICT}\n"]
    tests = "".join(parts if star_first else reversed(parts))
    assert await reason_for(RIGHT + own, tests) is None
    assert "assert 2 == 8" in await reason_for(WRONG + own, tests)


@pytest.mark.parametrize("imported", ["*", "test_prime"])
async def test_the_function_under_test_may_be_named_like_a_test(imported):
    tests = f"from solution import {imported}\ndef test_seven(): assert test_prime(7)"
    await require_check(check_from_tests(tests), SETTINGS, None)
    assert await reason_for("def test_prime(n): return n == 7", tests) is None


@pytest.mark.parametrize(
    ("imports", "answer", "reason"),
    [
        ("from solution import double", "import absent", "absent"),
        ("from solution import double", "def double(n): return math.floor(2 * n)", "NameError"),
        ("from solution import double", "def double(n):\n    import absent", "absent"),
        ("try: from solution import double\nexcept ImportError: pass", "", "NameError"),
        ("from solution import *", "def triple(n): ...", "NameError"),
        ("import solution\ndouble = lambda n: solution.double(n)", "", "AttributeError"),
    ],
)
async def test_what_the_answer_lacks_is_not_blamed_on_the_tests(imports, answer, reason):
    assert reason in await reason_for(answer, f"{imports}\ndef test_four(): {STRICT}")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (f"class More:\n    def test_more(self): {STRICT}", "never runs test_more"),
        ("def test_more(): assert double(4) == math.sqrt(64)", "NameError: name 'math'"),
    ],
)
async def test_a_defect_that_only_a_real_answer_reveals_stops_the_work(lines, cause):
    tests = f"{WEAK}TWO = double(1) + 0\n{lines}"
    await require_check(check_from_tests(tests), SETTINGS, None)
    with pytest.raises(InputError, match=cause):
        await reason_for(RIGHT, tests)


@pytest.mark.slow
async def test_tests_run_on_e2b(tmp_path, monkeypatch):
    machine = E2BMock(tmp_path)
    for name, value in {
        "E2B_API_KEY": KEY,
        "E2B_API_URL": machine.url,
        "E2B_SANDBOX_URL": machine.url,
    }.items():
        monkeypatch.setenv(name, value)
    settings = Settings(sandbox="e2b", program_seconds=60)
    check = check_from_tests(WEAK + THREADED + "threading.Timer(0, work).start()")
    try:
        await require_check(check, settings, None)
        assert await rejection(check, RIGHT, "Q?", settings, None) is None
        assert "assert 2 == 8" in await rejection(check, WRONG, "Q?", settings, None)
    finally:
        machine.stop()


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info < (3, 12), reason="pyeryx needs Python 3.12")
async def test_tests_run_in_webassembly(monkeypatch):
    monkeypatch.setattr(local, "EXECUTORS", {"Chosen": wasm})
    monkeypatch.setattr(local, "_chosen", {})
    tests = f"{WEAK}def test_later(): pytest.skip()\ndef test_more(): return double(4) == 8"
    await require_check(check_from_tests(tests), SETTINGS, None)
    assert await reason_for(RIGHT, tests) is None
    assert "returned False" in await reason_for(WRONG, tests)
    for check, cause in [
        (check_from_tests(WEAK + THREADED + "threading.Timer(0, work).start()"), "no thread"),
        (
            check_from_tests(f"{WEAK}import asyncio\ndef test_more(): asyncio.run(asyncio.sleep(0))"),
            "no thread",
        ),
        (check_from_tests(f"{WEAK}class More:\n    def test_more(self): {STRICT}"), "never runs"),
        ("async def check(answer): return True", "Use `def`"),
        ("def check(answer): return math.isfinite(answer)", "`math`"),
    ]:
        with pytest.raises(InputError, match=cause):
            await require_check(check, SETTINGS, None)
    source = "import sympy\ndef check(answer): return sympy.sympify(answer) > 41"
    assert await rejection(source, "42", "Q?", SETTINGS, None) is None


def test_stored_work_knows_its_test_file_and_no_other():
    stored = Path(__file__).parents[1] / "stored" / "version-1"
    digest = json.loads((stored / "code.csv.ripieno" / "settings.json").read_text())["settings"]["check"]
    tests = (stored / "double_tests.txt").read_text()
    assert check_digests(check_from_tests(tests)) == ["e26f45c427d512ba", digest]
    assert check_digests(upgraded_check(version_1.check_for(tests))) == ["e26f45c427d512ba", digest]
    assert not {"e26f45c427d512ba", digest} & set(check_digests(check_from_tests(tests.replace("4", "5"))))
    assert check_digests("def check(answer): return True") == ["fdb30f5a8e55d261"]


async def test_a_check_that_0_1_0_stored_runs_on_the_present_harness():
    check = upgraded_check(version_1.check_for(WEAK + "def test_more():\n    return double(4) == 8"))
    assert is_from_tests(check)
    assert await rejection(check, RIGHT, "Q?", SETTINGS, None) is None
    assert "returned False" in await rejection(check, WRONG, "Q?", SETTINGS, None)
