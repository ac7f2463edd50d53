"""Runs one program as `__main__`. It is the inside of every sandbox: standard library only."""

import ast
import linecache
import sys
import traceback
import types
from collections.abc import ItemsView, Iterator, KeysView, ValuesView
from contextlib import suppress
from itertools import islice
from typing import Any

PROGRAM = "<program>"
DISK_BYTES = 256 << 20
FRAMES = 4
MESSAGE_CHARACTERS = 1000
NOTE_CAUGHT = "__note_caught__"


def run(code: str, characters: int) -> dict[str, str]:
    """Report `ans`, or an `error`, or that `memory` ran out; and the last error that the program `caught`."""
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = "program.py"
    sys.argv = [module.__file__]
    linecache.cache[PROGRAM] = (len(code), None, code.splitlines(keepends=True), PROGRAM)
    caught: dict[str, str] = {}
    vars(module)[NOTE_CAUGHT] = lambda: caught.update(caught=str(sys.exc_info()[1])[:MESSAGE_CHARACTERS])
    try:
        try:
            print_whole_arrays(code)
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
    if depth < 2 and (
        isinstance(value, (Iterator, KeysView, ValuesView, ItemsView, range)) or type(value) is list
    ):
        return [whole(item, most_items, depth + 1) for item in islice(value, most_items)]
    if isinstance(value, BaseException):
        raise value
    return value


def print_whole_arrays(code: str) -> None:
    """numpy and pandas would put `...` in place of most items."""
    with suppress(ImportError):
        if "numpy" in code or "pandas" in code:
            __import__("numpy").set_printoptions(threshold=sys.maxsize)
        if "pandas" in code:
            for option in ("max_rows", "max_columns", "max_colwidth", "max_seq_items"):
                __import__("pandas").set_option(f"display.{option}", None)


def noting_caught_errors(code: str) -> ast.Module | str:
    """The program, with a call added to each `except` that makes use of its error."""
    if "except" not in code:
        return code
    tree = ast.parse(code, PROGRAM)
    for handler in ast.walk(tree):
        if isinstance(handler, ast.ExceptHandler):
            names = {node.id for node in ast.walk(handler) if isinstance(node, ast.Name)}
            if names & {handler.name, "traceback"}:
                note = ast.Expr(ast.Call(ast.Name(NOTE_CAUGHT, ast.Load()), [], []))
                handler.body.insert(0, ast.copy_location(note, handler))
    return ast.fix_missing_locations(tree)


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
