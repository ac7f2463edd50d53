"""Program of thought: the model writes a program, and the sandbox gives the answer."""

from .method import Method

PROGRAM = Method(
    name="program",
    summary="write and run Python; for calculation, search and exact work on data",
    instruction=(
        "Write a short, complete Python program that works out the answer and stores it in a variable named "
        "`ans`. Reply with the program alone, in one ```python block."
    ),
    # Unless they are shown otherwise, small models work the answer out by eye and only assign it.
    example=(
        "Of the readings 12 7 31 18 25, which is nearest to their mean?",
        "```python\nreadings = [12, 7, 31, 18, 25]\nmean = sum(readings) / len(readings)\n"
        "ans = min(readings, key=lambda reading: abs(reading - mean))\n```",
    ),
    runs_program=True,
)
