"""Some tasks need libraries that a plain install leaves out."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..state.errors import InputError


@contextmanager
def evals_extra() -> Iterator[None]:
    """Wraps the import of such a library."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"This task needs {error.name}. Install Ripieno with its extra: ripieno[evals]."
        ) from None
