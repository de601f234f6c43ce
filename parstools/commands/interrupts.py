"""Last acts on Ctrl-C, done even while the main thread is inside a kernel."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_actions: list[Callable[[], object]] = []
_ending = threading.RLock()
_watcher: threading.Thread | None = None


def _watch(wakeups: int) -> None:
    number = os.read(wakeups, 1)[0]
    _ending.acquire()
    try:
        for action in reversed(_actions.copy()):
            action()
    finally:
        os._exit(128 + number)


@contextmanager
def on_interrupt(action: Callable[[], object]) -> Iterator[None]:
    """Within this block, an interrupt runs `action` in another thread and ends the process."""
    global _watcher
    if _watcher is None:
        wakeups, alarm = os.pipe()
        os.set_blocking(alarm, False)
        signal.set_wakeup_fd(alarm)
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda *_: None)
        _watcher = threading.Thread(target=_watch, args=[wakeups], daemon=True)
        _watcher.start()
    _actions.append(action)
    try:
        yield
    finally:
        with _ending:  # once an interrupt is being served, the main thread goes no further
            _actions.remove(action)
