"""Duty-distinct chain of thought: first sub-questions, then their combination."""

from .method import Method

DDCOT = Method(
    name="ddcot",
    summary="split into sub-questions; for questions that join several facts or observations",
    preparation=(
        "Do not give the final answer yet. Split the question into the few sub-questions that it depends on, "
        'and answer each. Where you can\'t tell, write "uncertain".'
    ),
    instruction="Now combine those sub-answers, correcting any that look wrong, and answer the question.",
)
