"""Turns the LaTeX of a short answer into plain text."""

import logging
import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pylatexenc.latex2text import LatexNodes2Text

LONGEST = 500

_MACRO = re.compile(r"\\([A-Za-z]+)")
_DEGREES = re.compile(r"\^\{?\\circ\}?")
_BRACED_POWER = re.compile(r"\^\{([^{}]*+)\}")
_LAYOUT = re.compile(r"\\(?:boxed|operatorname|displaystyle|left|right)(?![A-Za-z])|(?<=\\)[dt](?=frac)")
# The library's own forms lose the grouping, or are other alphabets' letters.
_REPLACEMENTS = {"frac": "((%s)/(%s))", "sqrt": "sqrt(%(2)s)", "mathbf": "%s"}


def from_latex(text: str) -> str:
    """The text as it is where it holds a macro that we don't know, since the library would drop that."""
    text = _BRACED_POWER.sub(r"^(\1)", _DEGREES.sub("°", _LAYOUT.sub("", text)))
    if "\\" not in text or len(text) > LONGEST or "\\sqrt[" in text:
        return text
    converter = _converter()
    if not all(converter.latex_context.get_macro_spec(name) for name in _MACRO.findall(text)):
        return text
    try:
        # In an answer a bare % is a percentage, and no comment.
        return converter.latex_to_text(re.sub(r"(?<!\\)%", r"\\%", text))
    except Exception:  # The library raises errors of many kinds for malformed LaTeX.
        return text


@cache
def _converter() -> "LatexNodes2Text":
    from pylatexenc import latex2text

    logging.getLogger("pylatexenc").addHandler(logging.NullHandler())  # It would print a model's slips.
    context = latex2text.get_default_latex_context_db()
    macros = [latex2text.MacroTextSpec(name, simplify_repl=text) for name, text in _REPLACEMENTS.items()]
    context.add_context_category("answers", macros=macros, prepend=True)
    return latex2text.LatexNodes2Text(context, strict_latex_spaces="macros")
