"""Right answers to earlier cases: which are nearest to a question, and how they are shown."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice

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

        self._ids: dict[str, int] = {}
        grams, counts = [], []
        for case in cases:
            counted = _grams(case)
            grams.append(np.array([self._ids.setdefault(one, len(self._ids)) for one in counted], np.int32))
            counts.append(np.array([*counted.values()], np.float32))
        self._size, gram = len(grams), np.concatenate(grams)
        owner = np.repeat(np.arange(self._size, dtype=np.int32), [*map(len, grams)])
        holders = np.bincount(gram)
        self._rarity = 1 + np.log((1 + self._size) / (1 + holders))
        weight = (1 + np.log(np.concatenate(counts))) * self._rarity[gram]
        weight /= np.sqrt(np.bincount(owner, weight**2))[owner]
        by_gram = np.argsort(gram)
        self._owner, self._weight = owner[by_gram], weight[by_gram].astype(np.float32)
        self._starts = [0, *np.cumsum(holders).tolist()]

    def nearest(self, text: str) -> Iterator[int]:
        """The places of all the cases, the most similar first."""
        import numpy as np

        scores = np.zeros(self._size, np.float32)
        for gram, count in _grams(text).items():
            if (known := self._ids.get(gram)) is not None:
                held = slice(self._starts[known], self._starts[known + 1])
                scores[self._owner[held]] += (1 + np.log(count)) * self._rarity[known] * self._weight[held]
        return map(int, np.argsort(-scores, kind="stable"))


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


def _grams(text: str) -> Counter[str]:
    return Counter(chain.from_iterable(map(_grams_of_word, text[:CASE_LENGTH].casefold().split())))


@lru_cache(20_000)
def _grams_of_word(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[at : at + length] for length in GRAM_LENGTHS for at in range(len(padded) - length + 1)]
