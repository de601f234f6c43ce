"""Proof by branch and bound, and the list of all trees."""

import numpy as np

from parstools.errors import DataError
from parstools.kernels.exact import Enumerator
from parstools.kernels.moves import UNBOUNDED
from parstools.kernels.statesets import Matrix
from parstools.kernels.topology import Topology
from parstools.methods.search.settings import Halt
from parstools.workers import Workers

# In 64-byte planes priced: about five minutes of one core.
MOST_EFFORT = 2e11
_GRACE = 1.5e9
_PROBING_EFFORT = 3e7
_MOST_PROBES = 3000
_PART_EFFORT = 3e7
_MOST_PARTS = 4096
# Ties are judged in Python, so each counts for this much effort.
_TIE_EFFORT = 2e4
_ROUND = 64


def _refusal(leaves: int) -> DataError:
    return DataError(
        f"--exact cannot finish on these {leaves} distinct samples; drop --exact, "
        "give it --time, or keep fewer samples or trees"
    )


def _plan(matrix: Matrix, bound: int, halt: Halt, is_timed: bool) -> tuple[int, int]:
    """Estimate the effort, and choose the depth at which to split it into how many parts."""
    planes = int(matrix.depths.sum())
    if matrix.count**3 * planes > MOST_EFFORT / 100:
        raise _refusal(matrix.count)
    prober = Enumerator(matrix, bound, lambda *_: bound, halt.flag)
    widths = [0.0] * (matrix.count + 1)
    total = probes = 0
    while probes < min(_MOST_PROBES, 2**matrix.count) and prober.effort * planes < _PROBING_EFFORT:
        total += prober.probe(widths) * planes
        probes += 1
    effort = (total + widths[-1] * _TIE_EFFORT) / probes
    if effort > MOST_EFFORT and not is_timed:
        raise _refusal(matrix.count)
    parts = int(min(max(effort / _PART_EFFORT, 1), _MOST_PARTS))
    wide = [depth for depth, width in enumerate(widths) if width >= 4 * parts * probes]
    return (wide[0], parts) if wide else (0, 1)


class _Shortest:
    """The shortest trees seen, as links by shape: up to `room` of them."""

    def __init__(self, length: int, room: int, tolerance: int) -> None:
        self.length = length
        self.room = room
        self.tolerance = tolerance
        self.trees: dict[int, np.ndarray] = {}

    def add(self, length: int, shape: int, links: np.ndarray) -> None:
        if length < self.length - self.tolerance:
            self.length, self.trees = length, {}
        if length <= self.length + self.tolerance and len(self.trees) < self.room:
            self.trees.setdefault(shape, links.copy())

    def bound(self) -> int:
        is_full = len(self.trees) >= self.room
        return self.length - self.tolerance - 1 if is_full else self.length + self.tolerance


def shortest(
    matrix: Matrix,
    shape_matrix: Matrix | None,
    start: np.ndarray,
    room: int,
    tolerance: int,
    halt: Halt,
    is_timed: bool,
    workers: Workers,
) -> list[np.ndarray]:
    """Up to `room` shortest trees, given a good one to `start` from.

    With `shape_matrix`, trees are distinct only if they differ once collapsed under it.
    A problem that would take more than MOST_EFFORT is refused, unless it `is_timed`.
    """
    collapse = shape_matrix is not None
    judge = Topology(shape_matrix or matrix, 0)
    judge.load(start)
    scored = Topology(matrix, 0)
    scored.load(start)
    best = _Shortest(scored.length, room, tolerance)
    best.add(scored.length, judge.shape(collapse), start)
    depth, parts = _plan(matrix, best.bound(), halt, is_timed)
    planes = int(matrix.depths.sum())

    allowance = MOST_EFFORT * min(2, 8 / parts)  # for one part, since parts are uneven
    grace = np.inf if is_timed else _GRACE

    def search_part(task: tuple[int, int, dict[int, np.ndarray]]) -> tuple[_Shortest, float]:
        part, length, known = task
        own = _Shortest(length, room, tolerance)
        own.trees = dict(known)
        judge = Topology(shape_matrix or matrix, 0)

        def report(length: int, links: np.ndarray) -> int:
            judge.load(links)
            own.add(length, judge.shape(collapse), links)
            enumerator.spend(_TIE_EFFORT / planes)
            return own.bound()

        enumerator = Enumerator(matrix, own.bound(), report, halt.flag)
        enumerator.run(depth, part, parts, allowance / planes, grace / planes)
        if enumerator.gave_up:
            halt.set()
            raise _refusal(matrix.count)
        return own, enumerator.effort * planes

    effort = 0.0
    for first in range(0, parts, _ROUND):
        tasks = [
            (part, best.length, dict(best.trees))
            for part in range(first, min(first + _ROUND, parts))
        ]
        for done, (own, spent) in enumerate(workers.map(search_part, tasks), first + 1):
            for shape, links in own.trees.items():
                best.add(own.length, shape, links)
            effort += spent
            if not is_timed and effort * parts / done > 2 * MOST_EFFORT and effort > _GRACE:
                halt.set()
                raise _refusal(matrix.count)
            workers.progress("proving", done / parts)
    return list(best.trees.values())


def every_tree(matrix: Matrix) -> list[tuple[int, np.ndarray]]:
    """The length and the links of each binary tree."""
    found = []

    def report(length: int, links: np.ndarray) -> int:
        found.append((length, links.copy()))
        return UNBOUNDED

    Enumerator(matrix, UNBOUNDED, report, Halt().flag).run(0, 0, 1, np.inf, np.inf)
    return found
