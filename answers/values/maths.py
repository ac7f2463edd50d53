"""Reads a mathematical expression. It is worked out in floating point, so its size can't make that slow."""

import ast
import operator
import re
import warnings
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from .numbers import Number

LONGEST = 400
DIGITS = 60
"""The working precision. Two values are the same if they agree in two thirds of these digits."""
LARGEST_EXPONENT = 1000
SAMPLES = 3

_TOKEN = re.compile(r"\d*\.?\d+(?:e[-+]?\d+)?|[^\W\d_π]+|\*\*|\S")
_SIGNS = {
    "^": "**",
    "\N{MULTIPLICATION SIGN}": "*",
    "\N{MIDDLE DOT}": "*",
    "\N{DOT OPERATOR}": "*",
    "\N{DIVISION SIGN}": "/",
    "\N{GREEK SMALL LETTER PI}": "pi",
    "\N{SQUARE ROOT}": "sqrt",
    "ln": "log",
    "E": "e",
    "I": "i",
    "j": "i",
}
_FUNCTIONS = ("sqrt", "exp", "log", "sin", "cos", "tan")
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


@dataclass(frozen=True)
class Expression:
    samples: tuple[Any, ...]
    """Its values at a few fixed values of its variables."""
    written: str
    arithmetic: bool
    """Whether it is a sum or product of plain numbers and their powers.

    Then it is a date, a factorisation or a puzzle's solution, and says more than its value.
    """

    @property
    def is_constant(self) -> bool:
        return all(sample == self.samples[0] for sample in self.samples)

    def same(self, other: "Expression") -> bool:
        if self.arithmetic or other.arithmetic:
            return self.written == other.written
        return all(map(_close, self.samples, other.samples))

    def number(self) -> Number | None:
        """Its value, if that is one real number."""
        value = self.samples[0]
        if self.arithmetic or value.imag or not self.is_constant:
            return None
        return Number(Fraction(_context().nstr(value.real, DIGITS * 2 // 3)))


def read_expression(text: str) -> Expression | None:
    tokens = (
        [_SIGNS.get(token[0], token[0]) for token in _TOKEN.finditer(text)] if len(text) <= LONGEST else []
    )
    # A name with no operator is a word, not a product.
    if all(token.isalpha() for token in tokens) and tokens != ["pi"]:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source := _as_python(tokens), mode="eval").body
        samples = tuple(_evaluate(tree, source, sample) for sample in range(SAMPLES))
    except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError):
        return None
    is_power = isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Pow)
    only_arithmetic = not is_power and not any(isinstance(node, ast.Name) for node in ast.walk(tree))
    return Expression(samples, ast.unparse(tree), only_arithmetic)


def _as_python(tokens: list[str]) -> str:
    """The tokens with the products and brackets that mathematics leaves out, as in 2x and √3."""
    source = ""
    for before, token in zip(["", *tokens], tokens, strict=False):
        operand = token[-1].isalnum()
        is_word = token.isalpha() and len(token) > 1 and token not in (*_FUNCTIONS, "pi")
        if is_word or not token.isascii() or not (operand or token in "**+-/()"):
            raise ValueError(token)
        if before in _FUNCTIONS:
            token = f"({token})" if operand else token
        elif (before[-1:].isalnum() or before == ")") and (operand or token == "("):
            if token[0].isdigit():
                raise ValueError(token)  # Such as B2, or a list of numbers.
            token = f"*{token}"
        source += token
    return source


def _evaluate(node: ast.expr, source: str, sample: int) -> Any:
    maths = _context()
    match node:
        case ast.Constant(value=int() | float()):
            value = maths.mpf(_bounded(source[node.col_offset : node.end_col_offset]))
        case ast.Name("pi" | "e" | "i" as name):
            value = {"pi": +maths.pi, "e": +maths.e, "i": maths.j}[name]
        case ast.Name(name) if len(name) == 1:
            # Between -1 and 1 and of both signs, so that x and |x| differ, and no power overflows.
            value = maths.sin(ord(name) ** 2 + 2 * sample)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            value = -_evaluate(operand, source, sample)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            value = _evaluate(left, source, sample) ** _small(_evaluate(right, source, sample))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            value = _ARITHMETIC[type(op)](_evaluate(left, source, sample), _evaluate(right, source, sample))
        case ast.Call(func=ast.Name(name), args=[argument]) if name in _FUNCTIONS:
            value = getattr(maths, name)(_evaluate(argument, source, sample))
        case _:
            raise ValueError(node)
    if not maths.isfinite(value) or (value and abs(maths.mag(value)) > LARGEST_EXPONENT):
        raise OverflowError
    return value


def _bounded(literal: str) -> str:
    _small(int(literal.partition("e")[2] or 0))
    return literal


def _small(exponent: Any) -> Any:
    if abs(exponent) > LARGEST_EXPONENT:
        raise OverflowError
    return exponent


def _close(first: Any, second: Any) -> bool:
    return abs(first - second) <= max(abs(first), abs(second)) / 10 ** (DIGITS * 2 // 3)


@cache
def _context() -> Any:
    """A context of our own, since the library's precision is otherwise the whole process's."""
    from mpmath import MPContext

    context = MPContext()
    context.dps = DIGITS
    return context
