import pytest

from ripieno.state.errors import InputError
from ripieno.state.settings import Settings
from ripieno.tools.checks import check_from_tests, rejection, require_check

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
