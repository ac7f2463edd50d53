"""Some tasks need libraries that a plain install leaves out."""

from importlib.util import find_spec

from ..state.errors import InputError


def require_extra(module: str) -> None:
    if find_spec(module) is None:
        raise InputError(f"This task needs {module}. Install Ripieno with its extra: ripieno[evals].")
