"""Looks up the quotes that a reply gives for its answer."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ...documents.markings import without_struck
from ...documents.quotes import find_quote
from ...state.attachment import Attachment
from ...state.steps import Doubt, Source
from ..replies.markdown import without_bullet
from ..replies.statement import Quote
from .wording import brief

MOST_QUOTES = 40
"""Each is a search of all the files."""
WORDS_OF_A_QUOTE = 3
"""A shorter line that is in no file, such as `None`, claims no quote."""

_QUOTED = re.compile('["\u201c\u201e\u00ab](.+)["\u201d\u201c\u00bb]')
_EDITS = re.compile(r"</?\w{1,12}>|\[([A-Za-z])\]")
_LABELLED = re.compile(r"[^:]{1,80}: (.+)")
_NONE = re.compile(r"\W{0,3}(?:none|no (?:\w+ )?(?:passage|quote|source)s?)\b", re.IGNORECASE)
_PLACE = re.compile(r"^\[[^\[\]]{1,80}\]:?|\([^()]{1,80}\)$|\[[^\[\]]{1,80}\]$")


def has_document(files: Mapping[str, Attachment]) -> bool:
    """Whether there is anything to quote. What is found in a table is computed."""
    return any(map(is_document, files.values()))


def is_document(file: Attachment) -> bool:
    return file["kind"] in ("text", "pages") and bool(file["text"].strip())


def look_up(quotes: Sequence[Quote], files: Mapping[str, Attachment]) -> tuple[list[Source], list[Quote]]:
    """Those that were found, in the files' own words, and those that were not."""
    sources, missing = [], []
    for quote in [one for one in dict.fromkeys(quotes) if one.words][:MOST_QUOTES]:
        live = without_struck(quote.words).strip()
        if source := _find(live, files):
            sources.append({**source, "about": quote.about} if quote.about else source)
        elif _claims_a_quote(live):
            missing.append(quote)
    return distinct(sources), missing


def misquoted(about: str, words: str) -> Doubt:
    return Doubt(kind="quote", about=about, text=f"This quote is not in the files: {brief(words)}")


def find_passage(words: str, files: Mapping[str, Attachment]) -> Source | None:
    """A quote that is to vouch for a claim. A little word, such as `the`, is in every file."""
    live = without_struck(words).strip()
    return None if live.isalpha() and live.islower() and len(live) < 4 else _find(live, files)


def distinct(sources: list[Source]) -> list[Source]:
    """The sources, less any whose quote is part of another's on the same thing."""
    kept: list[Source] = []
    for source in sorted(sources, key=lambda one: -len(one["quote"])):
        alike = (
            one for one in kept if (one["file"], one.get("about")) == (source["file"], source.get("about"))
        )
        if not any(source["quote"] in other["quote"] for other in alike):
            kept.append(source)
    return sorted(kept, key=sources.index)


def _find(line: str, files: Mapping[str, Attachment]) -> Source | None:
    return next(filter(None, (find_quote(words, files) for words in dict.fromkeys(_readings(line)))), None)


def _claims_a_quote(line: str) -> bool:
    if _NONE.match(line):
        return False
    is_marked = _QUOTED.search(line) is not None or any(map(str.isdigit, line))
    return len(line.split()) >= WORDS_OF_A_QUOTE or not line.isascii() or is_marked


def _readings(line: str) -> Iterator[str]:
    """The line, and then the line without a bullet, tags, quotation marks or a note of the place."""
    yield line
    yield (line := without_bullet(line))
    yield (line := _PLACE.sub("", _EDITS.sub(r"\1", line)).strip())
    if (labelled := _LABELLED.fullmatch(line)) and len(labelled[1].split()) >= WORDS_OF_A_QUOTE:
        yield (line := labelled[1])
    # A few quoted words in a sentence of the model's own don't vouch for that sentence.
    if (quoted := _QUOTED.search(line[:3000])) and 2 * len(quoted[0]) >= len(line):
        yield quoted[1]
