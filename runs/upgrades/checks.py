"""How stored work recognises the check that it began with, which 0.1.0 wrote in another form."""

from contextlib import suppress
from hashlib import sha256

from ...tools.checks.from_tests import DECLARATION, tests_in
from . import version_1


def upgraded_check(stored: str) -> str:
    tests = version_1.tests_in(stored)
    return stored if tests is None else DECLARATION + tests


def check_digests(check: str) -> list[str]:
    """The digest to store, and then the one that 0.1.0 stored for the same file, if that differs."""
    texts = [check]
    if (tests := tests_in(check)) is not None:
        with suppress(SyntaxError, ValueError):  # 0.1.0 refused such a file, so it stored nothing.
            texts.append(version_1.check_for(tests))
    return [sha256(text.encode()).hexdigest()[:16] for text in texts]
