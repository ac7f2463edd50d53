"""Makes a check from a pytest file."""

import ast
from collections.abc import Iterator
from pathlib import Path

from ...state.errors import InputError

PYTEST_HARNESS = Path(__file__).with_name("pytest_harness.py").read_text(encoding="utf-8")
# A check travels as text, so its first line is how it declares that it wants code. Stored runs hold it.
DECLARATION = PYTEST_HARNESS.partition("\n")[0]


def is_from_tests(check: str) -> bool:
    return check.startswith(DECLARATION)


def check_from_tests(source: str) -> str:
    """The source of a check that runs a pytest file, with the answer as `solution.py`."""
    try:
        tree = ast.parse(source := source.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"The test file is not valid Python: {error}.") from None
    if "solution" not in source:
        raise InputError("The tests never import the answer. Add, say, `from solution import my_function`.")
    if not any(map(_names_a_test, ast.walk(tree))):
        raise InputError("The test file has no test. Add a function whose name starts with test_.")
    if name := next(_async_tests(tree), None):
        raise InputError(f"pytest can't run `async def {name}`. Use `def`, and call asyncio.run inside it.")
    modules = sorted({name.partition(".")[0] for name in _needed_modules(tree)} - {"solution"})
    return (
        f"{PYTEST_HARNESS}\n\nrequire_modules({modules!r})\n\n\n"
        f"def check(answer):\n    return run_tests({source!r}, answer)\n"
    )


def _names_a_test(node: ast.AST) -> bool:
    definition = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.alias)
    return definition and node.name.lower().startswith("test")


def _async_tests(scope: ast.Module | ast.ClassDef) -> Iterator[str]:
    """Those that nothing would run: a base class or a decorator other than a mark might."""
    for node in scope.body:
        if isinstance(node, ast.ClassDef) and node.name.startswith("Test") and not node.bases:
            yield from _async_tests(node)
        elif isinstance(node, ast.AsyncFunctionDef) and node.name.startswith("test"):
            decorators = map(ast.unparse, node.decorator_list)
            if all("mark." in each and "mark.skip" not in each for each in decorators):
                yield node.name


def _needed_modules(tree: ast.Module) -> Iterator[str]:
    """What the tests import without a guard. A test that importorskip skipped would let any answer pass."""
    statements: list[ast.stmt] = list(tree.body)
    while statements:
        node = statements.pop()
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            statements += node.body
    for call in ast.walk(tree):
        match call:
            case ast.Call(args=[ast.Constant(str(name)), *_]) if ast.unparse(call.func).endswith(
                "importorskip"
            ):
                yield name
