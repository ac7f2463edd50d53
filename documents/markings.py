"""How every format's text shows what a person sees in its formatting."""

import re

MERGED, AS_ABOVE = "(merged)", "(as above)"
"""What stands in the further columns and rows of a cell that spans several."""
_OPENING, _CLOSING = "<del>", "</del>"
_STRUCK = re.compile(f"{_OPENING}(?:(?!{_OPENING}|{_CLOSING}).)*+{_CLOSING}", re.DOTALL)
_ADDRESS = re.compile(r" <[a-z]{2,10}:[^<>\s]*+>")


def struck(text: str) -> str:
    """Words that a line runs through."""
    return f"{_OPENING}{text}{_CLOSING}"


def has_struck(text: str) -> bool:
    return _CLOSING in text


def without_addresses(text: str) -> str:
    """The text with spaces in place of what `linked` added."""
    return _ADDRESS.sub(lambda found: " " * len(found[0]), text)


def without_strikes(text: str) -> str:
    """The text with spaces in place of the marks around what is struck."""
    return text.replace(_OPENING, " " * len(_OPENING)).replace(_CLOSING, " " * len(_CLOSING))


def without_struck(text: str) -> str:
    """The text with spaces in place of what is struck, so that everything else keeps its place."""
    return _STRUCK.sub(lambda found: re.sub(r"[^\n\f]", " ", found[0]), text) if _OPENING in text else text


def linked(words: str, address: str) -> str:
    return words if address.removeprefix("mailto:") in words else f"{words} <{address}>"


def with_anchor(address: str, anchor: str | None) -> str:
    return f"{address}#{anchor}" if address and anchor else address
