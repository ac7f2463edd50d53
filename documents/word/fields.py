"""Follows Word's fields, whose start, instruction and end are in separate runs, to find their links."""

import re

from ..markings import with_anchor

_ARGUMENT = re.compile(r'(\\[lot]\s+)?(?:"([^"]*)"|(\S+))')


class Fields:
    def __init__(self) -> None:
        self._instructions: list[list[str]] = []
        self._addresses = [""]
        """Where the text leads: outside every field, and then inside each that is open."""

    @property
    def address(self) -> str:
        return self._addresses[-1]

    def instruct(self, words: str) -> None:
        if self._instructions:
            self._instructions[-1].append(words)

    def pass_mark(self, kind: str | None) -> None:
        if kind == "begin":
            self._instructions.append([])
            self._addresses.append(self.address)
        elif kind == "separate" and self._instructions:
            self._addresses[-1] = address_in("".join(self._instructions[-1])) or self.address
            self._instructions[-1].clear()
        elif kind == "end" and self._instructions:
            del self._instructions[-1], self._addresses[-1]


def address_in(instruction: str) -> str:
    """Of `HYPERLINK "address" \\l "anchor"`. A link within the document has none."""
    found = [(switch.strip(), quoted or bare) for switch, quoted, bare in _ARGUMENT.findall(instruction)]
    if not found or found[0][1].upper() != "HYPERLINK":
        return ""
    # A backslash begins a switch, and is doubled in a path.
    plain = (word for switch, word in found[1:] if not switch and not re.fullmatch(r"\\.", word))
    return with_anchor(next(plain, "").replace("\\\\", "\\"), dict(found).get("\\l"))
