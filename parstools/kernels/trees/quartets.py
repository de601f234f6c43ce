# targets: all
"""Count the quartets of gene trees around the branches of a supertree (see layouts.pxd).

A quartet takes one taxon from each of a branch's four groups. In a gene tree it is ab|cd if, at
the node where the paths from a and b meet, c and d lie in one other side.
"""

import cython
import numpy as np
from cython.cimports.libc.string import memset
from cython.cimports.parstools.kernels.trees.children import NO_NODE, Children
from cython.cimports.parstools.kernels.trees.layouts import (
    BRANCHES,
    GroupCounts,
    GroupCountsPtr,
    Pairings,
    PairingsPtr,
)
from cython.cimports.parstools.kernels.types import Index, Ints, Longs, Real, RealRows, Reals

BRANCHES_AT_ONCE = BRANCHES


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def counts_in(rows: RealRows, row: Index) -> GroupCountsPtr:
    return cython.cast(GroupCountsPtr, cython.address(rows[row, 0]))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def add_counts(total: GroupCountsPtr, part: GroupCountsPtr, sign: Real) -> cython.void:
    lane: Index
    for lane in range(BRANCHES):
        total.a[lane] += sign * part.a[lane]
        total.b[lane] += sign * part.b[lane]
        total.c[lane] += sign * part.c[lane]
        total.d[lane] += sign * part.d[lane]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def add_pairs(side: GroupCountsPtr, pairs: PairingsPtr) -> cython.void:
    """Add the pairs that lie within one side of a node."""
    lane: Index
    for lane in range(BRANCHES):
        pairs.ab[lane] += side.a[lane] * side.b[lane]
        pairs.ac[lane] += side.a[lane] * side.c[lane]
        pairs.ad[lane] += side.a[lane] * side.d[lane]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def add_quartets(
    side: GroupCountsPtr, whole: GroupCountsPtr, within_sides: PairingsPtr, found: PairingsPtr
) -> cython.void:
    """Add the quartets whose pair with a meets at this node, the other pair being in `side`.

    The pairs that meet here are those outside `side`, less those that lie within another side.
    """
    lane: Index
    for lane in range(BRANCHES):
        a, b, c, d = side.a[lane], side.b[lane], side.c[lane], side.d[lane]
        other_a: Real = whole.a[lane] - a
        found.ab[lane] += c * d * (other_a * (whole.b[lane] - b) - within_sides.ab[lane] + a * b)
        found.ac[lane] += b * d * (other_a * (whole.c[lane] - c) - within_sides.ac[lane] + a * c)
        found.ad[lane] += b * c * (other_a * (whole.d[lane] - d) - within_sides.ad[lane] + a * d)


@cython.final
@cython.cclass
class GeneCounter:
    """Working memory for gene trees of up to `capacity` nodes."""

    groups: RealRows  # by taxon
    below: RealRows  # by inner node
    children: Children
    # Of the gene tree last counted:
    whole: GroupCounts
    found: Pairings

    def __init__(self, groups: RealRows, capacity: Index) -> None:
        self.groups = groups
        self.below = np.empty((capacity, groups.shape[1]))
        self.children = Children(capacity)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def count(self, parent: Ints, taxa: Ints) -> cython.void:
        whole, found = cython.address(self.whole), cython.address(self.found)
        memset(whole, 0, cython.sizeof(GroupCounts))
        memset(found, 0, cython.sizeof(Pairings))
        self.children.find(cython.address(parent[0]), parent.shape[0])
        for node in range(parent.shape[0]):
            if self.children.is_leaf(node):
                add_counts(whole, counts_in(self.groups, taxa[node]), 1)
        for node in range(parent.shape[0]):
            if not self.children.is_leaf(node):
                self.count_at(node, taxa)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def count_at(self, node: Index, taxa: Ints) -> cython.void:
        """A side that is one leaf holds no pair, and so is passed over."""
        whole: GroupCounts = self.whole  # local copies stay in registers
        above: GroupCounts = self.whole
        within_sides = cython.declare(Pairings)
        memset(cython.address(within_sides), 0, cython.sizeof(Pairings))
        pairs, found = cython.address(within_sides), cython.address(self.found)
        child: Index = self.children.first[node]
        while child != NO_NODE:
            if self.children.is_leaf(child):
                add_counts(cython.address(above), counts_in(self.groups, taxa[child]), -1)
            else:
                add_counts(cython.address(above), counts_in(self.below, child), -1)
                add_pairs(counts_in(self.below, child), pairs)
            child = self.children.next_sibling[child]
        below: GroupCountsPtr = counts_in(self.below, node)
        below[0] = whole
        add_counts(below, cython.address(above), -1)
        add_pairs(cython.address(above), pairs)
        add_quartets(cython.address(above), cython.address(whole), pairs, found)
        child = self.children.first[node]
        while child != NO_NODE:
            if not self.children.is_leaf(child):
                add_quartets(counts_in(self.below, child), cython.address(whole), pairs, found)
            child = self.children.next_sibling[child]


def count(starts: Longs, parent: Ints, taxa: Ints, weights: Reals, groups: RealRows) -> tuple:
    """Sum over gene trees, which lie end to end in `parent` and `taxa`.

    A taxon's row of `groups` is a GroupCounts: 1 where it is in that group of that branch.
    Returns, by branch: the weight of the trees that have all four groups; of those that have the
    branch; and the weighted shares of each tree's quartets that are ab|cd, ac|bd and ad|bc.
    """
    counter: GeneCounter = GeneCounter(groups, np.diff(starts).max())
    sums = tuple(np.zeros((5, BRANCHES)))
    informative: Reals = sums[0]
    agreeing: Reals = sums[1]
    ab_shares: Reals = sums[2]
    ac_shares: Reals = sums[3]
    ad_shares: Reals = sums[4]
    whole, found = cython.address(counter.whole), cython.address(counter.found)
    lane: Index
    with cython.nogil:
        for gene in range(weights.shape[0]):
            start, stop = starts[gene], starts[gene + 1]
            counter.count(parent[start:stop], taxa[start:stop])
            for lane in range(BRANCHES):
                quartets: Real = whole.a[lane] * whole.b[lane] * whole.c[lane] * whole.d[lane]
                if quartets > 0:
                    informative[lane] += weights[gene]
                    agreeing[lane] += weights[gene] * (found.ab[lane] == quartets)
                    ab_shares[lane] += weights[gene] * (found.ab[lane] / quartets)
                    ac_shares[lane] += weights[gene] * (found.ac[lane] / quartets)
                    ad_shares[lane] += weights[gene] * (found.ad[lane] / quartets)
    return sums
