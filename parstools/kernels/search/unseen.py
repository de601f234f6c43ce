"""A lower bound on the Fitch length that a partial tree has still to gain.

If some leaf has a state alone, and no leaf placed so far allows it, a change to it is still owed.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.parsimony.planes import LANES, block_shifts, block_words
from cython.cimports.parstools.kernels.parsimony.rule import weigh
from cython.cimports.parstools.kernels.parsimony.statesets import StateSets
from cython.cimports.parstools.kernels.types import Index, Long, Word, WordPtr, Words

from parstools.kernels.arrays import aligned


@cython.final
@cython.cclass
class UnseenStates:
    def __init__(self, sets: StateSets) -> None:
        self.sets = sets
        self.layout = cython.address(sets.layout)
        self.allowed = aligned(sets.count, self.layout.width)
        self.unseen = aligned(sets.count + 1, self.layout.width)
        self.unseen[0, :] = 0
        in_use: Words = np.bitwise_or.reduce(sets.rows)
        block_start: Index = 0
        for block in range(self.layout.blocks):
            for first in range(block_start, block_start + LANES):
                for leaf in range(sets.count):
                    read_lane(self, leaf, first, self.layout.depths[block], in_use)
            block_start += block_words(self.layout, block)

    def begin(self, one: Index, other: Index) -> None:
        """Place the first two leaves. Where both are missing, the first state to come is free."""
        self.place(one, 0)
        self.place(other, 1)
        block_start: Index = 0
        for block in range(self.layout.blocks):
            depth: Index = self.layout.depths[block]
            for first in range(block_start, block_start + LANES):
                has_state: Word = 0
                for plane in range(depth):
                    at: Index = first + LANES * plane
                    has_state |= self.allowed[one, at] | self.allowed[other, at]
                for plane in range(depth):
                    at = first + LANES * plane
                    free: Word = self.unseen[2, at] & ~has_state
                    self.unseen[2, at] ^= free
                    has_state |= free
            block_start += block_words(self.layout, block)

    def place(self, leaf: Index, placed: Index) -> Long:
        """Let this leaf follow the first `placed`. Returns the length that is then still owed."""
        before: WordPtr = cython.address(self.unseen[placed, 0])
        after: WordPtr = cython.address(self.unseen[placed + 1, 0])
        allowed: WordPtr = cython.address(self.allowed[leaf, 0])
        owed: Long = 0
        plane_start: Index = 0
        for block in range(self.layout.blocks):
            for _ in range(self.layout.depths[block]):
                for at in range(plane_start, plane_start + LANES):
                    after[at] = before[at] & ~allowed[at]
                owed += weigh(after + plane_start, block_shifts(self.layout, block))
                plane_start += LANES
        return owed


@cython.cfunc
def read_lane(
    states: UnseenStates, leaf: Index, first: Index, depth: Index, in_use: Words
) -> cython.void:
    """Take in one lane of a leaf's row, which starts at the word `first`."""
    row: WordPtr = states.sets.row(leaf)
    called: Word = 0  # the sites at which it lacks some state that is in use
    has_one: Word = 0
    has_several: Word = 0
    for plane in range(depth):
        at: Index = first + LANES * plane
        called |= in_use[at] & ~row[at]
        has_several |= has_one & row[at]
        has_one |= row[at]
    for plane in range(depth):
        at = first + LANES * plane
        states.allowed[leaf, at] = row[at] & called
        states.unseen[0, at] |= row[at] & called & ~has_several
