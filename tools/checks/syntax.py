"""What the syntax of a check or a test file shows: assertions that can't fail, and imports that must work."""

import ast
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef
CATCH_ALL = {"Exception", "BaseException"}


def own_statements(scope: ast.AST) -> Iterator[ast.stmt]:
    """The statements at any depth, except those inside another function."""
    for child in ast.iter_child_nodes(scope):
        if isinstance(child, ast.stmt):
            yield child
        if not isinstance(child, Function | ast.expr):
            yield from own_statements(child)


def called_name(node: ast.AST) -> str:
    """The last name in what a call calls. Empty for any other node."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def asserts(node: ast.AST) -> bool:
    return any(
        isinstance(each, ast.Assert) or called_name(each).startswith(("assert", "raises", "fail"))
        for each in ast.walk(node)
    )


def idle_assertion(tree: ast.AST) -> str | None:
    """Describes the first statement that looks like an assertion, but holds for every answer."""
    for statement, flaw in _idle_assertions(tree, expects_error=False):
        line = ast.unparse(statement).partition("\n")[0]
        return f"`{line:.200}` can't fail: {flaw}"
    return None


def required_imports(scope: ast.AST) -> Iterator[ast.Import | ast.ImportFrom]:
    """The imports that have no condition and no fallback."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
            yield node
        elif not isinstance(node, ast.If | ast.Match | ast.ExceptHandler) and not _survives_import(node):
            yield from required_imports(node)


def imported_modules(statement: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(statement, ast.Import):
        return [alias.name for alias in statement.names]
    return [statement.module or ""]


def _idle_assertions(scope: ast.AST, expects_error: bool) -> Iterator[tuple[ast.stmt, str]]:
    for node in ast.iter_child_nodes(scope):
        match node:
            case ast.Assert(ast.Constant(True)):
                pass  # Says openly that reaching the line is enough.
            case ast.Assert(ast.Tuple([_, *_])):
                yield node, "a tuple is always true. Remove the parentheses."
            case ast.Assert(test) if _always_true(test):
                yield node, "its condition is always true."
            case ast.Expr(ast.Compare() | ast.Tuple([ast.Compare(), *_])) if not expects_error:
                yield node, "its result is dropped. Put `assert` before it."
            case ast.Expr(ast.Attribute(attr=name)) if name.startswith("assert"):
                yield node, "it is never called. Add parentheses."
            # With a statement after it, or an `else`, its failure would still change what happens.
            case ast.Try([*_, last], handlers, []) if _is_assertion(last) and _swallows_assertions(handlers):
                yield last, "the `except` around it drops its failure."
        guards = isinstance(node, ast.With | ast.AsyncWith | ast.Try)
        yield from _idle_assertions(node, expects_error or (guards and _expects_error(node)))


def _always_true(value: ast.expr) -> bool:
    match value:
        case ast.Constant(constant):
            return bool(constant)
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            return any(not isinstance(item, ast.Starred) for item in items)
        case ast.JoinedStr(parts):
            return any(map(_always_true, parts))
        case ast.BoolOp(ast.Or(), values):
            return any(map(_always_true, values))
        case ast.BoolOp(ast.And(), values):
            return all(map(_always_true, values))
    return isinstance(value, ast.GeneratorExp | ast.Lambda)


def _is_assertion(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return called_name(statement.value).startswith("assert")
    return isinstance(statement, ast.Assert)


def _expects_error(node: ast.With | ast.AsyncWith | ast.Try) -> bool:
    """Whether a comparison here may be made only to see what it raises."""
    if isinstance(node, ast.Try):
        return True
    managers = (called_name(item.context_expr).lower() for item in node.items)
    return any(word in name for name in managers for word in ("raises", "warns", "deprecated"))


def _caught(handler: ast.ExceptHandler) -> set[str]:
    if handler.type is None:
        return CATCH_ALL
    return {node.id for node in ast.walk(handler.type) if isinstance(node, ast.Name)}


def _swallows_assertions(handlers: list[ast.ExceptHandler]) -> bool:
    catching = (handler for handler in handlers if _caught(handler) & {*CATCH_ALL, "AssertionError"})
    return (first := next(catching, None)) is not None and all(map(_does_nothing, first.body))


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Assert(ast.Constant(True)):
            return True
        case ast.Expr(value):
            return called_name(value) == "print"
    return False


def _survives_import(node: ast.AST) -> bool:
    """A catch-all that only ends the function is no fallback: it would hide the failure as a rejection."""
    if isinstance(node, ast.With):
        return _expects_error(node) or any(called_name(i.context_expr) == "suppress" for i in node.items)
    return isinstance(node, ast.Try) and any(
        _caught(handler) & {"ImportError", "ModuleNotFoundError"}
        or (_caught(handler) & CATCH_ALL and not isinstance(handler.body[-1], ast.Return | ast.Raise))
        for handler in node.handlers
    )
