"""Waiting for the flex tier, which serves a call only when the provider has capacity to spare."""

import random
import time

from .faults import Fault

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60.0
PATIENCE_SECONDS = 3600.0


class WaitForCapacity:
    """A refusal costs nothing, so it uses up none of a call's attempts. No call moves to a dearer tier."""

    def __init__(self) -> None:
        self._wait = FIRST_WAIT_SECONDS
        self._ends_at: float | None = None

    def next_pause(self, refusal: Fault) -> float:
        """The seconds until the call asks again. Raises a Fault once it has waited long enough."""
        self._ends_at = self._ends_at or time.monotonic() + PATIENCE_SECONDS
        if time.monotonic() + refusal.retry_after >= self._ends_at:
            advice = "Try later, or pay the full price with the service tier `default`."
            raise Fault(f"Its flex tier has no capacity. {advice} {refusal}", "lasting") from None
        wait, self._wait = self._wait, min(2 * self._wait, LONGEST_WAIT_SECONDS)
        return refusal.retry_after + wait * random.uniform(0.5, 1.5)
