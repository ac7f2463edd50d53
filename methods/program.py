"""Program of thought: the model writes a program, and the sandbox gives the answer."""

from .method import Method

PROGRAM = Method(
    name="program",
    summary="write and run Python; for calculation, search and exact work on data",
    instruction=(
        "Write a short, complete Python program that works out the answer and stores it in a variable named "
        "`ans`. It gets no input and has no network. Reply with the program alone, in one ```python block."
    ),
    runs_program=True,
)
