"""How stored work recognises the check that it began with."""

from hashlib import sha256

from . import version_1


def check_digests(check: str) -> list[str]:
    """The digest to store, and then the one that 0.1.0 stored for the same file, if that differs."""
    tests = version_1.tests_in(check)
    texts = [check] if tests is None else [check, version_1.check_for(tests)]
    return [sha256(text.encode()).hexdigest()[:16] for text in dict.fromkeys(texts)]
