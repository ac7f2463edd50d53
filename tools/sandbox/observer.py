"""Sees which files a program opens, and which it looks for in vain. Standard library only."""

import functools
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

MOST_WATCHED = 5000
MOST_SOUGHT = 30
LONGEST_PATH = 150
_OPENING = ("open", "sqlite3.connect")
_LISTING = ("os.listdir", "os.scandir")


class Observer:
    """Made in the program's own folder, before the program starts."""

    def __init__(self, attached: Iterable[str]) -> None:
        self.folder, self.home = Path.cwd(), os.environ.get("HOME")
        self.attached = {str(self.folder / name): number for number, name in enumerate(attached)}
        self.libraries = tuple(
            filter(None, [*sys.path, sys._getframe().f_code.co_filename.rpartition("/")[0]])
        )
        self.opened: set[int] = set()
        self.asked_for: dict[str, None] = {}
        self.watching = True
        sys.addaudithook(self._on_event)
        # Asking whether a path exists raises no event.
        os.stat, os.lstat = self._watched(os.stat), self._watched(os.lstat)

    def report(self) -> dict[str, str]:
        """The numbers of the attached files that were `opened`, and the paths that were `sought` in vain."""
        self.watching = False
        for path, number in self.attached.items():
            # A library that opens a file from compiled code raises no event, but moves its time of access.
            with suppress(OSError):
                if (status := Path(path).stat()).st_atime > status.st_mtime:
                    self.opened.add(number)
        sought = [self._as_typed(path) for path in self.asked_for if self._is_out_of_reach(path)]
        return {
            "opened": " ".join(map(str, sorted(self.opened))),
            "sought": "\n".join(path[:LONGEST_PATH] for path in sought[:MOST_SOUGHT]),
        }

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _OPENING:
            self._note(arguments[0], opens=True)
        # Every import lists the program's folder.
        elif event in _LISTING and "importlib" not in sys._getframe(1).f_code.co_filename:
            self._note(arguments[0] or ".")

    def _watched(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def watched(path: Any, *arguments: Any, **options: Any) -> Any:
            self._note(path)
            return function(path, *arguments, **options)

        return watched

    def _note(self, given: Any, opens: bool = False) -> None:
        with suppress(TypeError, ValueError, OSError):  # It may be a descriptor, or no path at all.
            path = os.path.abspath(os.fsdecode(given))  # noqa: PTH100 (resolving would ask for more paths)
            if path in self.attached:
                self.opened.update([self.attached[path]] * opens)
                return
            is_pythons = path.startswith(self.libraries) or "__pycache__" in path
            if self.watching and not is_pythons and len(self.asked_for) < MOST_WATCHED:
                self.asked_for[path] = None

    def _is_out_of_reach(self, path: str) -> bool:
        """Judged at the end, so that a file which the program went on to make is not missed."""
        try:
            if Path(path).is_dir():
                return not any(Path(path).iterdir()) and path in (str(self.folder), self.home)
            os.close(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)))
        except (OSError, ValueError):
            return True
        return False

    def _as_typed(self, path: str) -> str:
        if self.home and Path(path).is_relative_to(self.home):
            return str("~" / Path(path).relative_to(self.home))
        return os.path.relpath(path, self.folder) if Path(path).is_relative_to(self.folder.parent) else path
