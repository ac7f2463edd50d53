"""The packages that native programs have, and which of their modules a fork server imports beforehand."""

import importlib
import os
import re
import tempfile
from collections.abc import Iterable
from contextlib import chdir, suppress
from typing import Any

from .imports import after_import

PACKAGES = ("numpy", "sympy", "pytest", "pandas", "openpyxl", "python-calamine", "matplotlib")
PLOTS = r"matplotlib|\.(?:box)?plot\b|\.hist\("
# What in a program's text shows that it will need these modules. pandas imports several only when called.
MODULES = {
    "numpy|pandas|openpyxl|matplotlib": ("numpy",),
    "sympy": ("sympy",),
    "pytest": ("pytest",),
    "pandas": ("pandas", "pandas.io.formats.csvs", "pandas.io.formats.string"),
    r"openpyxl|(?:read|to)_excel|Excel(?:File|Writer)": ("openpyxl", "python_calamine"),
    PLOTS: ("matplotlib.pyplot", "matplotlib.backends.backend_agg", "PIL.PngImagePlugin"),
    rf"(?s)\A(?=.*pandas)(?=.*(?:{PLOTS}))": ("pandas.plotting._matplotlib",),
}


def modules_for(code: str, others: Iterable[str]) -> tuple[str, ...]:
    """Of `others`, a module is needed if the code has its name."""
    needed = [name for sign, names in MODULES.items() if re.search(sign, code) for name in names]
    return tuple(dict.fromkeys([*needed, *(name for name in others if name in code)]))


def every_module(others: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*(name for names in MODULES.values() for name in names), *others]))


def import_all(modules: list[str]) -> None:
    """No guard is on yet, so they get an empty home, where they find none of the user's settings."""
    # openpyxl has it read the system's tables, which a program can see but not open.
    after_import("mimetypes", lambda mimetypes: mimetypes.knownfiles.clear())
    after_import("pandas", _read_workbooks_with_calamine)
    with tempfile.TemporaryDirectory(prefix="ripieno-") as home, chdir(home):
        os.environ["HOME"] = home
        for name in modules:
            with suppress(Exception):  # The program that imports it will meet the error.
                importlib.import_module(name)


def _read_workbooks_with_calamine(pandas: Any) -> None:
    """It is several times faster than openpyxl and reads every format. pandas warns if none is chosen."""
    for kind in ("xlsx", "xlsm", "xlsb", "xls", "ods"):
        pandas.set_option(f"io.excel.{kind}.reader", "calamine")
