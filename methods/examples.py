"""Right answers to earlier cases: which are nearest to a question, and how they are shown."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from ..state.request import Example
from .files import defused, tagged

SHOWN = 5
CASE_LENGTH = 2000
"""Characters of a case that are compared and shown."""
ROOM = 20_000
"""Characters for all that are shown. An answer is never cut, so fewer are shown if they are long."""
GRAM_LENGTHS = (3, 4, 5)

_ABOUT = (
    "For reference, these are the right answers to the most similar earlier cases, the closest first. "
    "Follow their conventions where they apply, but answer the request above, and not them."
)


class CaseIndex:
    """Finds similar texts in any language, by the cosine of their character n-grams under TF-IDF."""

    def __init__(self, cases: Iterable[str]) -> None:
        import numpy as np  # Most runs have no examples, and it is slow to import.

        # Words recur, so each is cut into grams once, and a product gives the grams of every case.
        words: dict[str, int] = {}
        self._ids: dict[str, int] = {}
        words_of_cases = _counts(map(_words, cases), words)
        counts = words_of_cases @ _counts(map(_grams, words), self._ids)
        size = counts.shape[0]
        self._rarity = 1 + np.log((1 + size) / (1 + np.bincount(counts.indices)), dtype=np.float32)
        counts.data = (1 + np.log(counts.data)) * self._rarity[counts.indices]
        counts.data /= np.repeat(np.sqrt(counts.power(2).sum(axis=1)), np.diff(counts.indptr))
        self._by_gram = counts.tocsc()

    def nearest(self, text: str) -> Iterator[int]:
        """The places of all the cases, the most similar first."""
        import numpy as np

        known = Counter(self._ids[one] for word in _words(text) for one in _grams(word) if one in self._ids)
        grams = np.array([*known], np.int32)
        weights = (1 + np.log(np.array([*known.values()], np.float32))) * self._rarity[grams]
        return map(int, np.argsort(-(self._by_gram[:, grams] @ weights), kind="stable"))


def nearest_examples(examples: Sequence[Example], text: str) -> list[Example]:
    """A few that were given are taken to be chosen already, and keep their order."""
    if len(examples) > SHOWN:
        order = CaseIndex(one["question"] for one in examples).nearest(text)
        examples = [examples[place] for place in islice(order, SHOWN)]
    shown, room = [], ROOM
    for one in examples:
        case = one["question"][:CASE_LENGTH] + " […]" * (len(one["question"]) > CASE_LENGTH)
        if (length := len(case) + len(one["answer"])) <= room:
            shown.append(Example(question=case, answer=one["answer"]))
            room -= length
    return shown


def show_examples(examples: Sequence[Example]) -> str:
    if not examples:
        return ""
    cases = "\n\n".join(f"{one['question']}\nRight answer: {one['answer']}" for one in examples)
    return f"{_ABOUT}\n{tagged('examples', defused(cases))}"


def _counts(rows: Iterable[list[str]], columns: dict[str, int]) -> Any:
    """A sparse matrix of how often each row has each item. A new item is given the next of the `columns`."""
    import numpy as np
    from scipy.sparse import csr_array

    items, ends = array("i"), [0]
    for row in rows:
        items.extend([columns.setdefault(one, len(columns)) for one in row])
        ends.append(len(items))
    cells = np.ones(len(items), np.float32), np.array(items, np.int32), np.array(ends, np.int32)
    return csr_array(cells, shape=(len(ends) - 1, len(columns)))


def _words(text: str) -> list[str]:
    return text[:CASE_LENGTH].casefold().split()


def _grams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[at : at + length] for length in GRAM_LENGTHS for at in range(len(padded) - length + 1)]
