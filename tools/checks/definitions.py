"""The tests that a file's author wrote, to hold against those that pytest finds."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from .syntax import Function, asserts, called_name

CALLED_BY_PYTEST = ("_", "setup", "teardown", "pytest_")


@dataclass(frozen=True)
class WrittenTest:
    name: str
    line: int
    owner: str | None
    """The class that it is a method of."""
    decorated: bool
    """Whether it has a decorator other than a mark. That may rename it, or come from the answer."""


def written_tests(tree: ast.Module) -> Iterator[WrittenTest]:
    """The functions that are meant as tests and that nothing in the file calls."""
    mentioned = set(_mentions(tree))
    for scope, node in _definitions(tree):
        if isinstance(node, ast.ClassDef) or node.name in mentioned:
            continue
        decorators = [text for text in map(ast.unparse, node.decorator_list) if "mark." not in text]
        if any("fixture" in text for text in decorators) or (decorators and isinstance(scope, Function)):
            continue
        if _is_meant_as_test(node, scope):
            owner = scope.name if isinstance(scope, ast.ClassDef) else None
            yield WrittenTest(node.name, node.lineno, owner, bool(decorators))


def replaced_test(tree: ast.Module) -> Function | ast.ClassDef | None:
    """A test, or a class of tests, whose name a later definition takes."""
    earlier: dict[tuple[ast.AST, str], Function | ast.ClassDef] = {}
    for scope, node in _definitions(tree):
        first = earlier.setdefault((scope, node.name), node)
        tests = (each for each in ast.walk(first) if isinstance(each, Function))
        if first is not node and any(each.name.startswith("test") for each in tests):
            return first
    return None


def async_tests(scope: ast.Module | ast.ClassDef) -> Iterator[str]:
    """The async tests that nothing would run. A base class, or a decorator other than a mark, might."""
    for node in scope.body:
        if isinstance(node, ast.ClassDef) and node.name.startswith("Test") and not node.bases:
            yield from async_tests(node)
        elif isinstance(node, ast.AsyncFunctionDef) and node.name.startswith("test"):
            decorators = map(ast.unparse, node.decorator_list)
            if all("mark." in each and "mark.skip" not in each for each in decorators):
                yield node.name


def optional_modules(tree: ast.Module) -> Iterator[str]:
    """The modules without which `importorskip` would skip tests."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(args=[ast.Constant(str(name)), *_]) if called_name(node) == "importorskip":
                yield name


def _is_meant_as_test(function: Function, scope: ast.AST) -> bool:
    name = function.name.lower()
    if isinstance(scope, ast.ClassDef):  # A fake that the answer calls may have a `test_connection`.
        return name.startswith("test") and ("test" in scope.name.lower() or asserts(function))
    if name.startswith("test"):
        return True
    takes_nothing = not any(isinstance(node, ast.arg) for node in ast.walk(function.args))
    plain = isinstance(scope, ast.Module) and takes_nothing and not function.decorator_list
    return plain and asserts(function) and not name.startswith(CALLED_BY_PYTEST) and name != "main"


def _definitions(
    scope: ast.Module | Function | ast.ClassDef,
) -> Iterator[tuple[ast.AST, Function | ast.ClassDef]]:
    """Each definition with its scope. One under an `if` is left out: it may be for another system."""
    for node in scope.body:
        if isinstance(node, Function | ast.ClassDef):
            yield scope, node
            yield from _definitions(node)


def _mentions(scope: ast.AST) -> Iterator[str]:
    for node in ast.iter_child_nodes(scope):
        match node:
            case ast.If(ast.Compare(ast.Name("__name__"))):
                continue  # pytest imports the file, so this never runs.
            case ast.Name(name) | ast.Attribute(attr=name):
                yield name
        yield from _mentions(node)
