"""Runs one program as `__main__`. It is the inside of every sandbox: standard library only."""

import ast
import linecache
import sys
import traceback
import types
from collections.abc import ItemsView, Iterator, KeysView, ValuesView
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

PROGRAM = "<program>"
DISK_BYTES = 256 << 20
FRAMES = 4
MESSAGE_CHARACTERS = 1000
SHORTEST_APOLOGY = 4
NOTE_CAUGHT = "__note_caught__"


def run(code: str, characters: int) -> dict[str, str]:
    """Report `ans`, or an `error`, or that `memory` ran out; and the last error that the program `caught`."""
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = "program.py"
    sys.argv = [module.__file__]
    linecache.cache[PROGRAM] = (len(code), None, code.splitlines(keepends=True), PROGRAM)
    caught: dict[str, str] = {}
    vars(module)[NOTE_CAUGHT] = partial(note_caught, caught)
    try:
        try:
            print_whole_arrays(code)
            # Last and only now, so that no attached file is taken for a module that the sandbox needs.
            sys.path.append(str(Path.cwd()))
            exec(compile(noting_caught_errors(code), PROGRAM, "exec", dont_inherit=True), vars(module))
        except SystemExit as ending:
            if ending.code not in (None, 0):
                raise
        if (threading := sys.modules.get("threading")) and threading.active_count() > 1:
            threading._shutdown()  # Waits for the program's threads, as the interpreter does at its end.
        ans = vars(module).get("ans")
        # One character more than is kept shows that there was more.
        return caught if ans is None else {**caught, "ans": str(whole(ans, characters))[: characters + 1]}
    except MemoryError:
        vars(module).clear()
        return {"memory": ""}
    except BaseException as error:
        return {"error": describe(error)}
    finally:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()


def whole(value: Any, most_items: int, depth: int = 0) -> Any:
    """The value in a form that prints all of it, as a generator and an array don't."""
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return value.tolist()
    if type(value).__module__.startswith("pandas") and hasattr(type(value), "iloc"):
        # More rows than this can't fit in a result, and printing a million would take the program's time.
        return value.head(most_items)
    if depth < 2 and (
        isinstance(value, (Iterator, KeysView, ValuesView, ItemsView, range)) or type(value) is list
    ):
        return [whole(item, most_items, depth + 1) for item in islice(value, most_items)]
    if isinstance(value, BaseException):
        raise value
    return value


def print_whole_arrays(code: str) -> None:
    """numpy and pandas would put `...` in place of most items, and print a number with its type."""
    with suppress(ImportError, TypeError, AttributeError):
        if "numpy" in code or "pandas" in code:
            __import__("numpy").set_printoptions(threshold=sys.maxsize, legacy="1.25")
        if "pandas" in code:
            for option in ("max_rows", "max_columns", "max_colwidth", "max_seq_items"):
                __import__("pandas").set_option(f"display.{option}", None)


def noting_caught_errors(code: str) -> ast.Module | str:
    """The program, with a call added to each `except`, which is given any text that stands in it."""
    if "except" not in code:
        return code
    tree = ast.parse(code, PROGRAM)
    for handler in [node for node in ast.walk(tree) if isinstance(node, ast.ExceptHandler)]:
        inside = [node for statement in handler.body for node in ast.walk(statement)]
        uses_error = any(
            isinstance(node, ast.Name) and node.id in (handler.name, "traceback") for node in inside
        )
        texts = [
            node.value for node in inside if isinstance(node, ast.Constant) and isinstance(node.value, str)
        ]
        arguments: list[ast.expr] = [ast.Constant(uses_error), ast.Constant(max(texts, key=len, default=""))]
        note = ast.Expr(ast.Call(ast.Name(NOTE_CAUGHT, ast.Load()), arguments, []))
        handler.body.insert(0, ast.copy_location(note, handler))
    return ast.fix_missing_locations(tree)


def note_caught(report: dict[str, str], uses_error: bool, text: str) -> None:
    """Keeps the words that would show a result to be this error, or the program's apology for it."""
    error = sys.exc_info()[1]
    # Programs catch these to find something out, as whether a date exists.
    if uses_error or not isinstance(error, (ValueError, LookupError, ArithmeticError, StopIteration)):
        words = text.strip() if len(text.strip()) > SHORTEST_APOLOGY else str(error) if uses_error else ""
        report["caught"] = words[:MESSAGE_CHARACTERS]


def describe(error: BaseException) -> str:
    """A short traceback, of the program's own frames only."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == PROGRAM]
    lines = [f"Line {f.lineno}, in {f.name}: {(f.line or '')[:200]}" for f in frames[-FRAMES:]]
    message = "".join(traceback.format_exception_only(error)).strip()
    return "\n".join([*lines, message[:MESSAGE_CHARACTERS]])


def prepare() -> None:
    """Set up this interpreter for a program."""
    import site

    site.setquit()
    # Exact answers can be long, and the time limit already bounds the work of printing one.
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
