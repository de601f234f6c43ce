"""Single linkage's tie rules, applied to the edges that lie in some minimum spanning tree."""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, NAN, isnan
from cython.cimports.parstools.kernels.types import (
    Bytes,
    Index,
    IntPtr,
    IntRows,
    Ints,
    Longs,
    Real,
    RealPtr,
    Reals,
)


@cython.final
@cython.cclass
class Neighbours:
    """Each sample's edges. A crowded sample has too many to keep, and gets them from `row_of`."""

    starts: Longs
    others: Ints
    lengths: Reals
    crowded: Bytes
    row_of: object
    everyone: Ints
    row: Reals
    # The sample last loaded:
    ends: IntPtr
    distances: RealPtr

    def __init__(
        self, starts: Longs, others: Ints, lengths: Reals, crowded: Bytes, row_of: Callable
    ) -> None:
        self.starts = starts
        self.others = others
        self.lengths = lengths
        self.crowded = crowded
        self.row_of = row_of
        self.everyone = np.arange(crowded.shape[0], dtype=np.int32)

    @cython.cfunc
    def load(self, sample: Index) -> Index:
        if self.crowded[sample]:
            self.row = self.row_of(sample)  # type: ignore[operator]
            self.ends = cython.address(self.everyone[0])
            self.distances = cython.address(self.row[0])
            return self.row.shape[0]
        count: Index = self.starts[sample + 1] - self.starts[sample]
        if count:
            self.ends = cython.address(self.others[self.starts[sample]])
            self.distances = cython.address(self.lengths[self.starts[sample]])
        return count

    def prim(self) -> tuple:
        """The order in which Prim's algorithm reaches the samples from the first, the lowest
        index winning ties, and the distance at which it reaches each."""
        count: Index = self.crowded.shape[0]
        order: Ints = np.empty(count, np.int32)
        steps: Reals = np.empty(count)
        # A tournament over (distance, index). NaN marks samples reached, and never wins.
        size: Index = 1 << int(count).bit_length()
        keys: Reals = np.append(np.full(count, np.inf), np.full(size - count, np.nan))
        winner: Ints = np.tile(np.arange(size, dtype=np.int32), 2)
        node: Index
        for node in range(size - 1, 0, -1):
            winner[node] = winner[2 * node]
        for step in range(count):
            sample: Index = winner[1]
            order[step] = sample
            steps[step] = keys[sample]
            keys[sample] = NAN
            replay(cython.address(winner[0]), cython.address(keys[0]), size + sample)
            for index in range(self.load(sample)):
                if self.distances[index] < keys[self.ends[index]]:
                    keys[self.ends[index]] = self.distances[index]
                    replay(
                        cython.address(winner[0]), cython.address(keys[0]), size + self.ends[index]
                    )
        return np.asarray(order), np.asarray(steps)

    def closest_pairs(
        self, members: Ints, starts: Ints, middles: Ints, stops: Ints, heights: Reals
    ) -> np.ndarray:
        """For each merge, the first pair at its height, row by row, of its left and right sides.

        The sides are members[start:middle] and members[middle:stop].
        """
        place: Ints = np.argsort(members).astype(np.int32)
        pairs: IntRows = np.empty((heights.shape[0], 2), np.int32)
        for merge in range(heights.shape[0]):
            left: Index = starts[merge]
            middle: Index = middles[merge]
            stop: Index = stops[merge]
            height: Real = heights[merge]
            right: Index = stop if height < INFINITY else middle
            while right == stop:
                for index in range(self.load(members[left])):
                    if self.distances[index] == height and place[self.ends[index]] >= middle:
                        right = min(right, place[self.ends[index]])
                left += right == stop
            pairs[merge, 0] = members[left]
            pairs[merge, 1] = members[right]
        return np.asarray(pairs)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def replay(winner: IntPtr, keys: RealPtr, node: Index) -> cython.void:
    """Play again the matches above a node of the tournament, whose children are 2n and 2n + 1."""
    while node > 1:
        node >>= 1
        left: Index = winner[2 * node]
        right: Index = winner[2 * node + 1]
        winner[node] = right if keys[right] < keys[left] or isnan(keys[left]) else left
