"""Tells work that a program can settle from work that it can't. Code is parsed here, never run."""

import ast
import re
import warnings

from ..answers.reading import fences, read_program
from ..state.result import Step

_LONGEST_VALUE = 400
_MAX_LENGTH = 100_000
_QUANTITY = re.compile(r"[^\d()\[\]{}]{0,40}\d[\d.,/ e+-]*+[^\d()\[\]{}]{0,40}")
_WORK = (ast.BinOp, ast.BoolOp, ast.Compare, ast.Subscript, ast.For, ast.While, ast.comprehension)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


def computes(ran: Step) -> bool:
    """Whether a program worked its answer out. `ans = "Paris"` is the model's opinion in a program's form."""
    nodes = _nodes(ran.get("code", ""))
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    return ran.get("answer") not in texts and any(
        isinstance(node, _WORK) or _is_work_call(node) for node in nodes
    )


def is_composition(reply: str, answer: str | None) -> bool:
    """Whether a reply offers code or a text, not a value. A program's output is then no answer."""
    if any(fence.language and answer in (None, fence.code) for fence in fences(reply)):
        return True
    return answer is not None and (len(answer) > _LONGEST_VALUE or _defines(answer))


def requested_code(reply: str, answer: str | None) -> str | None:
    """The marked answer if it defines something, else the last fence that does: a later one shows its use."""
    pieces = [answer or "", *(fence.code for fence in reversed(fences(reply)))]
    return next(filter(_defines, pieces), answer or read_program(reply))


def bare_program(reply: str) -> str | None:
    """A reply that is itself a program, with no fence around it."""
    return reply if any(isinstance(node, ast.Name) and node.id == "print" for node in _nodes(reply)) else None


def is_quantity(answer: str) -> bool:
    return _QUANTITY.fullmatch(answer) is not None


def same_kind(stated: str, computed: str) -> bool:
    """Whether two answers are rivals: both quantities, or made of much the same words.

    `olleh` is no rival to `s[::-1]`. The program that gave it tried the requested code out.
    """
    if is_quantity(stated) and is_quantity(computed):
        return True
    ours, theirs = (set(re.findall(r"\w+", text.lower())) for text in (stated, computed))
    return 2 * len(ours & theirs) >= len(ours)


def _defines(text: str) -> bool:
    return any(isinstance(node, _DEFINITIONS) for node in _nodes(text))


def _is_work_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and not (isinstance(node.func, ast.Name) and node.func.id == "print")


def _nodes(text: str) -> list[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(text))) if len(text) <= _MAX_LENGTH else []
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
