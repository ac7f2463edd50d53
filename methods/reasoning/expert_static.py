"""One fixed expert identity for every question."""

from .method import Method

EXPERT_STATIC = Method(
    name="expert-static",
    summary="answer as a seasoned generalist",
    instruction=(
        "You are a seasoned expert with deep knowledge of many fields, known for exact and careful work. "
        "Answer as that expert."
    ),
)
