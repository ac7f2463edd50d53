"""Which files the .gitignore files in and above a folder rule out."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from ..state.errors import InputError

# pathspec's patterns also match all that lies under a matching folder, which would rule out the files of an
# ignored folder that the user names. With this mark at the end of both, a pattern matches only a whole path.
_END = "\0"


class Rule(NamedTuple):
    pattern: GitIgnoreSpecPattern
    only_folders: bool


IgnoreFiles = list[tuple[Path, list[Rule]]]
"""Each folder that has a .gitignore, with its rules, from the outermost in."""


def rules_above(folder: Path) -> IgnoreFiles:
    """The rules of the folders above, up to the repository's root. Outside a repository there are none."""
    chain = [folder, *folder.parents]
    root = next((n for n, above in enumerate(chain) if os.path.lexists(above / ".git")), 0)
    return [rules for above in chain[root:0:-1] for rules in rules_in(above)]


def rules_in(folder: Path) -> IgnoreFiles:
    path = folder / ".gitignore"
    if not os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises in a folder that is closed to us)
        return []
    try:
        lines = path.read_text("utf-8-sig", "surrogateescape").split("\n")
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Name the files that you want.") from None
    rules = []
    for line in (re.sub(r"(?<!\\) +$", "", line) for line in lines):
        whole = re.sub(r"/\*\*$", "/**/*", line.removesuffix("/")) + _END
        with suppress(ValueError, re.error):  # Git also passes over a line that is no pattern.
            if line and not line.startswith("#"):
                rules.append(Rule(GitIgnoreSpecPattern(whole), line.endswith("/")))
    return [(folder, rules)]


def is_ignored(rules: IgnoreFiles, path: Path, is_folder: bool) -> bool:
    """The last rule that matches decides. The folders above the path have been let in already."""
    for folder, its_rules in reversed(rules):
        name = path.relative_to(folder).as_posix() + _END
        for pattern, only_folders in reversed(its_rules):
            if (is_folder or not only_folders) and pattern.match_file(name):
                return bool(pattern.include)
    return False
