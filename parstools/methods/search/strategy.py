"""Which trials a search runs, how their trees are fused, and when it stops."""

import threading
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from parstools import allocator
from parstools.kernels.moves import UNBOUNDED, Climber
from parstools.kernels.recombine import Sector
from parstools.kernels.statesets import Matrix
from parstools.methods.search import tactics
from parstools.methods.search.settings import Halt, derived_seed
from parstools.workers import Workers

# Called with the best length, its links, and the share of the search's patience that is used.
Listener = Callable[[int, np.ndarray, float], None]

# Work is counted by the kernels, never by the clock. A unit is one to two nanoseconds.
_LEAST_PATIENCE, _MOST_PATIENCE = 1.5e8, 1.5e9
_MOST_TRIAL_WORK = 1.5e8
_HITS = 8
_FEWEST_AT_ONCE, _MOST_AT_ONCE = 4, 32
_TRIALS = ("afresh", "ratchet", "sectors", "ratchet", "sectors")
# Where a sweep of the whole tree is slow, sectors gain far more for the same work.
_LARGE_TRIALS = ("sectors", "sectors", "sectors", "ratchet", "sectors", "sectors")


def is_large(matrix: Matrix) -> bool:
    return matrix.count > 150 and matrix.count * int(matrix.depths.sum()) > 25_000


class _Outcome(NamedTuple):
    length: int
    links: np.ndarray
    work: float
    is_independent: bool


class Explorer:
    """Trials run side by side, and each one's tree is fused into the best so far, in order.

    A trial starts from the best tree as it stood a fixed number of trials earlier, so the result
    is the same for any number of threads. The search ends when _HITS independent trials have
    reached the best length, or when it has long found nothing shorter.
    """

    def __init__(
        self, matrix: Matrix, seed: int, halt: Halt, workers: Workers, listener: Listener
    ) -> None:
        self.matrix = matrix
        self.seed = seed
        self.halt = halt
        self.workers = workers
        self.listener = listener
        self.is_large = is_large(matrix)
        allocator.release_buffers()
        # Sectors of very long rows are kept small, to spare memory.
        fitting = max((16 << 20) // (4 * matrix.rows[0].nbytes), 30)
        self._largest_sector = min(matrix.count // 2, fitting)
        self.best = Climber(matrix, derived_seed(seed), halt.flag)
        self.climate = tactics.Climate(0, 0)
        self._sweep_work = 1.0
        self._local = threading.local()

    def _begin(self, starts: list[np.ndarray]) -> None:
        """Set the first best tree, and measure the problem on it, or on a sector of it."""
        best = pilot = self.best
        best.load(
            starts[0] if starts else tactics.random_start(self.matrix, best.draw(), self.halt.flag)
        )
        self.listener(best.length, best.links.copy(), 0)
        links, length = best.links.copy(), best.length
        if self.is_large:
            sector = Sector(best, min(self._largest_sector, 300), np.zeros(best.leaves, np.uint8))
            pilot = Climber(sector.matrix, best.draw(), self.halt.flag)
            pilot.load(sector.links)
        self.climate = tactics.measure_climate(pilot)
        before = pilot.work
        tactics.drift(pilot, self.climate, 4)
        self._sweep_work += (pilot.work - before) / 5 * best.leaves / pilot.leaves
        tactics.keep_best_of(best, self.climate, links, length)
        for start in starts[1:]:
            other = self._climber(0)
            other.load(start)
            tactics.climb(other, self.climate)
            tactics.keep_best_of(best, self.climate, other.links, other.length)

    def _climber(self, number: int) -> Climber:
        if not hasattr(self._local, "climber"):
            self._local.climber = Climber(self.matrix, 0, self.halt.flag)
        self._local.climber.restart(derived_seed(self.seed, number))
        return self._local.climber

    def _trial(self, number: int, links: np.ndarray, sweeps: int) -> _Outcome:
        climber, climate = self._climber(number), self.climate
        kinds = _LARGE_TRIALS if self.is_large else _TRIALS
        kind = kinds[number % len(kinds)]
        if kind == "afresh":
            breadth = 1 + climber.draw() % 2
            tactics.add_randomly(climber, climate)
            tactics.drift(climber, climate, sweeps // breadth, 1 + climber.draw() % 3 / 2, breadth)
        else:
            climber.load(links)
            size = min(self._largest_sector, 60 + climber.draw() % 200)
            if kind == "ratchet" or size < 20:
                tactics.ratchet(climber, climate, 1 if self.is_large else 1 + sweeps // 8)
            else:
                tactics.search_sectors(climber, climate, size, max(sweeps // 2, 8), self.halt.flag)
        return _Outcome(climber.length, climber.links.copy(), climber.work, kind == "afresh")

    def run(self, starts: list[np.ndarray], target: int | None) -> list[np.ndarray]:
        """Trees of the best length found. Short of a `target`, it is ten times as patient."""
        self._begin(starts)
        best, shortest = self.best, [self.best.links.copy()]
        patient_sweeps = max(250 + 6 * best.leaves, _LEAST_PATIENCE / self._sweep_work)
        patient_sweeps = min(patient_sweeps, 2 ** min(best.leaves, 30))
        patience = min(self._sweep_work * patient_sweeps, _MOST_PATIENCE / (1 + 2 * self.is_large))
        most_sweeps = max(int(min(_MOST_TRIAL_WORK, patience / 8) / self._sweep_work), 4)
        pending: deque[Callable[[], _Outcome]] = deque()
        started = hits = fruitless = 0
        work = improved_at = used = 0.0
        while used < 1 and not self.halt and (target is None or best.length > target):
            while len(pending) < min(_FEWEST_AT_ONCE + started // 6, _MOST_AT_ONCE):
                sweeps = min(20 + started, most_sweeps)
                pending.append(self.workers.start(self._trial, started, best.links.copy(), sweeps))
                started += 1
            outcome = pending.popleft()()
            length = best.length
            tactics.keep_best_of(best, self.climate, outcome.links, outcome.length)
            work += outcome.work
            fruitless += 1
            if best.length < length:
                shortest, hits, fruitless, improved_at = [best.links.copy()], 0, 0, work
            elif outcome.length == best.length:
                shortest.append(outcome.links)
            hits += outcome.is_independent and outcome.length == best.length
            used = min((work - improved_at) / max(patience, improved_at / 3), fruitless / 3)
            used = max(used, hits / _HITS) if target is None else used / 10
            self.listener(best.length, shortest[0], min(used, 1))
        if self.workers.threads > 1:
            with self.halt.briefly():
                for finish in pending:
                    finish()
        length = best.length
        if not self.is_large and (target is None or length > target):
            best.slack = UNBOUNDED
            best.climb(True)
        return shortest if best.length == length else [best.links]
