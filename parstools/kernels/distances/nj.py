# targets: all
"""Neighbour joining that looks again only at rows whose bound could beat the best pair."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.parstools.kernels.types import (
    Index,
    Ints,
    LongPtr,
    Longs,
    Real,
    RealPtr,
    RealRows,
    Reals,
)


@cython.final
@cython.cclass
class Joiner:
    """The pair to join has the least d[i, j] - share[i] - share[j], share being a row's sum over
    the number of nodes less two.

    A new node takes a child's row, and no column is ever written: a pair belongs to the row of
    its younger node. bound[i] is at most the least d[i, j] - share[j] in row i, plus `drift`,
    which adds up the largest rise of any share at each step.
    """

    distances: RealRows
    leaves: Index
    count = cython.declare(Index, visibility="readonly")
    live: Ints  # the rows in use, ascending
    node: Longs  # by row; later nodes have higher numbers
    sums: Reals
    share: Reals  # minus infinity for a row not in use
    bound: Reals
    drift: Real
    rounding = cython.declare(Real, visibility="readonly")
    parent = cython.declare(Ints, visibility="readonly")
    lengths = cython.declare(Reals, visibility="readonly")

    def __init__(self, distances: RealRows) -> None:
        """`distances` is square, of at least three samples, and is overwritten."""
        self.distances = distances
        self.leaves = self.count = distances.shape[0]
        self.live = np.arange(self.count, dtype=np.int32)
        self.node = np.arange(self.count)
        self.sums = np.zeros(self.count)
        self.bound = np.full(self.count, -np.inf)
        self.parent = np.full(2 * self.count - 2, -1, np.int32)
        self.lengths = np.full(2 * self.count - 2, np.nan)
        sums: RealPtr = cython.address(self.sums[0])
        with cython.nogil:
            for row in range(self.count):
                values: RealPtr = cython.address(distances[row, 0])
                for column in range(self.count):
                    sums[column] += values[column]
        self.share = np.asarray(self.sums) / (self.count - 2)
        self.rounding = 1e-14 * np.max(self.share)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def between(self, one: Index, other: Index) -> Real:
        if self.node[other] > self.node[one] and self.node[other] >= self.leaves:
            return self.distances[other, one]
        return self.distances[one, other]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def least_in(self, row: Index) -> Real:
        values: RealPtr = cython.address(self.distances[row, 0])
        share: RealPtr = cython.address(self.share[0])
        node: LongPtr = cython.address(self.node[0])
        own = node[row]
        width: Index = min(own, self.live[self.count - 1] + 1)
        lanes = cython.declare(Real[32])
        for lane in range(32):
            lanes[lane] = INFINITY
        for start in range(0, width - 31, 32):
            for lane in range(32):
                value: Real = values[start + lane] - share[start + lane]
                value = value if node[start + lane] < own else INFINITY
                lanes[lane] = value if value < lanes[lane] else lanes[lane]
        least: Real = INFINITY
        for lane in range(32):
            least = min(least, lanes[lane])
        for column in range(width & ~31, width):
            if node[column] < own:
                least = min(least, values[column] - share[column])
        self.bound[row] = least + self.drift
        return least

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def choose_row(self) -> Index:
        chosen: Index = self.live[0]
        best: Real = INFINITY
        for place in range(self.count):
            row: Index = self.live[place]
            if self.bound[row] - self.share[row] < best:
                chosen, best = row, self.bound[row] - self.share[row]
        best = self.least_in(chosen) - self.share[chosen]
        for place in range(self.count):
            row = self.live[place]
            if self.bound[row] - self.drift - self.share[row] < best - self.rounding:
                score: Real = self.least_in(row) - self.share[row]
                if score < best - self.rounding:
                    chosen, best = row, score
        return chosen

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def join_best(self) -> cython.void:
        one: Index = self.choose_row()
        other: Index = -1
        least: Real = INFINITY
        for place in range(self.count):
            row: Index = self.live[place]
            if (
                self.node[row] < self.node[one]
                and self.distances[one, row] - self.share[row] < least
            ):
                other, least = row, self.distances[one, row] - self.share[row]
        apart: Real = self.distances[one, other]
        joined: Index = 2 * self.leaves - self.count
        self.parent[self.node[one]] = self.parent[self.node[other]] = joined
        self.lengths[self.node[one]] = (apart + (self.share[one] - self.share[other])) / 2
        self.lengths[self.node[other]] = apart - self.lengths[self.node[one]]
        kept: Index = min(one, other)
        gone: Index = max(one, other)
        total: Real = 0
        rise: Real = -INFINITY
        count: Index = 0
        for place in range(self.count):
            row = self.live[place]
            self.live[count] = row
            count += row != gone
            if row != one and row != other:
                both: Real = self.between(one, row) + self.between(other, row)
                self.distances[kept, row] = (both - apart) / 2
                total += (both - apart) / 2
                self.sums[row] -= (both + apart) / 2
                share: Real = self.sums[row] / (self.count - 3)
                rise = max(rise, share - self.share[row])
                self.share[row] = share
        self.count = count
        self.drift += rise
        self.node[kept] = joined
        self.sums[kept] = total
        self.share[kept] = total / (count - 2)
        self.share[gone] = self.bound[kept] = -INFINITY

    def advance(self, steps: Index) -> None:
        """Make up to `steps` joins, and finish with a star once three nodes are left."""
        with cython.nogil:
            for _ in range(min(steps, self.count - 3)):
                self.join_best()
        if self.count == 3:
            for place in range(3):
                row, one, other = (
                    self.live[place],
                    self.live[(place + 1) % 3],
                    self.live[(place + 2) % 3],
                )
                both: Real = self.between(row, one) + self.between(row, other)
                self.lengths[self.node[row]] = (both - self.between(one, other)) / 2
                self.parent[self.node[row]] = 2 * self.leaves - 3
