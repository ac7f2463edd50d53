"""Runs one program as `__main__`. It is the inside of every sandbox: standard library only."""

import linecache
import sys
import traceback
import types
from contextlib import suppress

PROGRAM = "<program>"
DISK_BYTES = 256 << 20
FRAMES = 4
MESSAGE_CHARACTERS = 1000


def run(code: str, characters: int) -> dict[str, str]:
    """Report `ans`, or an `error`, or that `memory` ran out; nothing if the program only printed."""
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = "program.py"
    sys.argv = [module.__file__]
    linecache.cache[PROGRAM] = (len(code), None, code.splitlines(keepends=True), PROGRAM)
    try:
        try:
            exec(compile(code, PROGRAM, "exec", dont_inherit=True), vars(module))
        except SystemExit as ending:
            if ending.code not in (None, 0):
                raise
        if (threading := sys.modules.get("threading")) and threading.active_count() > 1:
            threading._shutdown()  # Waits for the program's threads, as the interpreter does at its end.
        ans = vars(module).get("ans")
        # One character more than is kept shows that there was more.
        return {} if ans is None else {"ans": str(ans)[: characters + 1]}
    except MemoryError:
        vars(module).clear()
        return {"memory": ""}
    except BaseException as error:
        return {"error": describe(error)}
    finally:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()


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
