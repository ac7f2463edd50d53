"""Makes a check from a pytest file."""

import ast

from ...state.errors import InputError
from .definitions import async_tests, replaced_test
from .syntax import Function, idle_assertion

# A check travels as text, so its first line says what the rest is. Stored work holds it: never change it.
DECLARATION = "# ripieno: pytest tests of solution.py\n"


def check_from_tests(source: str) -> str:
    """A check that runs this pytest file, with the answer as `solution.py`."""
    require_tests(source := source.removeprefix("\ufeff"))
    return DECLARATION + source


def tests_in(check: str) -> str | None:
    """The test file that this check was made from, if it was."""
    return check.removeprefix(DECLARATION) if check.startswith(DECLARATION) else None


def is_from_tests(check: str) -> bool:
    return tests_in(check) is not None


def require_tests(source: str) -> None:
    """Raise InputError for a defect that shows without running the file."""
    try:
        tree = ast.parse(source)
        flaw = idle_assertion(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"The test file is not valid Python: {error}.") from None
    if "solution" not in source:
        raise InputError("The tests never import the answer. Add, say, `from solution import my_function`.")
    if not any(map(_names_a_test, ast.walk(tree))):
        raise InputError("The test file has no test. Add a function whose name starts with test_.")
    if name := next(async_tests(tree), None):
        raise InputError(f"pytest can't run `async def {name}`. Use `def`, and call asyncio.run inside it.")
    if flaw:
        raise InputError(f"In the tests, {flaw}")
    if test := replaced_test(tree):
        raise InputError(
            f"{test.name}, at line {test.lineno}, never runs: its name is used again. Rename it."
        )


def _names_a_test(node: ast.AST) -> bool:
    return isinstance(node, Function | ast.ClassDef | ast.alias) and node.name.lower().startswith("test")
