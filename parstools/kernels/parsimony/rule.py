# targets: all
"""Fitch's rule (1971) on rows of state sets, which planes.pxd lays out.

Each rule is written for one block of any depth. The row functions call it with the depths of DNA
and of binary characters as constants, so that the compiler unrolls those. search/criterion.py says
how a search uses the row functions.
"""

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.parsimony.planes import (
    LANES,
    PLANE_BYTES,
    PLANE_VECTORS,
    LayoutPtr,
    VectorPlane,
    block_shifts,
    block_words,
)
from cython.cimports.parstools.kernels.types import (
    Index,
    Long,
    Vector,
    VectorPtr,
    Word,
    WordPtr,
    popcount,
)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def as_vectors(words: WordPtr) -> VectorPtr:
    return cython.cast(VectorPtr, words)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def as_words(vectors: VectorPtr) -> WordPtr:
    return cython.cast(WordPtr, vectors)


def weigh(sites: WordPtr, shifts: WordPtr) -> Long:
    """The weight of the sites marked in one plane."""
    total: Word = 0
    lane: Index
    for lane in range(LANES):
        total += cython.cast(Word, popcount(sites[lane])) << shifts[lane]
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def overlap(left: VectorPtr, right: VectorPtr, depth: Index) -> Vector:
    """The sites at which two sets share a state."""
    shared: Vector = left[0] & right[0]
    for plane in range(1, depth):
        shared |= left[plane * PLANE_VECTORS] & right[plane * PLANE_VECTORS]
    return shared


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def fitch(left: Vector, right: Vector, shared: Vector) -> Vector:
    """For one state: the intersection at the `shared` sites, and elsewhere the union."""
    return (left & right) | ((left | right) & ~shared)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def join_block(
    out: VectorPtr,
    left: VectorPtr,
    right: VectorPtr,
    depth: Index,
    disjoint: VectorPtr,
    changed: VectorPtr,
) -> cython.void:
    """`disjoint` gets the sites that need a change, and `changed` a bit if `out` was otherwise."""
    part: Index
    for part in range(PLANE_VECTORS):
        shared: Vector = overlap(left + part, right + part, depth)
        disjoint[part] = ~shared
        for plane in range(depth):
            at: Index = plane * PLANE_VECTORS + part
            joined: Vector = fitch(left[at], right[at], shared)
            changed[0] |= joined ^ out[at]
            out[at] = joined


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def join_row(
    layout: LayoutPtr, out: WordPtr, left: WordPtr, right: WordPtr, changed: VectorPtr
) -> Long:
    disjoint = cython.declare(VectorPlane)
    total: Long = 0
    at: Index = 0
    for block in range(layout.blocks):
        depth: Index = layout.depths[block]
        joined, one, other = as_vectors(out + at), as_vectors(left + at), as_vectors(right + at)
        if depth == 4:
            join_block(joined, one, other, 4, disjoint, changed)
        elif depth == 2:
            join_block(joined, one, other, 2, disjoint, changed)
        else:
            join_block(joined, one, other, depth, disjoint, changed)
        total += weigh(as_words(disjoint), block_shifts(layout, block))
        at += LANES * depth
    return total


def join(layout: LayoutPtr, out: WordPtr, left: WordPtr, right: WordPtr) -> Long:
    """Store the sets of the parent of two nodes, and return the changes that it needs."""
    ignored: Vector = as_vectors(left)[0]
    return join_row(layout, out, left, right, cython.address(ignored))


def rejoin(layout: LayoutPtr, out: WordPtr, left: WordPtr, right: WordPtr) -> bool:
    """Like `join`, but tells whether `out` changed."""
    changed: Vector = as_vectors(left)[0] & ~as_vectors(left)[0]  # vectors have no literal zero
    join_row(layout, out, left, right, cython.address(changed))
    any_bit: Word = 0
    lane: Index
    for lane in range(LANES // PLANE_VECTORS):
        any_bit |= as_words(cython.address(changed))[lane]
    return any_bit != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def mark_disjoint(left: WordPtr, right: WordPtr, depth: Index, disjoint: VectorPtr) -> cython.void:
    part: Index
    for part in range(PLANE_VECTORS):
        one, other = as_vectors(left) + part, as_vectors(right) + part
        if depth == 4:
            disjoint[part] = ~overlap(one, other, 4)
        elif depth == 2:
            disjoint[part] = ~overlap(one, other, 2)
        else:
            disjoint[part] = ~overlap(one, other, depth)


def find_disjoint(left: WordPtr, right: WordPtr, depth: Index, sites: WordPtr) -> None:
    """Mark the `sites` of one block at which two sets share no state."""
    disjoint = cython.declare(VectorPlane)
    mark_disjoint(left, right, depth, disjoint)
    memcpy(sites, disjoint, PLANE_BYTES)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def price_block(left: WordPtr, right: WordPtr, depth: Index, shifts: WordPtr) -> Long:
    disjoint = cython.declare(VectorPlane)
    mark_disjoint(left, right, depth, disjoint)
    return weigh(as_words(disjoint), shifts)


def price(layout: LayoutPtr, left: WordPtr, right: WordPtr, bound: Long) -> Long:
    """The cost of a branch between two sets; or, once that is sure to pass `bound`, some of it."""
    total: Long = 0
    at: Index = 0
    for block in range(layout.blocks):
        depth: Index = layout.depths[block]
        total += price_block(left + at, right + at, depth, block_shifts(layout, block))
        if total > bound:
            break
        at += block_words(layout, block)
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def skip_by_first_block(
    shifts: WordPtr,
    depth: Index,
    pruned: WordPtr,
    targets: WordPtr,
    stride: Index,
    index: Index,
    count: Index,
    bound: Long,
) -> Index:
    """The first block holds the costliest sites, and rules out most targets alone."""
    while index < count and price_block(pruned, targets + index * stride, depth, shifts) > bound:
        index += 1
    return index


def first_within(
    layout: LayoutPtr, pruned: WordPtr, targets: WordPtr, stride: Index, count: Index, bound: Long
) -> Index:
    """Of `count` rows that lie `stride` words apart, the first that is at most `bound` from
    `pruned`; or `count`, if there is none."""
    depth: Index = layout.depths[0]
    shifts: WordPtr = layout.shifts
    index: Index = 0
    while True:
        if depth == 4:
            index = skip_by_first_block(shifts, 4, pruned, targets, stride, index, count, bound)
        else:
            index = skip_by_first_block(shifts, depth, pruned, targets, stride, index, count, bound)
        if index >= count or price(layout, pruned, targets + index * stride, bound) <= bound:
            return index
        index += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def advance_block(
    behind: VectorPtr,
    beside: VectorPtr,
    ahead: VectorPtr,
    arriving: VectorPtr,
    branch: VectorPtr,
    pruned: VectorPtr,
    depth: Index,
    disjoint: VectorPtr,
) -> cython.void:
    part: Index
    for part in range(PLANE_VECTORS):
        shared: Vector = overlap(behind + part, beside + part, depth)
        no_sites: Vector = shared & ~shared
        shared_ahead: Vector = no_sites
        for plane in range(depth):
            at: Index = plane * PLANE_VECTORS + part
            joined: Vector = fitch(behind[at], beside[at], shared)
            shared_ahead |= joined & ahead[at]
            arriving[at] = joined
        shared_with_pruned: Vector = no_sites
        for plane in range(depth):
            at = plane * PLANE_VECTORS + part
            joined = fitch(arriving[at], ahead[at], shared_ahead)
            shared_with_pruned |= joined & pruned[at]
            branch[at] = joined
        disjoint[part] = ~shared_with_pruned


def advance(
    layout: LayoutPtr,
    behind: WordPtr,
    beside: WordPtr,
    ahead: WordPtr,
    first_join: WordPtr,
    second_join: WordPtr,
    pruned: WordPtr,
) -> Long:
    """Two joins and a price in one pass: the join of `behind` and `beside`, then the join of that
    and `ahead`. Returns the price between the second and `pruned`."""
    disjoint = cython.declare(VectorPlane)
    total: Long = 0
    at: Index = 0
    for block in range(layout.blocks):
        depth: Index = layout.depths[block]
        back, side, front = as_vectors(behind + at), as_vectors(beside + at), as_vectors(ahead + at)
        arriving, branch = as_vectors(first_join + at), as_vectors(second_join + at)
        subtree = as_vectors(pruned + at)
        if depth == 4:
            advance_block(back, side, front, arriving, branch, subtree, 4, disjoint)
        elif depth == 2:
            advance_block(back, side, front, arriving, branch, subtree, 2, disjoint)
        else:
            advance_block(back, side, front, arriving, branch, subtree, depth, disjoint)
        total += weigh(as_words(disjoint), block_shifts(layout, block))
        at += LANES * depth
    return total


def must_change(layout: LayoutPtr, rows: cython.pointer[WordPtr]) -> bool:
    """Of four subtrees, whether joining them at one node costs more than joining the first two,
    the last two, and then those pairs. One node costs 4 less the most that allow one state."""
    block_start: Index = 0
    for block in range(layout.blocks):
        for lane in range(LANES):
            in_first_two: Word = 0
            in_last_two: Word = 0
            in_three: Word = 0
            for plane in range(layout.depths[block]):
                at: Index = block_start + LANES * plane + lane
                a, b, c, d = rows[0][at], rows[1][at], rows[2][at], rows[3][at]
                in_first_two |= a & b
                in_last_two |= c & d
                in_three |= a & b & (c | d) | (a | b) & c & d
            # Only if each pair agrees can the branch save a change, and only if no three do.
            if in_first_two & in_last_two & ~in_three:
                return True
        block_start += block_words(layout, block)
    return False
