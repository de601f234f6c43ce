# targets: all
"""Lengths and ancestral states on a given tree, whose polytomies are hard (Hartigan 1973)."""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parstools.kernels.statesets import Matrix, join, weigh
from cython.cimports.parstools.kernels.types import (
    Index,
    IntPtr,
    IntRows,
    Ints,
    Layout,
    Long,
    Word,
    WordPtr,
    WordRows,
    leading_zeros,
    trailing_zeros,
)

from parstools.kernels.statesets import aligned


@cython.final
@cython.cclass
class Scorer:
    """Working memory for trees of up to `capacity` nodes, one block of sites at a time.

    A node's upper sets hold the states that most of its children allow, and its lower sets the
    states that one child fewer allows.
    """

    matrix: Matrix
    capacity = cython.declare(Index, visibility="readonly")
    block: Layout
    offset: Index
    count: Index
    parent: Ints
    rows: Ints
    first_child: Ints
    sibling: Ints
    upper: WordRows
    counters: WordRows

    def __init__(self, matrix: Matrix, capacity: Index) -> None:
        self.matrix = matrix
        self.capacity = capacity
        width = 8 * int(matrix.depths.max())
        self.first_child = np.empty(capacity, np.int32)
        self.sibling = np.empty(capacity, np.int32)
        self.upper = aligned(capacity, width)
        self.counters = aligned(32, width + 8)

    def load(self, parent: Ints, rows: Ints) -> None:
        """`rows` gives each leaf's row of the matrix."""
        self.parent = parent
        self.rows = rows
        self.count = parent.shape[0]
        self.first_child[: self.count] = -1
        for node in range(self.count - 1):
            self.sibling[node] = self.first_child[parent[node]]
            self.first_child[parent[node]] = node

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def select(self, block: Index, offset: Index) -> cython.void:
        self.block.blocks = 1
        self.block.depths = self.matrix.layout.depths + block
        self.block.shifts = self.matrix.layout.shifts + 8 * block
        self.block.width = 8 * self.block.depths[0]
        self.offset = offset

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def sets(self, node: Index) -> WordPtr:
        if self.first_child[node] < 0:
            return self.matrix.cells + self.rows[node] * self.matrix.layout.width + self.offset
        return cython.address(self.upper[0, 0]) + node * self.block.width

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def vote(self, node: Index, lower: WordPtr) -> Long:
        """Set a node's upper and, if wanted, lower sets, by counters held one bit to a row."""
        width: Index = self.block.width
        children: Index = 0
        bits: Index = 0
        child: Index = self.first_child[node]
        carry = cython.declare(Word[8])
        while child >= 0:
            children += 1
            if 64 - leading_zeros(children) > bits:
                memset(cython.address(self.counters[bits, 0]), 0, 8 * width + 64)
                bits += 1
            for plane in range(0, width, 8):
                memcpy(carry, self.sets(child) + plane, 64)
                for bit in range(bits):
                    counter: WordPtr = cython.address(self.counters[bit, plane])
                    for lane in range(8):
                        counter[lane] ^= carry[lane]
                        carry[lane] &= ~counter[lane]
            child = self.sibling[child]
        upper: WordPtr = self.sets(node)
        memset(upper, 255, 8 * width)
        memset(carry, 255, 64)
        cost: Long = children * weigh(carry, self.block.shifts)
        for bit in range(bits - 1, -1, -1):
            counter = cython.address(self.counters[bit, 0])
            highest: WordPtr = counter + width
            for at in range(width):
                highest[at & 7] |= upper[at] & counter[at]
            for at in range(width):
                upper[at] &= counter[at] | ~highest[at & 7]
            cost -= weigh(highest, self.block.shifts) << bit
        if lower:
            memset(lower, 255, 8 * width)
            for bit in range(bits):
                counter = cython.address(self.counters[bit, 0])
                for at in range(width):
                    lower[at] &= ~(counter[at] ^ counter[width + (at & 7)] ^ carry[at & 7])
                for lane in range(8):
                    carry[lane] &= ~counter[width + lane]  # the borrow, in highest - 1
        return cost

    def length(self) -> int:
        total: Long = 0
        offset: Index = 0
        with cython.nogil:
            for block in range(self.matrix.layout.blocks):
                self.select(block, offset)
                offset += self.block.width
                for node in range(self.count):
                    left: Index = self.first_child[node]
                    if left < 0:
                        continue
                    right: Index = self.sibling[left]
                    if right < 0 or self.sibling[right] >= 0:
                        total += self.vote(node, cython.NULL)
                    else:
                        total += join(
                            cython.address(self.block),
                            self.sets(node),
                            self.sets(left),
                            self.sets(right),
                        )
        return total

    def reconstruct(self, block: Index, early: cython.bint) -> tuple:
        """One most parsimonious reconstruction of a block whose sites all weigh 1.

        Changes go as near the root as they can (ACCTRAN) if `early`, else as far (DELTRAN).
        Returns the root's plane for each site; the changes, as (node, site, old plane, new plane);
        and for each branch, the sites at which reconstructions differ on either end.
        """
        self.select(block, 8 * int(self.matrix.depths[:block].sum()))
        width: Index = self.block.width
        root: Index = self.count - 1
        # Going down, each inner node's lower sets give way to its choice, and its upper sets
        # to all its optimal states. The last three rows serve every leaf.
        lower: WordRows = aligned(self.count + 3, width)
        lower[self.count, :] = 0
        total: Long = 0
        with cython.nogil:
            for node in range(self.count):
                if self.first_child[node] >= 0:
                    total += self.vote(node, cython.address(lower[node, 0]))
        changes_array = np.empty((total + 1, 4), np.int32)
        changes: IntRows = changes_array
        doubts: WordRows = np.zeros((self.count, 8), np.uint64)
        found: IntPtr = cython.address(changes[0, 0])
        marks = cython.declare(Word[16])
        with cython.nogil:
            pick_first(self.sets(root), cython.address(lower[root, 0]), width)
            for node in range(root - 1, -1, -1):
                is_leaf: cython.bint = self.first_child[node] < 0
                above: WordPtr = cython.address(lower[self.parent[node], 0])
                chosen: WordPtr = cython.address(lower[self.count + 1, 0])
                optimal: WordPtr = cython.address(lower[self.count + 2, 0])
                descend(
                    self.sets(node),
                    cython.address(lower[self.count if is_leaf else node, 0]),
                    above,
                    self.sets(self.parent[node]),
                    chosen,
                    optimal,
                    width,
                    early,
                    marks,
                )
                for lane in range(8):
                    doubts[node, lane] = marks[8 + lane]
                    moved: Word = marks[lane]
                    while moved:
                        bit: Index = trailing_zeros(moved)
                        moved &= moved - 1
                        found[0] = node
                        found[1] = 512 * block + 64 * lane + bit
                        found[2] = plane_at(above + lane, bit)
                        found[3] = plane_at(chosen + lane, bit)
                        found += 4
                if not is_leaf:
                    memcpy(cython.address(lower[node, 0]), chosen, 8 * width)
                    memcpy(self.sets(node), optimal, 8 * width)
        root_planes: Ints = np.empty(512, np.int32)
        for site in range(512):
            root_planes[site] = plane_at(cython.address(lower[root, site // 64]), site % 64)
        return (
            np.asarray(root_planes),
            changes_array[:total],
            np.asarray(doubts),
        )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def plane_at(sets: WordPtr, bit: Index) -> Index:
    plane: Index = 0
    while not sets[8 * plane] >> bit & 1:
        plane += 1
    return plane


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def pick_first(sets: WordPtr, chosen: WordPtr, width: Index) -> cython.void:
    taken = cython.declare(Word[8])
    memset(taken, 0, 64)
    for plane in range(0, width, 8):
        for lane in range(8):
            chosen[plane + lane] = sets[plane + lane] & ~taken[lane]
            taken[lane] |= sets[plane + lane]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def descend(
    upper: WordPtr,
    lower: WordPtr,
    chosen_above: WordPtr,
    optimal_above: WordPtr,
    chosen: WordPtr,
    optimal: WordPtr,
    width: Index,
    early: cython.bint,
    marks: WordPtr,
) -> cython.void:
    """Give a node its state, and all its optimal states, from its parent's.

    The first 8 words of `marks` get the sites that change, the next those where some
    reconstruction differs.
    """
    stays = cython.declare(Word[8])
    may_change = cython.declare(Word[8])
    seen = cython.declare(Word[16])
    memset(stays, 0, 64)
    memset(may_change, 0, 64)
    memset(seen, 0, 128)
    memset(marks, 0, 128)
    delays: Word = 0 if early else ~cython.cast(Word, 0)
    for plane in range(0, width, 8):
        for lane in range(8):
            at: Index = plane + lane
            stays[lane] |= chosen_above[at] & (upper[at] | lower[at] & delays)
            may_change[lane] |= optimal_above[at] & ~upper[at]
    pick_first(upper, chosen, width)
    for plane in range(0, width, 8):
        for lane in range(8):
            at = plane + lane
            chosen[at] = chosen_above[at] & stays[lane] | chosen[at] & ~stays[lane]
            optimal[at] = optimal_above[at] & (upper[at] | lower[at]) | upper[at] & may_change[lane]
            marks[8 + lane] |= seen[lane] & optimal[at] | seen[8 + lane] & optimal_above[at]
            seen[lane] |= optimal[at]
            seen[8 + lane] |= optimal_above[at]
    for lane in range(8):
        marks[lane] = ~stays[lane]
