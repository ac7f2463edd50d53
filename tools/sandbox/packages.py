"""Which installed packages a local program may import, and where their files are."""

import csv
import json
import re
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ...state.environment import variable
from ...state.errors import InputError

VARIABLE = "RIPIENO_SANDBOX_PACKAGES"
_FOR_AN_EXTRA = re.compile(r"""; *extra *== *["'][\w.-]+["']$""")


class Packages(NamedTuple):
    paths: list[str]
    """The top-level files and folders of the packages and of all that they require."""
    folders: list[str]
    """The site-packages folders that hold them."""


def extra_names() -> tuple[str, ...]:
    return tuple((variable(VARIABLE) or "").replace(",", " ").split())


def folder_of(name: str) -> str:
    return str(metadata.distribution(name).locate_file(""))


@cache
def modules(names: tuple[str, ...]) -> list[str]:
    """The names by which these packages are imported."""
    files = [file for name in names for file in _files(_installed(_requirement(name).name))]
    return sorted({top for top, _, rest in files if rest == "__init__.py"})


@cache
def locate(names: tuple[str, ...]) -> Packages:
    paths: set[Path] = set()
    seen: set[tuple[str, frozenset[str]]] = set()
    wanted = [_requirement(name) for name in names]
    while wanted:
        requirement = wanted.pop()
        if (key := (canonicalize_name(requirement.name), frozenset(requirement.extras))) in seen:
            continue
        seen.add(key)
        package = _installed(requirement.name)
        tops = {top for top, _, _ in _files(package)} - {"..", "__pycache__"}
        if not tops or _is_editable(package):
            raise InputError(
                f"Programs can't use {requirement.name}, which is installed editable or lists no files. "
                f"Install it with a plain `pip install`, or remove it from {VARIABLE}."
            )
        paths.update(Path(str(package.locate_file(top))) for top in tops)
        wanted += _needs(package, requirement.extras)
    # In the order that this interpreter searches them, in case a package is installed twice.
    holding = {path.parent for path in paths}
    folders = [str(folder) for folder in dict.fromkeys([*map(Path, sys.path), *holding]) if folder in holding]
    return Packages(sorted(map(str, paths)), folders)


def _files(package: metadata.Distribution) -> list[tuple[str, str, str]]:
    """Each path, split at its first slash. `package.files` is many times slower than reading the list."""
    if record := package.read_text("RECORD"):
        return [row[0].partition("/") for row in csv.reader(record.splitlines()) if row]
    return [file.as_posix().partition("/") for file in package.files or ()]


def _needs(package: metadata.Distribution, extras: set[str]) -> list[Requirement]:
    # Most lines are for extras, and parsing them all is slow.
    lines = [line for line in package.requires or () if extras or not _FOR_AN_EXTRA.search(line)]
    return [
        needed
        for needed in map(Requirement, lines)
        if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in extras or {""})
    ]


def _requirement(name: str) -> Requirement:
    try:
        return Requirement(name)
    except ValueError:
        raise InputError(f"{name!r} in {VARIABLE} is not a package name. Write, say, pandas,scipy.") from None


def _installed(name: str) -> metadata.Distribution:
    try:
        return metadata.distribution(name)
    except metadata.PackageNotFoundError:
        raise InputError(
            f"Programs are to use {name}, but it isn't installed. Install it beside Ripieno, or correct "
            f"{VARIABLE}, which takes names as pip does (scikit-learn, not sklearn)."
        ) from None


def _is_editable(package: metadata.Distribution) -> bool:
    return json.loads(package.read_text("direct_url.json") or "{}").get("dir_info", {}).get("editable", False)
