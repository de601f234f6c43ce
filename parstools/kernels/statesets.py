# targets: all
"""Fitch's rule on rows of state sets.

A row is a series of blocks of 512 sites. Block b has depths[b] planes of 8 words, one plane per
state; a site's bit is set in the planes of the states that it allows. All 64 sites of a word
weigh the same power of two, given by `shifts`. Rows are aligned to 64 bytes.

Each rule is written for one block and any depth. The row functions call it with the common
depths as constants, so that the compiler unrolls those.
"""

from typing import Self

import cython
import numpy as np
from cython.cimports.parstools.kernels.types import (
    Index,
    Ints,
    Lanes,
    LanesPtr,
    Layout,
    LayoutPtr,
    Long,
    Word,
    WordPtr,
    WordRows,
    Words,
    popcount,
)


def aligned(count: int, width: int) -> np.ndarray:
    """Uninitialised rows of `width` words, a multiple of 8, that start on cache lines."""
    memory = np.empty(count * width + 8, np.uint64)
    skip = -memory.ctypes.data % 64 // 8
    return memory[skip : skip + count * width].reshape(count, width)


@cython.cclass
class Matrix:
    """Rows of state sets, with their layout. The rows are left for the caller to fill."""

    def __init__(self, count: Index, depths: np.ndarray, shifts: np.ndarray) -> None:
        self.count = count
        self.depths = np.ascontiguousarray(depths, np.int32)
        self.shifts = np.ascontiguousarray(shifts, np.uint64)
        self.rows = aligned(count, 8 * int(depths.sum()))
        depth_view: Ints = self.depths
        shift_view: Words = self.shifts
        row_view: WordRows = self.rows
        self.layout = Layout(
            len(depths),
            row_view.shape[1],
            cython.address(depth_view[0]),
            cython.address(shift_view[0]),
        )
        self.cells = cython.address(row_view[0, 0])

    def take(self, rows: np.ndarray) -> Self:
        taken = type(self)(len(rows), self.depths, self.shifts)
        np.take(self.rows, rows, axis=0, out=taken.rows, mode="clip")
        return taken

    def total_price(self, first: Ints, second: Ints) -> int:
        """The summed distances between these pairs of rows."""
        total: Long = 0
        width: Index = self.layout.width
        with cython.nogil:
            for pair in range(first.shape[0]):
                total += price(
                    cython.address(self.layout),
                    self.cells + first[pair] * width,
                    self.cells + second[pair] * width,
                    cython.cast(Long, 1) << 62,
                )
        return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def parts() -> Index:
    """How many vectors make a plane."""
    return 64 // cython.sizeof(Lanes)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def vectors(words: WordPtr) -> LanesPtr:
    return cython.cast(LanesPtr, words)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def weigh(sites: WordPtr, shifts: WordPtr) -> Long:
    """The weight of the sites marked in one plane."""
    total: Word = 0
    for lane in range(8):
        total += cython.cast(Word, popcount(sites[lane])) << shifts[lane]
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def overlap(left: LanesPtr, right: LanesPtr, depth: Index) -> Lanes:
    """The sites at which two sets share a state."""
    shared: Lanes = left[0] & right[0]
    for plane in range(1, depth):
        shared |= left[plane * parts()] & right[plane * parts()]
    return shared


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def fitch(left: Lanes, right: Lanes, shared: Lanes) -> Lanes:
    """The intersection where there is one, and elsewhere the union."""
    return (left & right) | ((left | right) & ~shared)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def join_block(
    out: LanesPtr,
    left: LanesPtr,
    right: LanesPtr,
    depth: Index,
    costly: LanesPtr,
    changed: LanesPtr,
) -> cython.void:
    for part in range(parts()):
        shared: Lanes = overlap(left + part, right + part, depth)
        costly[part] = ~shared
        for plane in range(depth):
            at: Index = plane * parts() + part
            joined: Lanes = fitch(left[at], right[at], shared)
            changed[0] |= joined ^ out[at]
            out[at] = joined


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def join_row(
    layout: LayoutPtr, out: WordPtr, left: WordPtr, right: WordPtr, changed: LanesPtr
) -> Long:
    costly = cython.declare(Lanes[4])
    total: Long = 0
    at: Index = 0
    for block in range(layout.blocks):
        depth: Index = layout.depths[block]
        joined, one, other = vectors(out + at), vectors(left + at), vectors(right + at)
        if depth == 4:
            join_block(joined, one, other, 4, costly, changed)
        elif depth == 2:
            join_block(joined, one, other, 2, costly, changed)
        else:
            join_block(joined, one, other, depth, costly, changed)
        total += weigh(cython.cast(WordPtr, costly), layout.shifts + 8 * block)
        at += 8 * depth
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def join(layout: LayoutPtr, out: WordPtr, left: WordPtr, right: WordPtr) -> Long:
    """Store the sets of the parent of two nodes, and return the changes that it needs."""
    ignored: Lanes = vectors(left)[0]
    return join_row(layout, out, left, right, cython.address(ignored))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def rejoin(layout: LayoutPtr, out: WordPtr, left: WordPtr, right: WordPtr) -> cython.bint:
    """Like `join`, but tells whether `out` changed."""
    changed: Lanes = vectors(left)[0] & ~vectors(left)[0]
    join_row(layout, out, left, right, cython.address(changed))
    any_lane: Word = 0
    for lane in range(8 // parts()):
        any_lane |= cython.cast(WordPtr, cython.address(changed))[lane]
    return any_lane != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def price_block(left: WordPtr, right: WordPtr, depth: Index, shifts: WordPtr) -> Long:
    costly = cython.declare(Lanes[4])
    for part in range(parts()):
        one, other = vectors(left) + part, vectors(right) + part
        if depth == 4:
            costly[part] = ~overlap(one, other, 4)
        elif depth == 2:
            costly[part] = ~overlap(one, other, 2)
        else:
            costly[part] = ~overlap(one, other, depth)
    return weigh(cython.cast(WordPtr, costly), shifts)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def price(layout: LayoutPtr, left: WordPtr, right: WordPtr, bound: Long) -> Long:
    """The cost of a branch between two sets; or, once that is sure to pass `bound`, some of it."""
    total: Long = 0
    at: Index = 0
    for block in range(layout.blocks):
        total += price_block(left + at, right + at, layout.depths[block], layout.shifts + 8 * block)
        if total > bound:
            break
        at += 8 * layout.depths[block]
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def first_block_within(
    shifts: WordPtr,
    depth: Index,
    guest: WordPtr,
    hosts: cython.pointer[WordPtr],
    start: Index,
    stop: Index,
    bound: Long,
) -> Index:
    """The first block holds the costliest sites, and rules out most hosts alone."""
    while start < stop and price_block(guest, hosts[start], depth, shifts) > bound:
        start += 1
    return start


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def first_within(
    layout: LayoutPtr,
    guest: WordPtr,
    hosts: cython.pointer[WordPtr],
    start: Index,
    stop: Index,
    bound: Long,
) -> Index:
    """The first host from `start` that costs the guest at most `bound`; or `stop` or more."""
    depth: Index = layout.depths[0]
    while True:
        if depth == 4:
            start = first_block_within(layout.shifts, 4, guest, hosts, start, stop, bound)
        else:
            start = first_block_within(layout.shifts, depth, guest, hosts, start, stop, bound)
        if start >= stop or price(layout, guest, hosts[start], bound) <= bound:
            return start
        start += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def advance_block(
    behind: LanesPtr,
    beside: LanesPtr,
    ahead: LanesPtr,
    arriving: LanesPtr,
    branch: LanesPtr,
    guest: LanesPtr,
    depth: Index,
    costly: LanesPtr,
) -> cython.void:
    for part in range(parts()):
        shared: Lanes = overlap(behind + part, beside + part, depth)
        shared_ahead: Lanes = shared & ~shared
        fits: Lanes = shared_ahead
        for plane in range(depth):
            at: Index = plane * parts() + part
            joined: Lanes = fitch(behind[at], beside[at], shared)
            shared_ahead |= joined & ahead[at]
            arriving[at] = joined
        for plane in range(depth):
            at = plane * parts() + part
            joined = fitch(arriving[at], ahead[at], shared_ahead)
            fits |= joined & guest[at]
            branch[at] = joined
        costly[part] = ~fits


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def advance(
    layout: LayoutPtr,
    behind: WordPtr,
    beside: WordPtr,
    ahead: WordPtr,
    out: WordPtr,
    guest: WordPtr,
) -> Long:
    """One step of a walk across a node, and the price of hanging `guest` on the branch reached.

    `out` takes two rows: the sets that arrive at the branch, and those of the branch itself.
    """
    costly = cython.declare(Lanes[4])
    total: Long = 0
    at: Index = 0
    width: Index = layout.width
    for block in range(layout.blocks):
        depth: Index = layout.depths[block]
        back, side, front = vectors(behind + at), vectors(beside + at), vectors(ahead + at)
        arriving, branch, hung = vectors(out + at), vectors(out + width + at), vectors(guest + at)
        if depth == 4:
            advance_block(back, side, front, arriving, branch, hung, 4, costly)
        elif depth == 2:
            advance_block(back, side, front, arriving, branch, hung, 2, costly)
        else:
            advance_block(back, side, front, arriving, branch, hung, depth, costly)
        total += weigh(cython.cast(WordPtr, costly), layout.shifts + 8 * block)
        at += 8 * depth
    return total
