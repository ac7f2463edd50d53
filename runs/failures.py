"""What a failure cost, and whether it says anything of the other questions."""

from ..models.faults import RefusedRequestError
from ..state.errors import ContextOverflowError, ServiceError
from ..state.result import Usage, no_usage


class SpentBeforeFailing(ServiceError):
    def __init__(self, message: str, usage: Usage) -> None:
        super().__init__(message)
        self.usage = usage


def spent_before(error: Exception) -> Usage:
    return error.usage if isinstance(error, SpentBeforeFailing) else no_usage()


def concerns_one_question(error: BaseException | None) -> bool:
    """Whether the provider turned down this question for its length or content, and is itself well."""
    if isinstance(error, ContextOverflowError | RefusedRequestError):
        return True
    return error is not None and concerns_one_question(error.__cause__)
