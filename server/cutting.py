"""Ends a text where its caller asked: before a stop sequence, or at a number of tokens."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

from langchain_core.messages import AIMessage

from ..models.tokens import fewest_tokens


@dataclass(frozen=True)
class Bounds:
    stops: tuple[str, ...] = ()
    tokens: int | None = None

    def cut(self, text: str) -> tuple[str, Literal["stop", "length"]]:
        """As much of the text as was asked for, and why it ends there."""
        text = text[: min((text.index(stop) for stop in self.stops if stop in text), default=None)]
        if self.tokens is None or _tokens(text) <= self.tokens:
            return text, "stop"
        fits = bisect_right(range(len(text)), self.tokens, key=lambda length: _tokens(text[:length])) - 1
        return text[:fits], "length"


class Cutter:
    """Takes a text in pieces, and lets through only what `Bounds.cut` will keep, however the text goes on."""

    def __init__(self, bounds: Bounds) -> None:
        self.bounds = bounds
        self.passed = self.held = ""
        self.surely_fits = 0
        """A length up to which the tokens need not be counted again."""
        self.full = False

    @property
    def is_over(self) -> bool:
        """Whether nothing that follows would be kept."""
        return self.full or self.held.startswith(self.bounds.stops)

    def take(self, piece: str) -> str:
        if self.is_over:
            return ""
        waiting, before = self.held + piece, len(self.passed)
        end = next((at for at in range(len(waiting)) if self._may_stop(waiting, at)), len(waiting))
        self.passed, self.held = self.passed + waiting[:end], waiting[end:]
        if self.bounds.tokens is not None and len(self.passed) > self.surely_fits:
            self.passed, reason = self.bounds.cut(self.passed)
            self.full = reason == "length"
            # A character adds at most one token.
            self.surely_fits = len(self.passed) + self.bounds.tokens - _tokens(self.passed)
        return self.passed[before:]

    def whole(self) -> str:
        """All that is kept, once the text has ended."""
        return self.passed if self.full else self.bounds.cut(self.passed + self.held)[0]

    def _may_stop(self, text: str, at: int) -> bool:
        """Whether a stop sequence begins here, or would if the next piece completed it."""
        return any(stop.startswith(text[at : at + len(stop)]) for stop in self.bounds.stops)


def _tokens(text: str) -> int:
    """Counted low, so that a text which the model's own tokenizer would let through is not cut."""
    return fewest_tokens([AIMessage(text)])
