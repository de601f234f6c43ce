# targets: all
"""The length of a given tree, whose polytomies are hard (Hartigan 1973).

A node's upper set holds the states that most of its children's upper sets allow, and its lower
set those that one child fewer allows. Each child that lacks the winning states costs a change.
"""

import cython
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parstools.kernels.parsimony.planes import (
    LANES,
    PLANE_BYTES,
    Plane,
    block_shifts,
    block_words,
)
from cython.cimports.parstools.kernels.parsimony.rule import join, weigh
from cython.cimports.parstools.kernels.parsimony.statesets import StateSets
from cython.cimports.parstools.kernels.trees.children import NO_NODE, Children
from cython.cimports.parstools.kernels.types import ALL_BITS, Index, Ints, Long, Word, WordPtr

from parstools.kernels.arrays import aligned

MOST_DIGITS = 32  # in a count of children


@cython.final
@cython.cclass
class Scorer:
    """Working memory for trees of up to `capacity` nodes, one block of sites at a time."""

    def __init__(self, sets: StateSets, capacity: Index) -> None:
        self.sets = sets
        self.capacity = capacity
        widest_block = LANES * int(sets.depths.max())
        self.children = Children(capacity)
        self.inner_sets = aligned(capacity, widest_block)
        self.votes = aligned(MOST_DIGITS, widest_block)
        self.most_votes = aligned(MOST_DIGITS, LANES)

    def load(self, parent: Ints, rows: Ints) -> None:
        """`parent` is a Tree's (model/tree.py), and `rows` gives each leaf's row of the sets."""
        self.parent = parent
        self.rows = rows
        self.node_count = parent.shape[0]
        self.children.find(cython.address(parent[0]), self.node_count)

    def select(self, block: Index, block_start: Index) -> None:
        whole = cython.address(self.sets.layout)
        self.block.blocks = 1
        self.block.depths = whole.depths + block
        self.block.shifts = block_shifts(whole, block)
        self.block.width = block_words(whole, block)
        self.block_start = block_start

    def vote(self, node: Index, lower: WordPtr) -> Long:
        """Set a node's upper sets, and its `lower` ones unless that is NULL. Returns its cost."""
        voters: Index = 0
        digits: Index = 0
        child: Index = self.children.first[node]
        while child != NO_NODE:
            voters += 1
            if voters >> digits:
                memset(cython.address(self.votes[digits, 0]), 0, 8 * self.block.width)
                digits += 1
            add_votes(self, self.upper(child), digits)
            child = self.children.next_sibling[child]
        every_site = cython.declare(Plane)
        fill(every_site, LANES)
        cost: Long = voters * weigh(every_site, self.block.shifts)
        cost -= find_winners(self, self.upper(node), digits)
        if lower:
            find_runners_up(self, lower, digits)
        return cost

    def length(self) -> int:
        total: Long = 0
        block_start: Index = 0
        with cython.nogil:
            for block in range(self.sets.layout.blocks):
                self.select(block, block_start)
                block_start += self.block.width
                for node in range(self.node_count):
                    if self.children.is_leaf(node):
                        continue
                    left: Index = self.children.first[node]
                    right: Index = self.children.next_sibling[left]
                    if right == NO_NODE or self.children.next_sibling[right] != NO_NODE:
                        total += self.vote(node, cython.NULL)
                    else:  # for two children, the vote is Fitch's rule
                        out: WordPtr = self.upper(node)
                        layout = cython.address(self.block)
                        total += join(layout, out, self.upper(left), self.upper(right))
        return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def fill(words: WordPtr, count: Index) -> cython.void:
    for at in range(count):
        words[at] = ALL_BITS


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def add_votes(scorer: Scorer, sets: WordPtr, digits: Index) -> cython.void:
    """Add 1 to the count of each state in `sets`, by a ripple of carries through the digits."""
    carry = cython.declare(Plane)
    lane: Index
    for plane in range(scorer.block.depths[0]):
        memcpy(carry, sets + LANES * plane, PLANE_BYTES)
        for digit in range(digits):
            votes: WordPtr = cython.address(scorer.votes[digit, LANES * plane])
            for lane in range(LANES):
                votes[lane] ^= carry[lane]
                carry[lane] &= ~votes[lane]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def find_winners(scorer: Scorer, winners: WordPtr, digits: Index) -> Long:
    """Mark the states with most votes, and return those votes, weighted and summed over sites.

    From the highest digit down, a state drops out if it has a 0 where a rival still in has a 1.
    """
    depth: Index = scorer.block.depths[0]
    total: Long = 0
    lane: Index
    most = cython.declare(Plane)
    fill(winners, LANES * depth)
    for digit in range(digits - 1, -1, -1):
        votes: WordPtr = cython.address(scorer.votes[digit, 0])
        memset(most, 0, PLANE_BYTES)
        for plane in range(depth):
            for lane in range(LANES):
                most[lane] |= winners[LANES * plane + lane] & votes[LANES * plane + lane]
        for plane in range(depth):
            for lane in range(LANES):
                winners[LANES * plane + lane] &= votes[LANES * plane + lane] | ~most[lane]
        memcpy(cython.address(scorer.most_votes[digit, 0]), most, PLANE_BYTES)
        total += weigh(most, scorer.block.shifts) << digit
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def find_runners_up(scorer: Scorer, runners_up: WordPtr, digits: Index) -> cython.void:
    """Mark the states whose votes equal the highest count less 1, comparing digit by digit."""
    depth: Index = scorer.block.depths[0]
    lane: Index
    borrow = cython.declare(Plane)
    fill(borrow, LANES)
    fill(runners_up, LANES * depth)
    for digit in range(digits):
        votes: WordPtr = cython.address(scorer.votes[digit, 0])
        most: WordPtr = cython.address(scorer.most_votes[digit, 0])
        for plane in range(depth):
            for lane in range(LANES):
                one_fewer: Word = most[lane] ^ borrow[lane]
                runners_up[LANES * plane + lane] &= ~(votes[LANES * plane + lane] ^ one_fewer)
        for lane in range(LANES):
            borrow[lane] &= ~most[lane]
