"""Threads for the kernels, and the line along which long work reports its progress."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")
# Called with what is being done and the share of it that is finished.
Progress = Callable[[str, float], None]
# Part K of N, counted from 1, or None for the whole.
Part = tuple[int, int] | None


class Workers:
    """A pool that starts on first use. Results never depend on the number of threads."""

    def __init__(self, threads: int = 1, progress: Progress = lambda label, share: None) -> None:
        self.threads = threads
        self.progress = progress
        self._pool: ThreadPoolExecutor | None = None

    def start(self, work: Callable[..., Result], *arguments: object) -> Callable[[], Result]:
        """Begin work in the background, or with one thread put it off. Call for its result."""
        if self.threads == 1:
            return partial(work, *arguments)
        if self._pool is None:
            from concurrent.futures import ThreadPoolExecutor

            self._pool = ThreadPoolExecutor(self.threads)
        return self._pool.submit(work, *arguments).result

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order, computed only a little ahead. `work` must not use the pool itself."""
        items = iter(items)
        first = list(islice(items, 2 if self.threads > 1 else 0))
        if len(first) < 2:
            yield from map(work, chain(first, items))
            return
        pending: deque[Callable[[], Result]] = deque()
        for item in chain(first, items):
            pending.append(self.start(work, item))
            if len(pending) > 2 * self.threads:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()

    def each(self, work: Callable[[Item], object], items: Iterable[Item]) -> None:
        deque(self.map(work, items), maxlen=0)

    def close(self) -> None:
        """Drop the work that has not begun, and let the threads end."""
        if self._pool is not None:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def track(self, label: str, items: Iterable[Item], total: int) -> Iterator[Item]:
        """Pass `total` items through, reporting progress."""
        for done, item in enumerate(items, 1):
            yield item
            self.progress(label, done / total)


def share_of(start: int, stop: int, part: Part) -> tuple[int, int]:
    """The range that falls to `part` when start to stop is divided evenly."""
    number, total = part or (1, 1)
    count = stop - start
    return start + count * (number - 1) // total, start + count * number // total


def spans(start: int, stop: int, step: int) -> list[tuple[int, int]]:
    """Consecutive ranges of at most `step` that cover start to stop."""
    step = max(step, 1)
    return [(first, min(first + step, stop)) for first in range(start, stop, step)]
