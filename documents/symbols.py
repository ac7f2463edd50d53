"""A symbol font shows other characters than its text names: `m` in the font Symbol is µ."""

import re
from functools import cache, lru_cache

from .symbol_tables import SHOWN

_FONT = re.compile(r"(?:[a-z]{6}\+)?(?:itc)?(\w+?)(?:mt|itc|std)?(?:[-,](?:regular|bold|italic)+)?")
"""A PDF puts a subset's tag before the name, and a foundry or a style after it."""
_PRIVATE = 0xF000
"""Windows also keeps a symbol font's codes here, in Unicode's area for private use."""
_USUAL = str.maketrans("\u03bc🞎🞏□⬜🗹🗷⌧🗵⮽🗸🗶🗴🗙", "µ☐☐☐☐☑☒☒☒☒✓✗✗✗")
"""The micro sign, boxes, ticks and crosses as people type them, in place of rarer forms."""


def from_symbol_font(text: str, font_name: str) -> str:
    """What a person sees. `text` holds the font's own codes; characters past those are left as they are."""
    font = _font(font_name)
    return text.translate(_table(font)) if font else text


def is_symbol_font(font_name: str) -> bool:
    return bool(_font(font_name))


@lru_cache(maxsize=256)
def _font(name: str) -> str:
    found = _FONT.fullmatch(name[:100].lower().replace(" ", ""))
    return found[1] if found and found[1] in SHOWN else ""


@cache
def _table(font: str) -> dict[int, str]:
    shown = dict(enumerate(SHOWN[font].translate(_USUAL), 32))
    private = {_PRIVATE + code: character for code, character in shown.items()}
    # Office writes the codes from 128 to 159 as the characters that Windows has there.
    windows = zip(bytes(range(128, 160)).decode("cp1252", "replace"), range(128, 160), strict=True)
    typed = {ord(key): shown[code] for key, code in windows if "\ufffd" not in (key, shown[code])}
    return shown | private | typed
