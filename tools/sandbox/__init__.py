"""Where a model's programs run."""

from .executors import require_sandbox, run_program
from .job import Execution

__all__ = ["Execution", "require_sandbox", "run_program"]
