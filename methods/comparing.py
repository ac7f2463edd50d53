"""One short call that says which differently worded answers are the same."""

import re
from collections.abc import Sequence

from langchain_core.messages import BaseMessage, HumanMessage

from ..state.steps import Pair
from .context import Context, paragraphs, shorten
from .files import tagged

MOST_PAIRS = 60
"""In one call. Any others count as different."""
REQUEST_LENGTH = 1500

TASK = (
    "Independent attempts at the request above gave the pairs of answers below. Don't answer the request, "
    "and don't judge which is right. For each pair, say whether the two tell the user the same thing.\n"
    "- same: they name the same thing or amount, or give the same verdict, and differ only in wording, "
    "spelling out, format or added detail. Two explanations or descriptions are the same unless they "
    "conflict.\n"
    "- different: they name different things or amounts, or one contradicts the other, or they differ in "
    "something that the request is about, such as a name's exact letters or a list's order. If in doubt, say "
    "different."
)
# A weak model copies the example, so the example gives the verdict that hides no doubt.
_FORM = (
    'Reply with one line for each pair and nothing else: its number, a colon, and "same" or "different", '
    "as in:\n1: different"
)
_LINE = re.compile(r"\W*+(?:(?:pair )?(\d{1,3})\W++)?(same|different)\b(.*)", re.IGNORECASE)
_REASON = re.compile(r"[\s.*_\"`]*+(?:[(\u2014\u2013-].*)?")


def comparing_prompt(context: Context, pairs: Sequence[Pair]) -> list[BaseMessage]:
    listed = [
        f"Pair {number}{pair['about'] and ', for the field '}{pair['about']}:\n"
        f"{tagged('one', pair['first'])}\n{tagged('other', pair['second'])}"
        for number, pair in enumerate(pairs, start=1)
    ]
    request = tagged("request", shorten(context.request["question"], REQUEST_LENGTH))
    return [HumanMessage(paragraphs(context.last_turns(), request, TASK, *listed, _FORM))]


def read_comparison(reply: str, pairs: Sequence[Pair]) -> list[Pair]:
    """A pair is the same only if the reply says that of it, and nothing else."""
    said: dict[int, set[str]] = {}
    for line in filter(None, map(_LINE.fullmatch, reply.splitlines())):
        number = int(line[1]) if line[1] else 1 if len(pairs) == 1 else 0
        # A reason may follow in brackets or after a dash. Other words may take the verdict back.
        is_plain = _REASON.fullmatch(line[3]) and "differ" not in line[3].lower()
        said.setdefault(number, set()).add(line[2].lower() if is_plain else "")
    return [{**pair, "same": said.get(number) == {"same"}} for number, pair in enumerate(pairs, start=1)]
