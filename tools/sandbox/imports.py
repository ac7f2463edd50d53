"""Adjusts a module whenever it comes to be imported, without importing it. Standard library only."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any


def after_import(name: str, adjust: Callable[[Any], object]) -> None:
    if name in sys.modules:
        adjust(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Finder(name, adjust))


class _Finder:
    def __init__(self, name: str, adjust: Callable[[Any], object]) -> None:
        self.name, self.adjust = name, adjust

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path, target) if name == self.name else None
        if spec and spec.loader:
            load = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (load(module), self.adjust(module))
        return spec
