"""How a search is stopped from outside: by the clock, or by an interrupt."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


class Halt:
    """A flag that kernels watch. It is raised after `seconds`, if given."""

    def __init__(self, seconds: float | None = None) -> None:
        self.flag = np.zeros(1, np.int64)
        self.is_timed = seconds is not None
        self._is_set = False
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self.bring_forward(0)

    def bring_forward(self, seconds: float) -> None:
        """Raise the flag so long before the time is up, to leave room for finishing."""
        if self._deadline is not None:
            wait = self._deadline - seconds - time.monotonic()
            timer = threading.Timer(min(wait, threading.TIMEOUT_MAX), self.set)
            timer.daemon = True
            timer.start()

    def set(self) -> None:
        self._is_set = True
        self.flag[0] = 1

    def __bool__(self) -> bool:
        return self._is_set

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """Raise the flag just to call off work that is no longer needed."""
        self.flag[0] = 1
        yield
        self.flag[0] = 0
        if self._is_set:
            self.flag[0] = 1
