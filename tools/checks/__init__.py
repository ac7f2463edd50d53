"""A user's check of an answer."""

from .from_tests import check_from_tests, is_from_tests
from .running import rejection, require_check

__all__ = ["check_from_tests", "is_from_tests", "rejection", "require_check"]
