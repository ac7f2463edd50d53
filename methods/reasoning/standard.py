"""The question alone."""

from .method import Method

STANDARD = Method(name="standard", summary="answer directly; for simple questions of fact", instruction="")
