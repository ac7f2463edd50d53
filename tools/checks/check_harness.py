"""What a check means. A function is judged with this module; source is sent to the sandbox with its text."""

import ast
import inspect
import json
import linecache
import sys
import textwrap
import traceback
import types
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

SOURCE_NAME = "<check>"
REASON_CHARACTERS = 2000

Check = Callable[..., Any]


def fault(check: Check) -> str | None:
    """Why no answer could ever pass this check, if that can be seen."""
    try:
        bind(check, "", "")
    except TypeError:
        return (
            "The check has the wrong parameters. Write `def check(answer)` or `def check(answer, question)`."
        )
    if _never_returns(check):
        return "The check never returns anything, so no answer could pass. End it with `return True`."
    return None


def bind(check: Check, answer: str, question: str) -> Callable[[], Any]:
    """The call of `check`: a parameter named question gets the question, and the first other the answer."""
    signature = inspect.signature(check)
    first = next((name for name in signature.parameters if name != "question"), None)
    values = {first: answer, "question": question}
    positional, named = [], {}
    for name, parameter in signature.parameters.items():
        if name in values and parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
            positional.append(values[name])
        elif name in values:
            named[name] = values[name]
    if first is None:
        raise TypeError("no parameter for the answer")
    signature.bind(*positional, **named)
    return partial(check, *positional, **named)


def reason_from(returned: object) -> str | None:
    if returned is True:
        return None
    if isinstance(returned, str) and returned.strip():
        return returned.strip()[:REASON_CHARACTERS]
    if returned is False:
        return "The check returned False."
    return f"The check returned {returned!r:.200} ({type(returned).__name__}). Only True passes."


def reason_from_error(error: BaseException, check: Check) -> str:
    if isinstance(error, SystemExit):
        return f"The check did not finish: something called exit({error.code!r:.200})."
    if isinstance(error, AssertionError) and str(error).strip():
        return str(error).strip()[:REASON_CHARACTERS]
    filename = getattr(getattr(check, "__code__", None), "co_filename", None)
    return f"The check failed with {_describe(error, filename)}"


def find_fault(source: str) -> str:
    """In the sandbox: `fault`, for source, as JSON."""
    try:
        check = _load(source)
    except BaseException as error:
        return json.dumps(f"The check doesn't load: {_describe(error, SOURCE_NAME)}")
    if not callable(check):
        return json.dumps("The check has no function named check. Define `def check(answer)`.")
    return json.dumps(fault(check))


def judge(source: str, answer: str, question: str) -> str:
    """In the sandbox: the reason to reject the answer, or null, as JSON."""
    check = _load(source)
    try:
        returned = bind(check, answer, question)()
        if inspect.iscoroutine(returned):
            import asyncio

            returned = asyncio.run(returned)
        return json.dumps(reason_from(returned))
    except MemoryError:
        raise
    except BaseException as error:
        return json.dumps(reason_from_error(error, check))


def _load(source: str) -> Any:
    # A module of its own, so that an answer which the check executes doesn't share the verdict's namespace.
    module = sys.modules["check"] = types.ModuleType("check")
    module.__file__ = "check.py"
    linecache.cache[SOURCE_NAME] = (len(source), None, source.splitlines(keepends=True), SOURCE_NAME)
    exec(compile(source, SOURCE_NAME, "exec"), vars(module))
    return vars(module).get("check")


def _describe(error: BaseException, filename: str | None) -> str:
    """The error, and the last line of the check's own file that led to it."""
    lines = [frame.line for frame in traceback.extract_tb(error.__traceback__) if frame.filename == filename]
    place = f", at `{lines[-1]:.200}`" if lines and lines[-1] else ""
    message = f": {error}" if str(error) else ""
    return f"{type(error).__name__}{message}"[:REASON_CHARACTERS] + place


def _never_returns(check: Any) -> bool:
    try:
        if check.__code__.co_name == "<lambda>":
            return False
        function = ast.parse(textwrap.dedent(inspect.getsource(check.__code__))).body[0]
    except (AttributeError, OSError, SyntaxError):  # It has no source to see.
        return False
    return not any(isinstance(node, ast.Return) and node.value for node in _own_nodes(function))


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.expr)):
            yield child
            yield from _own_nodes(child)
