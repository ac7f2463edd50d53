"""Self-refine: answer, then in each later round critique and revise."""

from .method import Method

SELF_REFINE = Method(
    name="self-refine",
    summary="answer, critique, revise",
    preparation=(
        "Review your solution as a strict critic. List its errors and gaps, or say that you find none. "
        "Do not rewrite it yet."
    ),
    prepares_from_round=2,
    instruction="Give your best solution, step by step, heeding any critique above.",
)
