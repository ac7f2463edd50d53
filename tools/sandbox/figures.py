"""Makes showing a matplotlib figure save it, as a sandbox has no screen. Standard library only."""

import io
import sys
from contextlib import suppress
from functools import wraps
from itertools import count
from pathlib import Path
from typing import Any

from .imports import after_import


def save_when_shown(folder: Path) -> None:
    after_import("matplotlib.pyplot", lambda pyplot: _Screen(pyplot, folder).install())


class _Screen:
    """A figure that is shown becomes figure-1.png and so on, unless the program saves it too."""

    def __init__(self, pyplot: Any, folder: Path) -> None:
        self.pyplot, self.folder = pyplot, folder
        self.save_figure, self.save_current = pyplot.Figure.savefig, pyplot.savefig
        self.saved: set[Any] = set()
        self.shown: dict[Any, Path] = {}
        self.last: Any = None

    def install(self) -> None:
        def replace(owner: Any, name: str, method: Any) -> None:
            setattr(owner, name, wraps(getattr(owner, name))(lambda *a, **options: method(*a, **options)))

        replace(self.pyplot, "show", self.show_all)
        replace(self.pyplot, "savefig", self.savefig_current)
        replace(self.pyplot.Figure, "show", self.show)
        replace(self.pyplot.Figure, "savefig", self.savefig)
        # Or asking for a font such as Arial prints a warning for each piece of text.
        sys.modules["logging"].getLogger("matplotlib.font_manager").setLevel("ERROR")

    def show_all(self, block: bool | None = None) -> None:
        current = self.pyplot.gcf() if self.pyplot.get_fignums() else self.last
        for number in self.pyplot.get_fignums():
            self.show(self.pyplot.figure(number))
        if block is not False:  # As when the user closes the windows.
            self.pyplot.close("all")
        elif self.pyplot.get_fignums():
            self.pyplot.figure(current)
        self.last = current

    def show(self, figure: Any, warn: bool = True) -> None:
        if figure in self.saved:
            return
        if figure not in self.shown:
            paths = (self.folder / f"figure-{number}.png" for number in count(1))
            self.shown[figure] = next(path for path in paths if not path.exists())
        self.save_figure(figure, self.shown[figure], bbox_inches="tight")

    def savefig(self, figure: Any, fname: Any, **options: Any) -> None:
        if not isinstance(fname, (io.BytesIO, io.StringIO)):
            self.saved.add(figure)
            with suppress(KeyError, OSError):
                self.shown.pop(figure).unlink()
        self.save_figure(figure, fname, **options)

    def savefig_current(self, *arguments: Any, **options: Any) -> None:
        # Right after `show`, pyplot would save a blank figure.
        if self.last is not None and not self.pyplot.get_fignums():
            self.last.savefig(*arguments, **options)
        else:
            self.save_current(*arguments, **options)
