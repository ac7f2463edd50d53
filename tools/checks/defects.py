"""Tells a check's own defects from an answer's. In doubt it is the answer's, as a defect stops all work."""

import dis
import inspect
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import pairwise
from pathlib import PurePath
from types import CodeType, FrameType, FunctionType, ModuleType, TracebackType
from typing import Any

# Code that uses one of these may get its global names from an answer, or be ready to lack them.
OPENS_NAMESPACE = {"globals", "vars", "__dict__", "__globals__", "builtins", "__builtins__", "NameError"}
RUNS_CODE = {"exec", "eval", "runpy", "importlib", "import_module", "__import__", "subprocess", "system"}
STORES_NAME = ("STORE_GLOBAL", "STORE_NAME")
LOADS_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")


class BrokenCheckError(Exception):
    """The check is at fault, whatever the answer. The message is for the user."""


class CheckCode:
    """The code that a user wrote, with the global values that it reads."""

    def __init__(self, codes: Iterable[CodeType], values: Iterable[object] = ()) -> None:
        self.codes = [inner for code in codes for inner in _with_nested(code)]
        self.files = {code.co_filename for code in self.codes} - {"<string>"}
        self.names = {name for code in self.codes for name in code.co_names}
        values = [*values, *(constant for code in self.codes for constant in code.co_consts)]
        self.texts = {str(value) for value in values if isinstance(value, str | PurePath)}
        imports_all = any(type(value) is tuple and value[:1] == ("*",) for value in values)
        holds_namespace = any(type(value) is dict and "__builtins__" in value for value in values)
        self.open_namespace = imports_all or holds_namespace or bool(self.names & OPENS_NAMESPACE)
        self.steps = [list(dis.get_instructions(code)) for code in self.codes]
        self.assigned = {step.argval for steps in self.steps for step in steps if step.opname in STORES_NAME}

    @classmethod
    def of(cls, functions: list[FunctionType]) -> "CheckCode":
        values = (value for function in functions for value in _values_read(function))
        return cls((function.__code__ for function in functions), values)

    def undefined_name(self, function: FunctionType) -> str | None:
        known = function.__globals__.keys() | function.__builtins__.keys()
        for code in _with_nested(function.__code__):
            for step in dis.get_instructions(code):
                if (
                    step.opname == "LOAD_GLOBAL"
                    and step.argval not in known
                    and self._must_define(step.argval)
                ):
                    return step.argval
        return None

    def may_provide(self, module: str) -> bool:
        """Whether the check may itself make this module, as by saving the answer under its name."""
        top = module.partition(".")[0]
        return any(PurePath(text).name in (top, f"{top}.py") for text in self.texts)

    def extends_imports(self) -> bool:
        return "sys" in self.names and bool(self.names & {"path", "modules", "meta_path"})

    def is_to_blame(self, error: BaseException, answer: str | None = None) -> bool:
        """Whether this code names something that is missing, with none of the answer's code on the way."""
        entries = list(_entries(error.__traceback__))
        while entries and not self._owns(entries[0].tb_frame):
            del entries[0]
        if not entries or not all(self._trusts(entry.tb_frame) for entry in entries):
            return False
        last = entries[-1]
        steps = dis.get_instructions(last.tb_frame.f_code)
        operation = [step.opname for step in steps if step.offset <= last.tb_lasti][-1]
        if isinstance(error, NameError) and operation in ("LOAD_GLOBAL", "LOAD_NAME"):
            return self._must_define(error.name or "")
        if isinstance(error, ImportError) and operation in ("IMPORT_NAME", "IMPORT_FROM"):
            return not self.may_provide(error.name or "")
        if isinstance(error, AttributeError) and operation in LOADS_ATTRIBUTE and self._owns(last.tb_frame):
            return self._is_library(error.obj) or (answer is not None and error.obj is answer)
        if isinstance(error, FileNotFoundError) and answer is not None and not self._runs_answer():
            return str(error.filename) in self.texts and PurePath(error.filename).name not in answer
        return False

    def _must_define(self, name: str) -> bool:
        if name in self.assigned:
            return False
        return not self.open_namespace or self._is_used_as_module(name)

    def _is_used_as_module(self, name: str) -> bool:
        attributes = [
            second.argval
            for steps in self.steps
            for first, second in pairwise(steps)
            if first.opname == "LOAD_GLOBAL" and first.argval == name and second.opname in LOADS_ATTRIBUTE
        ]
        if attributes and (name in sys.stdlib_module_names or name in sys.modules):
            with suppress(ImportError):
                return all(hasattr(import_module(name), attribute) for attribute in attributes)
        return False

    def _runs_answer(self) -> bool:
        return bool(self.names & RUNS_CODE) or any(text.endswith(".py") for text in self.texts)

    def _owns(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename in self.files or any(frame.f_code is code for code in self.codes)

    def _trusts(self, frame: FrameType) -> bool:
        if self._owns(frame):
            return True
        name = str(frame.f_globals.get("__name__"))
        imported = getattr(sys.modules.get(name), "__file__", None) == frame.f_code.co_filename
        return imported and not self.may_provide(name) and not self.names & RUNS_CODE

    def _is_library(self, value: object) -> bool:
        if not isinstance(value, ModuleType) or sys.modules.get(value.__name__) is not value:
            return False
        installed = value.__name__ in sys.stdlib_module_names or bool(value.__package__)
        return installed and not self.may_provide(value.__name__)


def functions_behind(check: object) -> list[FunctionType]:
    """The function that `check` calls, and then the helpers of the same module that it can reach."""
    found = [first] if (first := _function_of(check)) else []
    for function in found:
        for value in _values_read(function):
            helper = _function_of(value) if inspect.isroutine(value) or type(value) is partial else None
            if helper and helper.__globals__ is function.__globals__ and helper not in found:
                found.append(helper)
    if not any("exec" in code.co_names for each in found for code in _with_nested(each.__code__)):
        return found
    # An answer that was executed among the module's globals has left its own functions there.
    own_file = {found[0].__code__.co_filename} - {"<string>"}
    return [found[0], *(helper for helper in found[1:] if helper.__code__.co_filename in own_file)]


def describe(error: BaseException, files: Iterable[str]) -> str:
    """The error, and the last line of these files that led to it."""
    lines = [frame.line for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    place = f", at `{lines[-1]:.200}`" if lines and lines[-1] else ""
    message = f": {error!s:.1500}".replace(os.getcwd() + os.sep, "") if str(error) else ""  # noqa: PTH109
    return f"{type(error).__name__}{message}{place}"


def _function_of(check: Any) -> FunctionType | None:
    while isinstance(check := inspect.unwrap(check), partial):
        check = check.func
    if callable(check) and not inspect.isroutine(check):
        check = inspect.unwrap(type(check).__call__)
    function = getattr(check, "__func__", check)
    return function if isinstance(function, FunctionType) else None


def _values_read(function: FunctionType) -> Iterator[object]:
    for code in _with_nested(function.__code__):
        yield from (function.__globals__[name] for name in code.co_names if name in function.__globals__)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # Not assigned yet.
            yield cell.cell_contents


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _entries(entry: TracebackType | None) -> Iterator[TracebackType]:
    while entry:
        if not entry.tb_frame.f_code.co_filename.startswith("<frozen importlib"):
            yield entry
        entry = entry.tb_next
