"""Finds a quote in the attached files, allowing for spacing, hyphenation and the style of marks."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import pairwise

from ..state.attachment import Attachment
from ..state.steps import Source
from .markings import without_addresses, without_strikes, without_struck
from .places import place_of

LONGEST_QUOTE = 2000
LONGEST_OMISSION = 1000
"""Characters that an ellipsis may stand for."""

_HYPHENS = "-\u00ad\u2010\u2011"
# Quotation marks, dashes, and each mark with its full-width form.
_ALIKE = (
    "'\"\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb",
    _HYPHENS + "\u2013\u2014\u2212",
    *(mark + chr(ord(mark) + 0xFEE0) for mark in ",:;!?()"),
)
_CLASSES = {mark: f"[{re.escape(marks)}]" for marks in _ALIKE for mark in marks}
# A model that quotes leaves out a table's bars, Markdown's emphasis, and the marks that begin wrapped lines.
_LAYOUT = r"\s|*_`#>^"
_CHARACTER = re.compile(rf"([{_LAYOUT}]*+)([^{_LAYOUT}])")
_INNER_HYPHEN = re.compile(rf"(?<=[^\W\d_])[{_HYPHENS}]\s*+(?=[^\W\d_])")
_LIGATURES = {unicodedata.normalize("NFKC", one): one for one in "\ufb03\ufb04\ufb00\ufb01\ufb02"}
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_SPACED_SCRIPTS_END = "\u0e00"
"""From Thai on, many scripts have no spaces, so a quote may begin anywhere in a run of letters."""
_SIGNS = tuple("$€£¥₹%")
_LETTER = rf"[^\W_{_SPACED_SCRIPTS_END}-\U0010ffff]"
_MINUS = f"[{_HYPHENS}\u2013\u2212]"
_GROUPING = "[ '\u00a0\u2009\u202f]"
_BETWEEN_GROUPS = rf"(?:(?<=\b\d)|(?<=\b\d\d)|(?<=\b\d\d\d)){_GROUPING}\d{{3}}(?!\d)"
# The places inside non-refundable, can't, -250, -$250 and 1 500.
_CUT_AT_START = re.compile(
    rf"(?:(?<={_LETTER}[{_HYPHENS}'\u2019])|(?<={_LETTER}[{_HYPHENS}]\n)){_LETTER}|(?<={_MINUS})[$€£¥₹]?\d"
    rf"|(?<={_MINUS}[$€£¥₹])\d|(?:(?<=\b\d{_GROUPING})|(?<=\b\d\d{_GROUPING})|(?<=\b\d\d\d{_GROUPING}))\d{{3}}(?!\d)"
)
_CUT_AT_END = re.compile(rf"(?<={_LETTER})(?:[{_HYPHENS}]\n?|['\u2019](?!s\b)){_LETTER}|{_BETWEEN_GROUPS}")


def find_quote(quote: str, files: Mapping[str, Attachment], *, even_struck: bool = False) -> Source | None:
    """The first place that has it, with the file's own wording. What is struck out is no part of that."""
    live = without_strikes if even_struck else without_struck
    texts = {name: without_addresses(live(file["text"])) for name, file in files.items()}
    for pattern in _patterns(without_addresses(live(quote))):
        for name, file in files.items():
            for start, end in _spans(pattern, texts[name]):
                words = " ".join(texts[name][start:end].split())
                return Source(file=name, place=place_of(file, start, start), quote=words)
    return None


def spans_of(quote: str, text: str) -> list[tuple[int, int]]:
    """The start and end of each place that has it, struck out or not."""
    text = without_addresses(without_strikes(text))
    patterns = _patterns(without_addresses(without_strikes(quote)))
    return next(filter(None, (list(_spans(pattern, text)) for pattern in patterns)), [])


def _patterns(quote: str) -> Iterator[re.Pattern[str]]:
    """One for each way in which a file may spell it."""
    pieces = [piece.strip(" .,;:") for piece in _ELLIPSIS.split(quote[:LONGEST_QUOTE])]
    if not (pieces := [piece for piece in pieces if any(map(str.isalnum, piece))]):
        return
    spellings = (tuple(unicodedata.normalize(form, piece) for piece in pieces) for form in ("NFC", "NFD"))
    with_ligatures = tuple(
        re.sub("|".join(_LIGATURES), lambda found: _LIGATURES[found[0]], piece) for piece in pieces
    )
    for spelling in dict.fromkeys([tuple(pieces), *spellings, with_ligatures]):
        # Atomic groups, so that many ellipses can't make the search try every way to place them.
        first, *others = map(_pattern, spelling)
        later = "".join(f"(?>.{{0,{LONGEST_OMISSION}}}?{other})" for other in others)
        yield re.compile(first + later, re.IGNORECASE | re.DOTALL)


def _spans(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    for found in pattern.finditer(text):
        start, end = found.span()
        if _is_whole(text, start, end):
            # A figure is shown with its currency or its percent sign.
            start -= text.endswith(_SIGNS, 0, start) and text[start].isdigit()
            end += text.startswith(_SIGNS, end) and text[end - 1].isdigit()
            yield start, end


def _is_whole(text: str, start: int, end: int) -> bool:
    return not (_CUT_AT_START.match(text, start) or _CUT_AT_END.match(text, end))


def _pattern(quote: str) -> str:
    characters: list[tuple[str, str]] = _CHARACTER.findall(_INNER_HYPHEN.sub("", quote))
    first, last = characters[0][1], characters[-1][1]
    # 50 is no quote of 150 or 2.50, nor "lawful" of "unlawful".
    parts = [
        r"(?<!\d)(?<!\d[.,])" if first.isdigit() else r"(?<![^\W_])" * _is_in_a_word(first),
        _either(first),
    ]
    for (_, before), (space, character) in pairwise(characters):
        if before.isdigit() and character.isdigit():
            parts.append(f"[{_LAYOUT}]++" if space else "")
        else:
            parts.append(f"[{_HYPHENS * (before.isalpha() and character.isalpha())}{_LAYOUT}]*+")
        parts.append(_either(character))
    parts.append(r"(?![.,]?\d)" if last.isdigit() else r"(?![^\W\d_])" * _is_in_a_word(last))
    return "".join(parts)


def _is_in_a_word(character: str) -> bool:
    return character.isalpha() and character < _SPACED_SCRIPTS_END


def _either(character: str) -> str:
    return _CLASSES.get(character) or re.escape(character)
