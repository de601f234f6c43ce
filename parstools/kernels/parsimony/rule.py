# targets: all
"""Fitch's rule (1971) on rows of state sets, which planes.pxd lays out.

Each rule is written for one vector of a block, at any depth. The row functions call it with the
depths of DNA and of binary characters as constants, so that the compiler unrolls those.
criteria/criterion.py says how a search uses the row functions.
"""

import cython
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parstools.kernels.parsimony.planes import (
    LANES,
    PLANE_BYTES,
    PLANE_VECTORS,
    VECTOR_LANES,
    LayoutPtr,
    block_shifts,
    block_words,
    vector_depth,
)
from cython.cimports.parstools.kernels.types import (
    VECTOR_BYTES,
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


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def weigh_lanes(sites: WordPtr, shifts: WordPtr, lanes: Index) -> Long:
    total: Word = 0
    lane: Index
    for lane in range(lanes):
        total += cython.cast(Word, popcount(sites[lane])) << shifts[lane]
    return total


def weigh(sites: WordPtr, shifts: WordPtr) -> Long:
    """The weight of the sites marked in one plane."""
    return weigh_lanes(sites, shifts, LANES)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def weigh_vector(layout: LayoutPtr, block: Index, part: Index, sites: Vector) -> Long:
    shifts: WordPtr = block_shifts(layout, block) + VECTOR_LANES * part
    return weigh_lanes(as_words(cython.address(sites)), shifts, VECTOR_LANES)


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
def join_vector(
    out: VectorPtr, left: VectorPtr, right: VectorPtr, depth: Index, changed: VectorPtr
) -> Vector:
    """Returns the sites that need a change. `changed` gets a bit if `out` was otherwise."""
    shared: Vector = overlap(left, right, depth)
    for plane in range(depth):
        at: Index = plane * PLANE_VECTORS
        joined: Vector = fitch(left[at], right[at], shared)
        changed[0] |= joined ^ out[at]
        out[at] = joined
    return ~shared


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def join_row(
    layout: LayoutPtr,
    out: WordPtr,
    left: WordPtr,
    right: WordPtr,
    changed: VectorPtr,
    is_whole: cython.bint,
) -> Long:
    joined, one, other = as_vectors(out), as_vectors(left), as_vectors(right)
    total: Long = 0
    start: Index = 0
    part: Index
    disjoint: Vector
    for block in range(layout.blocks):
        for part in range(PLANE_VECTORS):
            depth: Index = layout.depths[block] if is_whole else vector_depth(layout, block, part)
            at: Index = start + part
            if depth == 4:
                disjoint = join_vector(joined + at, one + at, other + at, 4, changed)
            elif depth == 2:
                disjoint = join_vector(joined + at, one + at, other + at, 2, changed)
            elif depth:
                disjoint = join_vector(joined + at, one + at, other + at, depth, changed)
            else:
                break
            total += weigh_vector(layout, block, part, disjoint)
        start += PLANE_VECTORS * layout.depths[block]
    return total


def join(layout: LayoutPtr, out: WordPtr, left: WordPtr, right: WordPtr) -> Long:
    """Store the sets of the parent of two nodes, padding too, and return the changes it needs."""
    ignored: Vector = as_vectors(left)[0]
    return join_row(layout, out, left, right, cython.address(ignored), True)


def rejoin(layout: LayoutPtr, out: WordPtr, left: WordPtr, right: WordPtr) -> bool:
    """Store those sets where they are in use, and tell whether `out` changed."""
    changed: Vector = as_vectors(left)[0] & ~as_vectors(left)[0]  # vectors have no literal zero
    join_row(layout, out, left, right, cython.address(changed), False)
    any_bit: Word = 0
    lane: Index
    for lane in range(VECTOR_LANES):
        any_bit |= as_words(cython.address(changed))[lane]
    return any_bit != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def disjoint_sites(left: WordPtr, right: WordPtr, part: Index, depth: Index) -> Vector:
    one, other = as_vectors(left) + part, as_vectors(right) + part
    if depth == 4:
        return ~overlap(one, other, 4)
    if depth == 2:
        return ~overlap(one, other, 2)
    return ~overlap(one, other, depth)


def find_disjoint(
    layout: LayoutPtr, block: Index, left: WordPtr, right: WordPtr, sites: WordPtr
) -> None:
    """Mark the `sites` of one block at which two sets share no state."""
    memset(sites, 0, PLANE_BYTES)
    part: Index
    for part in range(PLANE_VECTORS):
        if depth := vector_depth(layout, block, part):
            disjoint: Vector = disjoint_sites(left, right, part, depth)
            memcpy(sites + VECTOR_LANES * part, cython.address(disjoint), VECTOR_BYTES)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def price_block(
    layout: LayoutPtr, block: Index, left: WordPtr, right: WordPtr, is_dna: cython.bint
) -> Long:
    """`is_dna` says that every vector has four planes."""
    total: Long = 0
    part: Index
    for part in range(PLANE_VECTORS):
        depth: Index = 4 if is_dna else vector_depth(layout, block, part)
        if not depth:
            break
        total += weigh_vector(layout, block, part, disjoint_sites(left, right, part, depth))
    return total


def price(layout: LayoutPtr, left: WordPtr, right: WordPtr, bound: Long) -> Long:
    """The cost of a branch between two sets; or, once that is sure to pass `bound`, some of it."""
    total: Long = 0
    at: Index = 0
    for block in range(layout.blocks):
        total += price_block(layout, block, left + at, right + at, False)
        if total > bound:
            break
        at += block_words(layout, block)
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def skip_by_first_block(
    layout: LayoutPtr,
    is_dna: cython.bint,
    pruned: WordPtr,
    targets: WordPtr,
    stride: Index,
    index: Index,
    count: Index,
    bound: Long,
) -> Index:
    """The first block holds the costliest sites, and rules out most targets alone."""
    while (
        index < count and price_block(layout, 0, pruned, targets + index * stride, is_dna) > bound
    ):
        index += 1
    return index


def first_within(
    layout: LayoutPtr, pruned: WordPtr, targets: WordPtr, stride: Index, count: Index, bound: Long
) -> Index:
    """Of `count` rows that lie `stride` words apart, the first that is at most `bound` from
    `pruned`; or `count`, if there is none."""
    is_dna: cython.bint = layout.depths[0] == vector_depth(layout, 0, PLANE_VECTORS - 1) == 4
    index: Index = 0
    while True:
        if is_dna:
            index = skip_by_first_block(layout, True, pruned, targets, stride, index, count, bound)
        else:
            index = skip_by_first_block(layout, False, pruned, targets, stride, index, count, bound)
        if index >= count or price(layout, pruned, targets + index * stride, bound) <= bound:
            return index
        index += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def advance_vector(
    behind: VectorPtr,
    beside: VectorPtr,
    ahead: VectorPtr,
    arriving: VectorPtr,
    branch: VectorPtr,
    pruned: VectorPtr,
    depth: Index,
) -> Vector:
    """Returns the sites at which `branch` and `pruned` are disjoint."""
    shared: Vector = overlap(behind, beside, depth)
    no_sites: Vector = shared & ~shared
    shared_ahead: Vector = no_sites
    for plane in range(depth):
        at: Index = plane * PLANE_VECTORS
        joined: Vector = fitch(behind[at], beside[at], shared)
        shared_ahead |= joined & ahead[at]
        arriving[at] = joined
    shared_with_pruned: Vector = no_sites
    for plane in range(depth):
        at = plane * PLANE_VECTORS
        joined = fitch(arriving[at], ahead[at], shared_ahead)
        shared_with_pruned |= joined & pruned[at]
        branch[at] = joined
    return ~shared_with_pruned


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
    total: Long = 0
    start: Index = 0
    part: Index
    disjoint: Vector
    for block in range(layout.blocks):
        for part in range(PLANE_VECTORS):
            depth: Index = vector_depth(layout, block, part)
            at: Index = start + VECTOR_LANES * part
            back, side = as_vectors(behind + at), as_vectors(beside + at)
            front, subtree = as_vectors(ahead + at), as_vectors(pruned + at)
            arriving, branch = as_vectors(first_join + at), as_vectors(second_join + at)
            if depth == 4:
                disjoint = advance_vector(back, side, front, arriving, branch, subtree, 4)
            elif depth == 2:
                disjoint = advance_vector(back, side, front, arriving, branch, subtree, 2)
            elif depth:
                disjoint = advance_vector(back, side, front, arriving, branch, subtree, depth)
            else:
                break
            total += weigh_vector(layout, block, part, disjoint)
        start += block_words(layout, block)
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
