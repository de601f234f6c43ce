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
    """The edges between kinds of identical samples, with one of length 0 from each kind to itself.

    A crowded kind has too many to keep, and gets them from `row_of`. `kinds` has each sample's.
    """

    starts: Longs
    others: Ints
    lengths: Reals
    crowded: Bytes
    row_of: object
    everyone: Ints
    row: Reals
    kinds: Longs
    twins: Longs  # kind k has the samples twins[twin_starts[k]:twin_starts[k + 1]]
    twin_starts: Longs
    # The kind last loaded:
    ends: IntPtr
    distances: RealPtr

    def __init__(
        self,
        starts: Longs,
        others: Ints,
        lengths: Reals,
        crowded: Bytes,
        row_of: Callable,
        kinds: Longs,
    ) -> None:
        self.starts = starts
        self.others = others
        self.lengths = lengths
        self.crowded = crowded
        self.row_of = row_of
        self.everyone = np.arange(crowded.shape[0], dtype=np.int32)
        self.kinds = kinds
        self.twins = np.argsort(kinds, kind="stable")
        self.twin_starts = np.append(0, np.cumsum(np.bincount(kinds)))

    @cython.cfunc
    def load(self, kind: Index) -> Index:
        if self.crowded[kind]:
            self.row = self.row_of(kind)  # type: ignore[operator]
            self.ends = cython.address(self.everyone[0])
            self.distances = cython.address(self.row[0])
            return self.row.shape[0]
        self.ends = cython.address(self.others[self.starts[kind]])
        self.distances = cython.address(self.lengths[self.starts[kind]])
        return self.starts[kind + 1] - self.starts[kind]

    def prim(self) -> tuple:
        """The order in which Prim's algorithm reaches the samples from the first, the lowest
        index winning ties, and the distance at which it reaches each."""
        count: Index = self.kinds.shape[0]
        least: Reals = np.full(self.crowded.shape[0], np.inf)  # by kind: the key of its samples
        is_met: Bytes = np.zeros(self.crowded.shape[0], np.uint8)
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
            if is_met[self.kinds[sample]]:
                continue
            is_met[self.kinds[sample]] = True
            for index in range(self.load(self.kinds[sample])):
                kind: Index = self.ends[index]
                if self.distances[index] >= least[kind]:
                    continue
                least[kind] = self.distances[index]
                for place in range(self.twin_starts[kind], self.twin_starts[kind + 1]):
                    twin: Index = self.twins[place]
                    if not isnan(keys[twin]):
                        keys[twin] = least[kind]
                        replay(cython.address(winner[0]), cython.address(keys[0]), size + twin)
        return np.asarray(order), np.asarray(steps)

    def closest_pairs(
        self, members: Ints, starts: Ints, middles: Ints, stops: Ints, heights: Reals
    ) -> np.ndarray:
        """For each merge, the first pair at its height, row by row, of its left and right sides.

        The sides are members[start:middle] and members[middle:stop].
        """
        place: Ints = np.argsort(members).astype(np.int32)
        tried_in: Longs = np.full(self.crowded.shape[0], -1)  # by kind: the latest merge
        pairs: IntRows = np.empty((heights.shape[0], 2), np.int32)
        for merge in range(heights.shape[0]):
            left: Index = starts[merge]
            middle: Index = middles[merge]
            stop: Index = stops[merge]
            height: Real = heights[merge]
            right: Index = stop if height < INFINITY else middle
            while right == stop:
                own: Index = self.kinds[members[left]]
                for index in range(self.load(own) if tried_in[own] != merge else 0):
                    if self.distances[index] == height:
                        kind: Index = self.ends[index]
                        for at in range(self.twin_starts[kind], self.twin_starts[kind + 1]):
                            if place[self.twins[at]] >= middle:
                                right = min(right, place[self.twins[at]])
                tried_in[own] = merge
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
