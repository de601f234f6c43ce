# targets: all
"""Sift a stream of distances for the few that can lie in a minimum spanning tree."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.parstools.kernels.distances.layouts import (
    STRETCH,
    Distance,
    StretchFlags,
    flags_as_bits,
)
from cython.cimports.parstools.kernels.types import (
    Byte,
    BytePtr,
    Bytes,
    Index,
    Int,
    IntPtr,
    Ints,
    Long,
    Longs,
    Real,
    RealPtr,
    Reals,
    Word,
    bit_of,
    trailing_zeros,
)


@cython.final
@cython.cclass
class Sieve:
    """An edge is kept unless the edges before it join its ends by shorter steps.

    The single-linkage hierarchy so far is held as in SLINK (Sibson 1973): a sample stands for
    its cluster up to height[sample], where that joins the cluster of up[sample]. That is always
    an earlier sample. A sample's reach is at least the height at which it joins one chosen sample,
    the hub. Two samples are joined through the hub by the greater of their reaches, so a pair that
    is further apart than that is dropped unexamined. The hub moves when too many pairs get past.

    Up to `most_ties` edges a row are kept that equal the longest step, and `spare_ties` more in
    all. The ends of any further ones are marked as `crowded`.
    """

    up: Ints
    height: Reals
    reach = cython.declare(Reals, visibility="readonly")
    byte_reach: Bytes  # the same, for rows of bytes
    crowded = cython.declare(Bytes, visibility="readonly")
    most_ties: Long
    spare_ties: Long
    hub_path: Ints  # the hub, and the samples that it leads `up` to
    samples_at_move: Index  # how many there were when the hub last moved
    count = cython.declare(Index, visibility="readonly")
    first: Ints
    second: Ints
    lengths: Reals

    def __init__(self, samples: Index, most_ties: Long, spare_ties: Long) -> None:
        self.up = np.arange(samples, dtype=np.int32)
        self.height = np.full(samples, np.inf)
        self.reach = np.full(samples, np.inf)
        self.reach[0] = -INFINITY  # the first hub
        self.byte_reach = np.full(samples, 255, np.uint8)
        self.byte_reach[0] = 0
        self.crowded = np.zeros(samples, np.uint8)
        self.most_ties = most_ties
        self.spare_ties = spare_ties
        self.hub_path = np.empty(samples + 1, np.int32)
        self.first = np.empty(0, np.int32)
        self.second = np.empty(0, np.int32)
        self.lengths = np.empty(0)

    def reserve(self, more: Index) -> None:
        if self.count + more > self.lengths.shape[0]:
            kept = self.take()
            self.count = len(kept[0])
            room = 2 * (self.count + more)
            grown = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
            for old, new in zip(kept, grown):
                new[: self.count] = old
            self.first, self.second, self.lengths = grown

    def take(self) -> tuple:
        """The edges kept since the last call: first ends, second ends and lengths."""
        count, self.count = self.count, 0
        return (
            np.array(self.first[:count]),
            np.array(self.second[:count]),
            np.array(self.lengths[:count]),
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def joined_at(self, one: Index, other: Index) -> Real:
        up: IntPtr = cython.address(self.up[0])
        height: RealPtr = cython.address(self.height[0])
        level: Real = -INFINITY
        while one != other and level < INFINITY:
            if height[one] > height[other]:
                one, other = other, one
            level = max(level, height[one])
            one = up[one]
        return level

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def link(self, one: Index, other: Index, level: Real) -> cython.void:
        """Join two samples' clusters at `level`. The later of their two leaders then points to the
        earlier, and what it pointed to before is joined in again, at its old height."""
        while level < INFINITY:
            while self.height[one] <= level:
                one = self.up[one]
            while self.height[other] <= level:
                other = self.up[other]
            if one == other:
                return
            if one < other:
                one, other = other, one
            above: Index = self.up[one]
            self.up[one] = other
            self.height[one], level = level, self.height[one]
            one = above

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def offer(self, one: Index, other: Index, length: Real, ties: Long) -> Long:
        """Consider an edge, after `ties` ties in its row. Returns the new number of ties."""
        level: Real = self.joined_at(one, other)
        if length > level:
            return ties
        if length < level:
            self.link(one, other, length)
        elif ties >= self.most_ties:
            if self.spare_ties == 0:
                self.crowded[one] = self.crowded[other] = True
                return ties
            self.spare_ties -= 1
        self.first[self.count] = one
        self.second[self.count] = other
        self.lengths[self.count] = length
        self.count += 1
        return ties + (length == level)

    def add_edges(self, first: Ints, second: Ints, lengths: Reals) -> None:
        self.reserve(first.shape[0])
        with cython.nogil:
            for edge in range(first.shape[0]):
                self.offer(first[edge], second[edge], lengths[edge], 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def move_hub(self, hub: Index, samples: Index) -> cython.void:
        """Make the reaches of the first samples the exact heights at which they join `hub`."""
        up: IntPtr = cython.address(self.up[0])
        height: RealPtr = cython.address(self.height[0])
        reach: RealPtr = cython.address(self.reach[0])
        level: Real = -INFINITY
        path: IntPtr = cython.address(self.hub_path[0])  # descending, as `up` leads to earlier ones
        path[0] = samples  # to end the last stretch below
        steps: Index = 1
        while level < INFINITY:
            path[steps] = hub
            steps += 1
            reach[hub] = level
            level = max(level, height[hub])
            hub = up[hub]
        start: Index = 0
        while steps:  # the path's own samples are done, and those between follow from `up`
            steps -= 1
            for sample in range(start, path[steps]):
                reach[sample] = max(height[sample], reach[up[sample]])
            start = path[steps] + 1
        narrow: BytePtr = cython.address(self.byte_reach[0])
        for sample in range(samples):
            narrow[sample] = as_byte(reach[sample])
        self.samples_at_move = samples


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def as_byte(level: Real) -> Byte:
    """A byte that is at most the level is at most this too."""
    return cython.cast(Int, min(max(level, 0.0), 255.0))


def add_rows(
    sieve: Sieve,
    rows: Distance[:, ::1],
    nearests: Longs,
    start: Index,
    undefined: Distance,
    exact_to: Real,
) -> int:
    """Offer each sample's distances to those before it; the first row is of sample `start` > 0.

    `nearests` has the first of each row's least. `undefined` is above every distance. Distances
    above `exact_to` are only lower bounds, so the caller must make that cover every reach so far.
    Returns the number of rows done, which falls short at a sample whose nearest lies beyond it.
    """
    sieve.reserve(rows.shape[0] * (rows.shape[1] + 1))
    reach: RealPtr = cython.address(sieve.reach[0])
    done: Index = 0
    with cython.nogil:
        while done < rows.shape[0]:
            sample: Index = start + done
            row: cython.pointer[Distance] = cython.address(rows[done, 0])
            nearest: Index = nearests[done]
            if row[nearest] > exact_to:
                break
            done += 1
            if row[nearest] == undefined:
                continue
            sieve.offer(nearest, sample, row[nearest], 0)
            if 16 * sample > 17 * sieve.samples_at_move:  # the samples have grown by a sixteenth
                sieve.move_hub(nearest, sample)
            patience: Index = 32 + sample // 128  # pairs that may get past before the hub moves
            own_reach: Real = max(row[nearest], reach[nearest])  # it falls as edges are met
            ties: Long = 0
            for stretch in range(sample // STRETCH + 1):
                first: Index = stretch * STRETCH
                passed: Word = bit_of(sample) - 1  # all of a last stretch, which is short
                if first + STRETCH <= sample:
                    passed = in_reach(sieve, row, first, own_reach)
                while passed:
                    other: Index = first + trailing_zeros(passed)
                    passed &= passed - 1
                    if row[other] <= max(own_reach, reach[other]) and row[other] != undefined:
                        if other != nearest:
                            ties = sieve.offer(other, sample, row[other], ties)
                        own_reach = min(own_reach, max(row[other], reach[other]))
                        patience -= 1
                        if patience == 0:
                            sieve.move_hub(nearest, sample)
                            own_reach = row[nearest]
            reach[sample], sieve.byte_reach[sample] = own_reach, as_byte(own_reach)
    return done


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def in_reach(sieve: Sieve, row: cython.pointer[Distance], first: Index, own_reach: Real) -> Word:
    """A bit for each sample of a stretch that is within its own reach, or within `own_reach`."""
    is_near = cython.declare(StretchFlags)
    flags: BytePtr = cython.cast(BytePtr, is_near)
    lane: Index
    if Distance is Byte:
        own_byte: Byte = as_byte(own_reach)
        byte_reach: BytePtr = cython.address(sieve.byte_reach[first])
        for lane in range(STRETCH):
            flags[lane] = row[first + lane] <= max(own_byte, byte_reach[lane])
    else:
        reach: RealPtr = cython.address(sieve.reach[first])
        for lane in range(STRETCH):
            flags[lane] = row[first + lane] <= max(own_reach, reach[lane])
    return flags_as_bits(is_near)
