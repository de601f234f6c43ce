"""The second stage of a search, on request: proof by branch and bound. Also, every tree.

Effort is in 64-byte planes priced.
"""

from typing import NamedTuple

import numpy as np

from parstools.kernels.search.exact import Enumerator
from parstools.methods.errors import ProofOutOfReach
from parstools.methods.search.halt import Halt
from parstools.methods.search.problem import ViewProblem
from parstools.methods.search.protocol import UNBOUNDED, Links, Problem
from parstools.workers import Workers, spans

MOST_EFFORT = 2e11  # about five minutes of one core
_MOST_PATH_EFFORT = MOST_EFFORT / 100  # for building a single tree
_GRACE = 1.5e9  # before which no run gives up
_PROBING_EFFORT, _MOST_PROBES = 3e7, 3000
_PART_EFFORT, _MOST_PARTS = 3e7, 4096
_TREES_PER_PART = 4  # at least, so that chance gives most parts some
# Parts are uneven. One may take this many times its share, but at most this many times the whole.
_MOST_SHARES, _MOST_OVERRUN = 8, 2
_TIE_EFFORT = 2e4  # ties are compared in Python
_PARTS_PER_ROUND = 64  # parts learn of shorter trees between rounds, so threads change nothing


class _Plan(NamedTuple):
    split_depth: int  # the partial trees of this many leaves are shared out
    parts: int


class _Shortest:
    """The shortest trees seen, by shape: up to `room` of them."""

    def __init__(self, length: int, room: int, tolerance: int) -> None:
        self.length = length
        self.room = room
        self.tolerance = tolerance
        self.trees: dict[int, Links] = {}

    def copy(self) -> "_Shortest":
        other = _Shortest(self.length, self.room, self.tolerance)
        other.trees = dict(self.trees)
        return other

    def add(self, length: int, shape: int, links: Links) -> None:
        if length < self.length - self.tolerance:
            self.length, self.trees = length, {}
        if length <= self.length + self.tolerance and len(self.trees) < self.room:
            self.trees.setdefault(shape, links)

    def bound(self) -> int:
        is_full = len(self.trees) >= self.room
        return self.length - self.tolerance - 1 if is_full else self.length + self.tolerance


class Proof:
    """Trees are distinct if their splits differ; or, given `collapse_under`, those of their splits
    on which that problem can put a change. Lengths within `tolerance` are ties.

    A problem that would take more than MOST_EFFORT is refused, unless the halt has a time set.
    """

    def __init__(
        self,
        problem: ViewProblem,
        collapse_under: Problem | None,
        tolerance: int,
        halt: Halt,
        workers: Workers,
    ) -> None:
        self.problem = problem
        self.shapes = collapse_under or problem
        self.collapse = collapse_under is not None
        self.tolerance = tolerance
        self.halt = halt
        self.workers = workers

    def no_longer_than(self, length: int) -> list[Links]:
        """A shortest tree, if it is within this length."""
        return self._improve(_Shortest(length, 1, self.tolerance))

    def shortest(self, start: Links, room: int) -> list[Links]:
        """Up to `room` shortest trees, given a good one to start from."""
        scored, shaped = (each.climber(0, self.halt) for each in (self.problem, self.shapes))
        scored.load(start)
        shaped.load(start)
        best = _Shortest(scored.length, room, self.tolerance)
        best.add(scored.length, shaped.shape(self.collapse), start)
        return self._improve(best)

    def _improve(self, best: _Shortest) -> list[Links]:
        plan = self._plan(best.bound())
        effort = 0.0
        for first, stop in spans(0, plan.parts, _PARTS_PER_ROUND):
            tasks = [(plan, part, best.copy()) for part in range(first, stop)]
            results = self.workers.map(lambda task: self._search_part(*task), tasks)
            for done, (own, spent) in enumerate(results, first + 1):
                for shape, links in own.trees.items():
                    best.add(own.length, shape, links)
                effort += spent
                is_too_slow = effort * plan.parts / done > _MOST_OVERRUN * MOST_EFFORT
                if is_too_slow and effort > _GRACE and not self.halt.is_timed:
                    raise self._refusal()
                self.workers.progress("proving", done / plan.parts)
        return list(best.trees.values())

    def _refusal(self) -> ProofOutOfReach:
        self.halt.set()
        return ProofOutOfReach(f"no proof can finish on {self.problem.leaves} distinct samples")

    def _plan(self, bound: int) -> _Plan:
        """Estimate the effort from random paths, and divide it."""
        problem, planes = self.problem, self.problem.planes
        if problem.leaves**3 * planes > _MOST_PATH_EFFORT:
            raise self._refusal()
        prober = Enumerator(
            problem.terms.criterion, bound, lambda *_: bound, self.halt.flag, problem.forbidden
        )
        tree_counts = [0.0] * (problem.leaves + 1)
        total, probes = 0.0, 0
        most_probes = min(_MOST_PROBES, 2**problem.leaves)
        while probes < most_probes and prober.effort * planes < _PROBING_EFFORT:
            total += prober.probe(tree_counts) * planes
            probes += 1
        effort = (total + tree_counts[-1] * _TIE_EFFORT) / probes
        if effort > MOST_EFFORT and not self.halt.is_timed:
            raise self._refusal()
        parts = int(min(max(effort / _PART_EFFORT, 1), _MOST_PARTS))
        for depth, count in enumerate(tree_counts):
            if count >= _TREES_PER_PART * parts * probes:
                return _Plan(depth, parts)
        return _Plan(0, 1)

    def _search_part(self, plan: _Plan, part: int, own: _Shortest) -> tuple[_Shortest, float]:
        """Adds to `own`. Also returns the effort."""
        problem, planes = self.problem, self.problem.planes
        shaped = self.shapes.climber(0, self.halt)

        def report(length: int, links: Links) -> int:
            shaped.load(links)
            own.add(length, shaped.shape(self.collapse), links)
            enumerator.effort += _TIE_EFFORT / planes
            return own.bound()

        enumerator = Enumerator(
            problem.terms.criterion, own.bound(), report, self.halt.flag, problem.forbidden
        )
        allowance = MOST_EFFORT * min(_MOST_OVERRUN, _MOST_SHARES / plan.parts)
        grace = np.inf if self.halt.is_timed else _GRACE
        enumerator.run(plan.split_depth, part, plan.parts, allowance / planes, grace / planes)
        if enumerator.gave_up:
            raise self._refusal()
        return own, enumerator.effort * planes


def every_tree(problem: ViewProblem) -> list[tuple[int, Links]]:
    """The length and the links of each binary tree."""
    found = []

    def report(length: int, links: Links) -> int:
        found.append((length, links))
        return UNBOUNDED

    enumerator = Enumerator(
        problem.terms.criterion, UNBOUNDED, report, Halt().flag, problem.forbidden
    )
    enumerator.run(split_depth=0, part=0, parts=1, most_effort=np.inf, grace=np.inf)
    return found
