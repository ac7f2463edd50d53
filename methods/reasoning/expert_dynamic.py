"""An expert identity written for this question, then the answer as that expert."""

from .method import Method

EXPERT_DYNAMIC = Method(
    name="expert-dynamic",
    summary="answer as the specialist whom the question calls for",
    preparation=(
        'Do not answer yet. Describe, in a few sentences that begin "You are", the specialist who is best '
        "placed to answer this: their field, experience and way of working."
    ),
    instruction="You are that specialist. Answer the question as they would.",
)
