"""The module `solution` that a test file imports: the answer, or a placeholder that stands for any answer."""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from .syntax import Function

NAME, FILE = "solution", "solution.py"
MOST_USES = 1000


class Placeholder:
    """Takes every call, equals nothing, and counts how often it is used."""

    def __init__(self) -> None:
        self._uses = self._lookups = self._allowed = 0
        self._renew()

    def _renew(self) -> None:
        self._allowed = self._uses + MOST_USES

    def _use(self) -> "Placeholder":
        self._uses += 1
        if self._uses > self._allowed:
            raise RuntimeError("A test loops until the answer tells it to stop.")
        return self

    def __call__(self, *_: object, **__: object) -> "Placeholder":
        return self._use()

    def __getattr__(self, name: str) -> "Placeholder":
        if name.startswith(("_", "pytest")):  # pytest asks these of every value in the file.
            raise AttributeError(name)
        return self._use()

    def __bool__(self) -> bool:
        return self._use() is self

    def __eq__(self, other: object) -> bool:
        return self._use() is other

    def __hash__(self) -> int:
        return id(self)

    def __iter__(self) -> Iterator[Any]:
        return iter([self._use()])


class Solution:
    """An import hook. It knows which values are the answer's, and keeps the answer's tests to itself."""

    def __init__(self, tests: str, answer: str | None) -> None:
        self.answer, self.placeholder = answer, Placeholder()
        self.path = Path(FILE).absolute()
        tree = ast.parse(tests)
        self.imports_all = any(
            isinstance(node, ast.ImportFrom) and node.module == NAME and node.names[0].name == "*"
            for node in ast.walk(tree)
        )
        defined = {node.name for node in tree.body if isinstance(node, Function | ast.ClassDef)}
        self.wanted = set(re.findall(r"\w+", tests)) - defined

    @property
    def uses(self) -> int:
        """How often the placeholder was called, compared or looked into."""
        return self.placeholder._uses

    @property
    def lookups(self) -> int:
        """How often the placeholder was taken from the module."""
        return self.placeholder._lookups

    def begin_test(self) -> None:
        self.placeholder._renew()

    def owns(self, value: object) -> bool:
        values = vars(sys.modules[NAME]).values() if NAME in sys.modules else ()
        return value is self.placeholder or any(value is each for each in values)

    @contextmanager
    def importable(self) -> Iterator[None]:
        self.path.write_text("No answer yet." if self.answer is None else self.answer, encoding="utf-8")
        invalidate_caches()  # The folder was searched before its new files were in it.
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
            for name, module in list(sys.modules.items()):
                file = getattr(module, "__dict__", {}).get("__file__")
                if name == NAME or (isinstance(file, str) and Path(file).parent == self.path.parent):
                    del sys.modules[name]

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return spec_from_file_location(NAME, self.path, loader=_Loader(self)) if name == NAME else None

    def look_up(self, name: str) -> Placeholder:
        if name.startswith("__"):
            raise AttributeError(name)
        self.placeholder._lookups += 1
        return self.placeholder


class _Loader(SourceFileLoader):
    def __init__(self, solution: Solution) -> None:
        super().__init__(NAME, str(solution.path))
        self.solution = solution

    def exec_module(self, module: ModuleType) -> None:
        names = vars(module)
        if self.solution.answer is None:
            names["__getattr__"] = self.solution.look_up
            return
        super().exec_module(module)
        if self.solution.imports_all:
            # The rest could be fixtures, marks or tests of its own, which pytest would take for the file's.
            public = names.get("__all__", [name for name in names if not name.startswith("_")])
            names["__all__"] = [name for name in public if name in self.solution.wanted]
