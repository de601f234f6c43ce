"""Which trials a search runs, how their trees are fused, and when it stops."""

import os
import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from parstools.kernels.moves import UNBOUNDED, Climber
from parstools.kernels.statesets import Matrix
from parstools.methods.search import tactics
from parstools.methods.search.settings import Halt, derived_seed
from parstools.workers import Workers

P = eval(os.environ.get("P", "{}"))
LOG = os.environ.get("LOG")

# Work is counted in units of about a nanosecond of one core, never by the clock.
_MOST_PATIENCE = 2e9
_MOST_TRIAL_WORK = 3e8
_HITS = 8
_MOST_AT_ONCE = 32


def is_huge(matrix: Matrix) -> bool:
    """Whether random addition, which is quadratic, would cost more than the rest of a search."""
    return matrix.count**2 * int(matrix.depths.sum()) > 3e8 and matrix.count > 1000


class _Outcome(NamedTuple):
    length: int
    links: np.ndarray
    work: float
    own_length: int | None  # what a trial reached with no help from earlier ones


class Explorer:
    """Trials run side by side, and each one's tree is fused into the best so far, in order.

    A trial starts from the best tree as it stood a fixed number of trials earlier, so the result
    is the same for any number of threads. The search ends when _HITS independent trials have
    reached the best length, or when it has long found nothing shorter.
    """

    def __init__(self, matrix: Matrix, seed: int, halt: Halt, workers: Workers) -> None:
        self.matrix = matrix
        self.seed = seed
        self.halt = halt
        self.workers = workers
        self.best = Climber(matrix, derived_seed(seed), halt.flag)
        self.climate = tactics.Climate(0, 0)
        self._local = threading.local()

    def _begin(self, starts: list[np.ndarray], on_best: Callable[[int, np.ndarray, float], None]) -> float:
        """Set the first best tree and the climate. Returns the work of one sweep."""
        best = self.best
        if starts:
            best.load(starts[0])
        else:
            best.grow()
        on_best(best.length, best.links.copy(), 0)
        best.slack = max(best.length // best.leaves // 2, 2)
        best.climb(False)
        links, length = best.links.copy(), best.length
        self.climate = tactics.measure_climate(best)
        before = best.work
        tactics.drift(best, self.climate, 4)
        sweep = (best.work - before) / 5
        tactics.keep_best_of(best, self.climate, links, length)
        for start in starts[1:]:
            other = self._climber(0)
            other.load(start)
            tactics.climb(other, self.climate)
            tactics.keep_best_of(best, self.climate, other.links, other.length)
        return sweep

    def _climber(self, number: int) -> Climber:
        if not hasattr(self._local, "climber"):
            self._local.climber = Climber(self.matrix, 0, self.halt.flag)
        self._local.climber.restart(derived_seed(self.seed, number))
        return self._local.climber

    def _trial(self, number: int, links: np.ndarray, length: int, sweeps: int) -> _Outcome:
        climber, climate = self._climber(number), self.climate
        kinds = P.get("kinds", "fsfdfrfS")
        if is_huge(self.matrix):
            kinds = "sSsr"
        kind = kinds[number % len(kinds)]
        warmths = P.get("warmth", [1.3, 2, 1])
        breadths = P.get("breadth", [1, 2])
        warmth = warmths[climber.draw() % len(warmths)]
        breadth = breadths[climber.draw() % len(breadths)]
        if kind == "f":
            tactics.add_randomly(climber, climate)
            tactics.drift(climber, climate, int(sweeps / breadth), warmth, breadth)
            return _Outcome(climber.length, climber.links.copy(), climber.work, climber.length)
        climber.load(links)
        size = min(climber.leaves // 2, 60 + climber.draw() % 200)
        if kind == "r":
            tactics.ratchet(climber, climate, 1 + sweeps // 8)
        elif kind == "d" or size < 20:
            tactics.drift(climber, climate, int(sweeps / breadth), warmth * P.get("dw", 1.5), breadth)
        else:
            tactics.search_sectors(climber, climate, size, max(sweeps // 2, 8), kind == "S", self.halt.flag)
        return _Outcome(climber.length, climber.links.copy(), climber.work, None)

    def run(
        self, starts: list[np.ndarray], target: int | None, on_best: Callable[[int, np.ndarray, float], None]
    ) -> list[np.ndarray]:
        """Trees of the best length found. With a `target`, it is ten times as patient."""
        sweep = self._begin(starts, on_best)
        best, shortest = self.best, [self.best.links.copy()]
        patience = min(sweep * (600 + 8 * best.leaves), _MOST_PATIENCE)
        patience = min(patience, sweep * 2.0 ** min(best.leaves, 50))
        persistence = 1 if target is None else 10
        pending: deque[Callable[[], _Outcome]] = deque()
        started = hits = fruitless = 0
        work = improved_at = 0.0
        share = 0.0
        while share < 1 and not self.halt and (target is None or best.length > target):
            while len(pending) < min(2 + started // 4, _MOST_AT_ONCE):
                sweeps = int(max(min(P.get("s0", 24) + P.get("s1", 2) * started, _MOST_TRIAL_WORK / sweep, patience / sweep / 8), 4))
                trial = partial(self._trial, started, best.links.copy(), best.length, sweeps)
                pending.append(self.workers.start(trial))
                started += 1
            outcome = pending.popleft()()
            work += outcome.work
            length = best.length
            tactics.keep_best_of(best, self.climate, outcome.links, outcome.length)
            fruitless += 1
            if LOG: print(started-len(pending)-1, outcome.length, outcome.own_length, best.length, round(work/1e6), self.climate)
            if best.length < length:
                shortest, hits, fruitless, improved_at = [best.links.copy()], 0, 0, work
            elif outcome.length == best.length:
                shortest.append(outcome.links)
            hits += outcome.own_length == best.length
            waited = (work - improved_at) / max(patience, improved_at / 2) / persistence
            share = max(min(waited, fruitless / 4), hits / _HITS if target is None else 0)
            on_best(best.length, shortest[0], min(share, 1))
        if self.workers.threads > 1:
            with self.halt.briefly():
                for finish in pending:
                    finish()
        if target is None or best.length > target:
            length = best.length
            best.slack = UNBOUNDED if best.leaves < 1000 and not is_huge(self.matrix) else self.climate.slack(3)
            best.climb(True)
            if best.length < length:
                return [best.links]
        return shortest
