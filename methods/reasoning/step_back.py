"""Step-back prompting: first the principles, then the solution."""

from .method import Method

STEP_BACK = Method(
    name="step-back",
    summary="recall the principles first; for questions that rest on a law, theorem or concept",
    preparation=(
        "Do not solve this yet. Step back, and state in a few lines the concepts and principles that the "
        "question rests on."
    ),
    instruction="Now apply those principles to the question, step by step.",
)
