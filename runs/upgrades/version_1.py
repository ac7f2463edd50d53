"""The check that 0.1.0 made from a test file. Stored runs hold its text, and batches its digest.

Both depend on every character here and in version_1_harness.txt, so neither may change. Neither is ever run.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

HARNESS = Path(__file__).with_name("version_1_harness.txt").read_text(encoding="utf-8")


def check_for(tests: str) -> str:
    modules = sorted({name.partition(".")[0] for name in _imported(ast.parse(tests))} - {"solution"})
    return (
        f"{HARNESS}\n\nrequire_modules({modules!r})\n\n\n"
        f"def check(answer):\n    return run_tests({tests!r}, answer)\n"
    )


def tests_in(check: str) -> str | None:
    if not check.startswith(HARNESS):
        return None
    try:
        last = ast.parse(check).body[-1]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    match last:
        case ast.FunctionDef(body=[ast.Return(ast.Call(args=[ast.Constant(str(tests)), _]))]):
            return tests
    return None


def _imported(tree: ast.Module) -> Iterator[str]:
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
