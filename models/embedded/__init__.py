"""A language model on the user's own computer, run by llama.cpp."""

from .launch import start_embedded
from .names import require_embedded

__all__ = ["require_embedded", "start_embedded"]
