"""Keeping one source of work to its share of a process that others depend on too."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

SHARE = 0.1
BURST_SECONDS = 0.2  # ordinary work never uses this up, and so never rests


class Pace:
    def __init__(self) -> None:
        self._paid_off_at = 0.0

    @contextmanager
    def working(self) -> Iterator[None]:
        """Counts the processor time of the thread that enters it, so there must be no `await` inside."""
        began = time.thread_time()
        try:
            yield
        finally:
            self.spend(time.thread_time() - began)

    def spend(self, seconds: float) -> None:
        self._paid_off_at = max(self._paid_off_at, time.monotonic()) + seconds / SHARE

    @property
    def rest(self) -> float:
        """The seconds to wait before more work."""
        return max(0, self._paid_off_at - time.monotonic() - BURST_SECONDS / SHARE)
