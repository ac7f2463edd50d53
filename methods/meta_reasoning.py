"""Meta-reasoning: one call picks the method that suits the question."""

from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from ..answers.replies.blocks import MARKDOWN
from ..answers.replies.marks import final_block, read_answer
from .context import Context, paragraphs
from .reasoning.table import METHODS

FALLBACK = "cot"


def pick_prompt(context: Context, methods: Sequence[str]) -> list[BaseMessage]:
    menu = "\n".join(f"- {name}: {METHODS[name].summary}" for name in methods)
    task = f"Do not answer the question. Choose the method that suits it best:\n{menu}"
    form = f"End your reply in exactly this form:\n\n{final_block('the name of the method')}"
    return context.opening(paragraphs(context.question(), task, form))


def read_pick(reply: str, methods: Sequence[str]) -> str | None:
    pick = (read_answer(reply) or reply).strip(f'{MARKDOWN}."').lower().replace(" ", "-")
    return pick if pick in methods else None
