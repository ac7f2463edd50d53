"""The id that each line of a workbook carries. It says which row the line is, and what its cells held."""

from typing import NamedTuple
from urllib.parse import quote, unquote

from ..lines import Item
from .cells import DIGEST_LENGTH, digest


class Tag(NamedTuple):
    id: str
    item: Item
    lines: int
    """How many the row has."""
    edition: str
    question: str
    """A digest of the row's fingerprint, since a row that has no answer yet may get another question."""
    digests: str
    """Of each cell in the edition's order, and then of each comment."""

    def written(self) -> str:
        item = ".".join(map(str, (self.lines, *self.item)))
        text = f"{quote(self.id, errors='surrogatepass')} {item} {self.edition} {self.question}{self.digests}"
        return text + digest(text)

    def digest_at(self, place: int) -> str:
        return self.digests[place * DIGEST_LENGTH : (place + 1) * DIGEST_LENGTH]

    def digests_from(self, place: int) -> set[str]:
        return set(map(self.digest_at, range(place, len(self.digests) // DIGEST_LENGTH)))


def read_tag(cell: str) -> Tag | None:
    """None unless it is just as it was written."""
    text, check = cell[:-DIGEST_LENGTH], cell[-DIGEST_LENGTH:]
    if digest(text) != check or len(parts := text.rsplit(" ", 3)) != 4:
        return None
    id, item, edition, digests = parts
    lines, *places = map(int, item.split("."))
    return Tag(
        unquote(id, errors="surrogatepass"),
        tuple(places),
        lines,
        edition,
        digests[:DIGEST_LENGTH],
        digests[DIGEST_LENGTH:],
    )


def question_digest(fingerprint: str | None) -> str:
    return digest(fingerprint or "")
