"""Multi-step arithmetic from BIG-Bench Hard (Suzgun et al. 2023)."""

from collections.abc import Iterator
from math import prod
from pathlib import Path
from random import Random

from ..scoring.numbers import NumberTask
from .downloads import paper_file

SHA256 = "356995e2e696411446ce57d9ccd9ac4505e63cbc758a399af9544bc14f9e04ba"


class MultistepArithmetic(NumberTask):
    name = "multistep-arithmetic"
    template = "What is the value of this expression? Answer with one integer.\n\n{input}"

    def download(self) -> Path:
        return paper_file("multistep_arithmetic_two", SHA256)

    def invent(self, random: Random) -> Iterator[tuple[str, str]]:
        """As published: two brackets of four one-digit numbers."""
        while True:
            digits = [(str(digit), digit) for digit in random.choices(range(-9, 10), k=8)]
            text, value = _bracket([_bracket(digits[:4], random), _bracket(digits[4:], random)], random)
            yield f"{text} =", str(value)


def _bracket(operands: list[tuple[str, int]], random: Random) -> tuple[str, int]:
    """Joins operands, each a text and its value, with random operators."""
    text, first = operands[0]
    terms = [[first]]
    for operand, value in operands[1:]:
        operator = random.choice("+-*")
        text += f" {operator} {operand}"
        if operator == "*":
            terms[-1].append(value)
        else:
            terms.append([value if operator == "+" else -value])
    return f"({text})", sum(map(prod, terms))


TASKS = [MultistepArithmetic()]
