# targets: all
"""Step matrices (Sankoff 1975) as a criterion.

For each state, a view holds what the subtree costs if the far end of its branch has that state,
less the least of those costs. The matrices are metrics, so no entry is above the dearest change.

A view is a series of blocks, with a plane of 64 bytes for each state. A plane holds 64 sites if
three times the dearest change fits in a byte, and otherwise 16. Each site has its own matrix.
"""

from __future__ import annotations

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.parstools.kernels.criteria.criterion import PRICE, Criterion, Quartet
from cython.cimports.parstools.kernels.criteria.sankoff import (
    Block,
    CostPtr,
    NarrowPtr,
    WidePtr,
)
from cython.cimports.parstools.kernels.parsimony.planes import (
    LANES,
    PLANE_BYTES,
    PLANE_VECTORS,
    VECTOR_LANES,
    Plane,
    VectorPlane,
)
from cython.cimports.parstools.kernels.search.randomness import Random
from cython.cimports.parstools.kernels.types import (
    NO_BOUND,
    BytePtr,
    Index,
    Ints,
    Long,
    Vector,
    VectorPtr,
    Word,
    WordPtr,
    WordRows,
)


class Blocks(NamedTuple):
    cost_type: np.dtype  # uint8 or uint32
    depths: np.ndarray  # by block: its states
    matrices: np.ndarray  # planes: for each old state, one for each new state
    matrix_starts: np.ndarray  # by block: its first of those planes
    # A site's step weighs its block's unit, times its copies.
    units: np.ndarray
    copies: np.ndarray  # uint8, by block and site


@cython.cclass
class Sankoff(Criterion):
    def __init__(self, rows: object, blocks: object) -> None:
        """`rows` has the leaves' views."""
        self.rows, self.blocks = rows, blocks
        self.leaves, self.width = rows.shape
        self.join_cost = LANES * int(blocks.depths @ blocks.depths)
        self.is_additive = True
        self.is_narrow = blocks.cost_type.itemsize == 1
        self.lanes = PLANE_BYTES // blocks.cost_type.itemsize
        self.depths = blocks.depths
        self.matrices, self.matrix_starts = blocks.matrices, blocks.matrix_starts
        self.units, self.copies = blocks.units, blocks.copies

    def on_rows(self, rows: object) -> Sankoff:
        return Sankoff(rows, self.blocks)

    def write_leaves(self, views: WordRows, halvings: Index, random: Random) -> None:
        leaves = np.asarray(views)[: self.leaves]
        leaves[:] = self.rows
        if halvings:
            draws = np.random.default_rng(random.word()).random((len(self.depths), self.lanes))
            is_heeded = np.repeat(draws >= 0.5**halvings, self.depths, axis=0).ravel()
            leaves.view(self.blocks.cost_type)[:] *= is_heeded

    def with_leaves(self, views: WordRows, slots: Ints) -> Criterion:
        return self.on_rows(np.asarray(views)[slots])

    def join(self, out: WordPtr, left: WordPtr, right: WordPtr) -> bool:
        has_changed: cython.bint = False
        at: Index = 0
        for block in range(self.depths.shape[0]):
            depth: Index = self.depths[block]
            matrix: WordPtr = cython.address(self.matrices[self.matrix_starts[block], 0])
            has_changed |= join_views(
                self.is_narrow, out + at, left + at, right + at, matrix, depth
            )
            at += LANES * depth
        return has_changed

    def weigh(self, block: Index, steps: WordPtr, action: Long) -> Long:
        """The length of the steps in one plane."""
        copies: BytePtr = cython.address(self.copies[block, 0])
        if self.is_narrow:
            return self.units[block] * add_copies(narrow(steps), copies)
        return self.units[block] * add_copies(wide(steps), copies)

    def add_up(self, left: WordPtr, right: WordPtr, bound: Long, action: Long) -> Long:
        steps = cython.declare(Plane)
        total: Long = 0
        at: Index = 0
        for block in range(self.depths.shape[0]):
            if self.is_narrow:
                find_least(narrow(steps), narrow(left + at), narrow(right + at), self.depths[block])
            else:
                find_least(wide(steps), wide(left + at), wide(right + at), self.depths[block])
            total += self.weigh(block, steps, action)
            if total > bound:
                break
            at += LANES * self.depths[block]
        return total

    def price(self, left: WordPtr, right: WordPtr, bound: Long) -> Long:
        return self.add_up(left, right, bound, PRICE)

    def tally(self, left: WordPtr, right: WordPtr, action: Long) -> Long:
        return self.add_up(left, right, NO_BOUND, action)

    def must_change(self, around: Quartet) -> bool:
        first: Index = 0
        for block in range(self.depths.shape[0]):
            for lane in range(self.lanes):
                if self.copies[block, lane] and saves_steps(self, around, block, first, lane):
                    return True
            first += self.lanes * self.depths[block]
        return False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def narrow(words: WordPtr) -> NarrowPtr:
    return cython.cast(NarrowPtr, words)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def wide(words: WordPtr) -> WidePtr:
    return cython.cast(WidePtr, words)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def lower_to_sums(least: CostPtr, one: CostPtr, other: CostPtr) -> cython.void:
    """For one plane. Each sum is stored first, so that the compiler keeps it as narrow."""
    lane: Index
    lanes: Index = PLANE_BYTES // cython.sizeof(least[0])
    for lane in range(lanes):
        earlier = least[lane]
        least[lane] = one[lane] + other[lane]
        least[lane] = min(least[lane], earlier)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def find_least(least: CostPtr, left: CostPtr, right: CostPtr, depth: Index) -> cython.void:
    """At each site, the least over the states of the sum of two views."""
    lanes: Index = PLANE_BYTES // cython.sizeof(least[0])
    lane: Index
    for lane in range(lanes):
        least[lane] = left[lane] + right[lane]
    for state in range(1, depth):
        lower_to_sums(least, left + lanes * state, right + lanes * state)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def join_block(
    left: CostPtr,
    right: CostPtr,
    costs: CostPtr,
    at_node: CostPtr,
    plane: CostPtr,
    depth: Index,
    out: WordPtr,
) -> cython.bint:
    """Tells whether `out` changed. `at_node` is a spare Block, and `plane` a spare plane."""
    lanes: Index = PLANE_BYTES // cython.sizeof(plane[0])
    lane: Index
    find_least(plane, left, right, depth)
    for state in range(depth):
        for lane in range(lanes):
            at: Index = lanes * state + lane
            at_node[at] = left[at] + right[at] - plane[lane]
    joined = cython.cast(VectorPtr, out)
    changed: Vector = joined[0] & ~joined[0]  # vectors have no literal zero
    part: Index
    for old in range(depth):
        find_least(plane, at_node, costs + lanes * depth * old, depth)
        for part in range(PLANE_VECTORS):
            changed |= joined[PLANE_VECTORS * old + part] ^ cython.cast(VectorPtr, plane)[part]
            joined[PLANE_VECTORS * old + part] = cython.cast(VectorPtr, plane)[part]
    any_bit: Word = 0
    for lane in range(VECTOR_LANES):
        any_bit |= cython.cast(WordPtr, cython.address(changed))[lane]
    return any_bit != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def join_views(
    is_narrow: cython.bint,
    out: WordPtr,
    left: WordPtr,
    right: WordPtr,
    costs: WordPtr,
    depth: Index,
) -> cython.bint:
    """One block. The work is done in local arrays, which nothing can alias."""
    block = cython.declare(Block)
    vectors = cython.declare(VectorPlane)
    plane = cython.cast(WordPtr, vectors)
    if not is_narrow:
        return join_block(
            wide(left), wide(right), wide(costs), wide(block), wide(plane), depth, out
        )
    one, other, matrix = narrow(left), narrow(right), narrow(costs)
    if depth == 4:  # as a constant, so that DNA's loops are unrolled
        return join_block(one, other, matrix, narrow(block), narrow(plane), 4, out)
    return join_block(one, other, matrix, narrow(block), narrow(plane), depth, out)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def add_copies(steps: CostPtr, copies: BytePtr) -> Long:
    lane: Index
    if cython.sizeof(steps[0]) == 1:  # a narrow sum is far quicker
        small_total: cython.int = 0
        for lane in range(PLANE_BYTES):
            product: cython.ushort = steps[lane] * copies[lane]
            small_total += product
        return small_total
    total: Long = 0
    lanes: Index = PLANE_BYTES // cython.sizeof(steps[0])
    for lane in range(lanes):
        total += cython.cast(Long, steps[lane]) * copies[lane]
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def saves_steps(
    sankoff: Sankoff, around: Quartet, block: Index, first: Index, lane: Index
) -> cython.bint:
    """Whether one site is cheaper with two states at the ends of a branch than with any one."""
    depth: Index = sankoff.depths[block]
    matrix: WordPtr = cython.address(sankoff.matrices[sankoff.matrix_starts[block], 0])
    with_one: Long = NO_BOUND
    with_any: Long = NO_BOUND
    for old in range(depth):
        at: Index = first + sankoff.lanes * old + lane
        near: Long = sankoff.cost_in(around.views[0], at) + sankoff.cost_in(around.views[1], at)
        for new in range(depth):
            at = first + sankoff.lanes * new + lane
            far: Long = sankoff.cost_in(around.views[2], at) + sankoff.cost_in(around.views[3], at)
            change: Long = sankoff.cost_in(matrix, sankoff.lanes * (depth * old + new) + lane)
            with_any = min(with_any, near + change + far)
            if new == old:
                with_one = min(with_one, near + far)
    return with_any < with_one
