"""Which installed packages a local program may import, and where their files are."""

import json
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
    files = [file for name in names for file in _installed(_requirement(name).name).files or ()]
    return sorted({file.parts[0] for file in files if file.parts[1:] == ("__init__.py",)})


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
        tops = {file.parts[0] for file in package.files or ()} - {"..", "__pycache__"}
        if not tops or _is_editable(package):
            raise InputError(
                f"Programs can't use {requirement.name}, which is installed editable or lists no files. "
                f"Install it with a plain `pip install`, or remove it from {VARIABLE}."
            )
        paths.update(Path(str(package.locate_file(top))) for top in tops)
        for needed in map(Requirement, package.requires or ()):
            if not needed.marker or any(
                needed.marker.evaluate({"extra": e}) for e in requirement.extras or {""}
            ):
                wanted.append(needed)
    # In the order that this interpreter searches them, in case a package is installed twice.
    holding = {path.parent for path in paths}
    folders = [str(folder) for folder in dict.fromkeys([*map(Path, sys.path), *holding]) if folder in holding]
    return Packages(sorted(map(str, paths)), folders)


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
