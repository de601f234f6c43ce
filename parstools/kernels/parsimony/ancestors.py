# targets: all
"""One most parsimonious reconstruction: the pass from the root down (Hartigan 1973).

scorer.py says what upper and lower sets are.
"""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parstools.kernels.parsimony.planes import (
    BLOCK_SITES,
    LANES,
    PLANE_BYTES,
    Change,
    Changes,
    Plane,
)
from cython.cimports.parstools.kernels.parsimony.scorer import Scorer
from cython.cimports.parstools.kernels.types import (
    ALL_BITS,
    WORD_BITS,
    Index,
    Ints,
    Long,
    Word,
    WordPtr,
    WordRows,
    bit_of,
    trailing_zeros,
    word_of,
)

from parstools.kernels.arrays import aligned, record_type

CHANGE = record_type(Change(0, 0, 0, 0), np.int32)


@cython.final
@cython.cclass
class Descent:
    """Going down, an inner node's two rows are reused once its states are known: the row of its
    lower sets then holds its chosen states, and that of its upper sets all its optimal states."""

    scorer: Scorer
    depth: Index
    keeps_lower: Word  # all bits under DELTRAN, and none under ACCTRAN
    lower: WordRows  # by node
    no_states: WordRows  # a leaf's lower sets
    # Of the node in hand:
    chosen: WordRows
    optimal: WordRows

    def __init__(self, scorer: Scorer, acctran: cython.bint) -> None:
        self.scorer = scorer
        self.depth = scorer.block.depths[0]
        self.keeps_lower = 0 if acctran else ALL_BITS
        self.lower = aligned(scorer.node_count, scorer.block.width)
        self.no_states = np.zeros((1, scorer.block.width), np.uint64)
        self.chosen = aligned(1, scorer.block.width)
        self.optimal = aligned(1, scorer.block.width)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def lower_of(self, node: Index) -> WordPtr:
        if self.scorer.children.is_leaf(node):
            return cython.address(self.no_states[0, 0])
        return cython.address(self.lower[node, 0])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def chosen_at(self, settled_node: Index) -> WordPtr:
        return cython.address(self.lower[settled_node, 0])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def choose(self, node: Index, changed: WordPtr) -> cython.void:
        """Keep the parent's state where that is optimal, and elsewhere take the first upper state.

        A state of the lower set ties with a change here, which DELTRAN puts off.
        """
        upper, lower = self.scorer.upper(node), self.lower_of(node)
        above: WordPtr = self.chosen_at(self.scorer.parent[node])
        chosen: WordPtr = cython.address(self.chosen[0, 0])
        stays = cython.declare(Plane)
        memset(stays, 0, PLANE_BYTES)
        lane: Index
        for plane in range(self.depth):
            for lane in range(LANES):
                at: Index = LANES * plane + lane
                stays[lane] |= above[at] & (upper[at] | lower[at] & self.keeps_lower)
        pick_first(upper, chosen, self.depth)
        for plane in range(self.depth):
            for lane in range(LANES):
                at = LANES * plane + lane
                chosen[at] = above[at] & stays[lane] | chosen[at] & ~stays[lane]
        for lane in range(LANES):
            changed[lane] = ~stays[lane]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def find_optimal(self, node: Index, ambiguous: WordPtr) -> cython.void:
        """Find the states that a node has in some reconstruction, from its parent's.

        `ambiguous` gets the sites at which either of the two has more than one.
        """
        upper, lower = self.scorer.upper(node), self.lower_of(node)
        above: WordPtr = self.scorer.upper(self.scorer.parent[node])
        optimal: WordPtr = cython.address(self.optimal[0, 0])
        may_change = cython.declare(Plane)
        memset(may_change, 0, PLANE_BYTES)
        lane: Index
        for plane in range(self.depth):
            for lane in range(LANES):
                at: Index = LANES * plane + lane
                may_change[lane] |= above[at] & ~upper[at]
        for plane in range(self.depth):
            for lane in range(LANES):
                at = LANES * plane + lane
                optimal[at] = above[at] & (upper[at] | lower[at]) | upper[at] & may_change[lane]
        mark_several(optimal, ambiguous, self.depth)
        mark_several(above, ambiguous, self.depth)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def settle(self, node: Index) -> cython.void:
        """Keep the states of the inner node in hand, for its children."""
        size: Index = PLANE_BYTES * self.depth
        memcpy(self.chosen_at(node), cython.address(self.chosen[0, 0]), size)
        memcpy(self.scorer.upper(node), cython.address(self.optimal[0, 0]), size)


def reconstruct(scorer: Scorer, block: Index, acctran: cython.bint) -> tuple:
    """Reconstruct one block, whose sites all weigh 1, on the tree that the scorer has loaded.

    Changes go as near the root as they can under `acctran`, and otherwise as far. Returns the
    root's state at each site, by the number of its plane; the changes; and for each branch, a bit
    for each site at which reconstructions differ on either of its ends.
    """
    scorer.select(block, LANES * int(scorer.sets.depths[:block].sum()))
    descent: Descent = Descent(scorer, acctran)
    root: Index = scorer.node_count - 1
    length: Long = 0
    with cython.nogil:
        for node in range(scorer.node_count):
            if not scorer.children.is_leaf(node):
                length += scorer.vote(node, descent.lower_of(node))
    change_array = np.empty(length, CHANGE)
    changes: Changes = change_array
    ambiguous: WordRows = np.zeros((scorer.node_count, LANES), np.uint64)
    changed = cython.declare(Plane)
    count: Index = 0
    lane: Index
    with cython.nogil:
        pick_first(scorer.upper(root), descent.chosen_at(root), descent.depth)
        for node in range(root - 1, -1, -1):
            descent.choose(node, changed)
            descent.find_optimal(node, cython.address(ambiguous[node, 0]))
            for lane in range(LANES):
                while changed[lane]:
                    site: Index = WORD_BITS * lane + trailing_zeros(changed[lane])
                    changed[lane] &= changed[lane] - 1
                    changes[count] = Change(
                        node=node,
                        site=BLOCK_SITES * block + site,
                        old_plane=plane_at(descent.chosen_at(scorer.parent[node]), site),
                        new_plane=plane_at(cython.address(descent.chosen[0, 0]), site),
                    )
                    count += 1
            if not scorer.children.is_leaf(node):
                descent.settle(node)
    root_planes: Ints = np.empty(BLOCK_SITES, np.int32)
    for site in range(BLOCK_SITES):
        root_planes[site] = plane_at(descent.chosen_at(root), site)
    return np.asarray(root_planes), change_array, np.asarray(ambiguous)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def plane_at(sets: WordPtr, site: Index) -> Index:
    """The first plane that has this site."""
    plane: Index = 0
    while not sets[LANES * plane + word_of(site)] & bit_of(site):
        plane += 1
    return plane


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def pick_first(sets: WordPtr, chosen: WordPtr, depth: Index) -> cython.void:
    taken = cython.declare(Plane)
    memset(taken, 0, PLANE_BYTES)
    lane: Index
    for plane in range(depth):
        for lane in range(LANES):
            chosen[LANES * plane + lane] = sets[LANES * plane + lane] & ~taken[lane]
            taken[lane] |= sets[LANES * plane + lane]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def mark_several(sets: WordPtr, marks: WordPtr, depth: Index) -> cython.void:
    """Add to `marks` the sites that have more than one state."""
    seen = cython.declare(Plane)
    memset(seen, 0, PLANE_BYTES)
    lane: Index
    for plane in range(depth):
        for lane in range(LANES):
            marks[lane] |= seen[lane] & sets[LANES * plane + lane]
            seen[lane] |= sets[LANES * plane + lane]
