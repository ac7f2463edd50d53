"""How a run looks, by its own formatting and by its styles."""

import re
from typing import NamedTuple

from ..office.package import Element
from ..office.spans import Script
from ..symbols import from_symbol_font, is_symbol_font
from .markup import OFF, W, child, children, value

_SCRIPTS: dict[str, Script] = {"superscript": "^", "subscript": "_"}
_TOGGLES = ("strike", "vanish")
"""A character style that sets one of these turns it off where the paragraph's style has set it."""


class Look(NamedTuple):
    is_hidden: bool = False
    is_struck: bool = False
    script: Script = ""
    shift: Script = ""
    """Whether it is moved up or down by hand, which is done to whole sentences as well as to powers."""
    ascii_font: str = ""
    other_font: str = ""

    def shown(self, text: str) -> str:
        if not (is_symbol_font(self.ascii_font) or is_symbol_font(self.other_font)):
            return text
        fonts = self.other_font or self.ascii_font, self.ascii_font
        return "".join(from_symbol_font(one, fonts[one.isascii()]) for one in text)


class Styles:
    def __init__(self, styles: Element | None) -> None:
        self._styles = children(styles, "style", "styleId")
        self._defaults = _settings(child(styles, "docDefaults", "rPrDefault", "rPr"))
        usual = (
            name
            for name, style in self._styles.items()
            if style.get(f"{W}type") == "paragraph" and style.get(f"{W}default", "0") not in OFF
        )
        self._usual = next(usual, None)
        self._by_style: dict[str | None, dict[str, str]] = {}

    def lineage(self, name: str | None) -> dict[str, Element]:
        """The style, and then those that it is based on."""
        found: dict[str, Element] = {}
        while name in self._styles and name is not None and name not in found:
            found[name] = self._styles[name]
            name = value(found[name], "basedOn")
        return found

    def look(self, properties: Element | None, paragraph_style: str | None) -> Look:
        """`properties` is the run's `rPr`."""
        own = _settings(properties)
        paragraph, character = self._of(paragraph_style or self._usual), self._of(own.get("rStyle"))
        undone = {name: "0" for name in _TOGGLES if _is_on(paragraph, name) and _is_on(character, name)}
        settings = self._defaults | paragraph | character | undone | own
        return Look(
            is_hidden=_is_on(settings, "vanish"),
            is_struck=_is_on(settings, "strike") or _is_on(settings, "dstrike"),
            script=_SCRIPTS.get(settings.get("vertAlign", ""), ""),
            shift=_shift(settings["position"]) if "position" in settings else "",
            ascii_font=settings.get("ascii", ""),
            other_font=settings.get("hAnsi", ""),
        )

    def _of(self, name: str | None) -> dict[str, str]:
        if name not in self._by_style:
            self._by_style[name] = {}
            for style in reversed(self.lineage(name).values()):
                self._by_style[name] |= _settings(child(style, "rPr"))
        return self._by_style[name]


def _settings(properties: Element | None) -> dict[str, str]:
    settings: dict[str, str] = {}
    for setting in () if properties is None else properties.iterchildren(f"{W}*"):
        settings[name := setting.tag.removeprefix(W)] = setting.get(f"{W}val", "1")
        if name == "rFonts":
            for kind in ("ascii", "hAnsi"):
                if font := setting.get(f"{W}{kind}Theme") or setting.get(W + kind):
                    settings[kind] = font
    return settings


def _is_on(settings: dict[str, str], name: str) -> bool:
    return settings.get(name, "0") not in OFF


def _shift(position: str) -> Script:
    """It is in half points, or in a Strict file in points."""
    found = re.fullmatch(r"(-?\d+(?:\.\d+)?)(pt)?", position)
    points = float(found[1]) / (1 if found[2] else 2) if found else 0
    return "^" if points >= 2 else "_" if points <= -2 else ""
