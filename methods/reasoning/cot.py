"""Zero-shot chain of thought."""

from .method import Method

COT = Method(
    name="cot",
    summary="reason step by step; for questions that take several inferences",
    instruction="Work through this step by step.",
)
