"""Faults that last: say so once, try again less and less often, and say when they are over."""

import logging
import time

logger = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = 0.5, 30.0  # seconds between tries
REMINDER = 3600.0  # seconds after which a lasting fault is reported again


class Trouble:
    def __init__(self, subject: str) -> None:
        self._subject, self._wait = subject, 0.0
        self._reported = 0.0
        self.fault: str | None = None

    def failed(self, fault: str) -> float:
        """Returns the seconds to wait before the next try."""
        if fault != self.fault or time.monotonic() - self._reported > REMINDER:
            logger.warning("%s: %s", self._subject, fault)
            self.fault, self._reported = fault, time.monotonic()
        self._wait = backed_off(self._wait)
        return self._wait

    def over(self) -> None:
        if self.fault:
            logger.info("%s: working again", self._subject)
        self.fault, self._wait = None, 0.0


def backed_off(wait: float) -> float:
    return min(max(2 * wait, FIRST_WAIT), LONGEST_WAIT)
