"""The entry points: the one place that tunes the process, handles its signals and ends it.

A filter starts once per call and lives for a moment, so start-up and exit are much of its time.
docs/architecture.md gives what each measure here is worth.
"""

import ctypes
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import NoReturn

from parstools.errors import DataError
from parstools.memory import require_room_to_load

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def launch(command: str) -> NoReturn:
    """Run pars-COMMAND on this process's arguments, and end the process."""
    _restore_default_signals()
    _tune_process()
    status = _run(f"pars-{command}", f"parstools.commands.{command}")
    # Tearing NumPy down would add a tenth to a short run, and threads may be mid-kernel.
    os._exit(status)


def _restore_default_signals() -> None:
    """Their default actions end the process at once, even inside a kernel or an import."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _tune_process() -> None:
    # No command does linear algebra worth a thread, and OpenBLAS starts its own on import.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # xopen would load this optional second gzip library, and multiprocessing with it.
    sys.modules.setdefault("zlib_ng", None)  # type: ignore[arg-type]
    # Buffers of a few megabytes come and go by the thousand. Left alone, glibc hands each back to
    # the system, and pays for its pages again.
    libc = ctypes.CDLL(None)
    if hasattr(libc, "mallopt"):
        libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)


def _run(name: str, module: str) -> int:
    """Returns the exit status."""
    gc.disable()  # imports make many objects, and no garbage
    import click

    try:
        require_room_to_load("NumPy")
        command = import_module(module).main
        gc.freeze()
        gc.enable()
        command.main(prog_name=name, standalone_mode=False, obj=_LastActs().on_interrupt)
    except click.UsageError as error:
        problem = " ".join(error.format_message().split()).rstrip(".")
        click.echo(f"{name}: {problem}; see {name} --help", err=True)
        return error.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (DataError, OSError) as error:  # before the command runs, or from --help
        click.echo(f"{name}: {error}", err=True)
        return 1
    return 0


class _LastActs:
    """What must be done before dying of a signal, even while the main thread is in a kernel.

    Python runs its handlers only in the main thread, but reports each signal at once through a
    pipe. A thread waits on that. With no act to be done, signals keep their default actions.
    """

    def __init__(self) -> None:
        self._acts: list[Callable[[], object]] = []
        self._ending = threading.RLock()
        self._is_watching = False

    @contextmanager
    def on_interrupt(self, act: Callable[[], object]) -> Iterator[None]:
        is_outermost = not self._acts
        self._acts.append(act)
        if is_outermost:
            self._start_watching()
            self._set_handlers(lambda *_: None)
        try:
            yield
        finally:
            with self._ending:  # once a signal is being served, the main thread goes no further
                self._acts.remove(act)
                if is_outermost:
                    self._set_handlers(signal.SIG_DFL)

    def _set_handlers(self, handler: Callable[..., None] | signal.Handlers) -> None:
        for number in _ENDING_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, handler)

    def _start_watching(self) -> None:
        if not self._is_watching:
            self._is_watching = True
            reading_end, writing_end = os.pipe()
            os.set_blocking(writing_end, False)
            signal.set_wakeup_fd(writing_end)
            threading.Thread(target=self._watch, args=[reading_end], daemon=True).start()

    def _watch(self, pipe: int) -> NoReturn:
        number = os.read(pipe, 1)[0]
        self._ending.acquire()
        try:
            for act in reversed(self._acts.copy()):
                act()
        finally:
            _die_of(number)


def _die_of(number: int) -> NoReturn:
    """A shell stops its loop only if the command died of the signal, not if it exited with 130."""
    ctypes.CDLL(None).signal(number, None)  # the default; Python sets it only in the main thread
    signal.raise_signal(number)
    os._exit(128 + number)  # the first process of a container is not killed by its own signal


alias = partial(launch, "alias")
coal = partial(launch, "coal")
consensus = partial(launch, "consensus")
cut = partial(launch, "cut")
dist = partial(launch, "dist")
draw = partial(launch, "draw")
fitch = partial(launch, "fitch")
fscore = partial(launch, "fscore")
mrp = partial(launch, "mrp")
mst = partial(launch, "mst")
nj = partial(launch, "nj")
place = partial(launch, "place")
quartet = partial(launch, "quartet")
search = partial(launch, "search")
seq = partial(launch, "seq")
slink = partial(launch, "slink")
tree = partial(launch, "tree")
