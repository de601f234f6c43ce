# targets: all
"""Count the quartets of gene trees around the branches of a species tree (see layouts.pxd).

A quartet takes one taxon from each of a branch's four groups. In a gene tree it is ab|cd if, at
the node where the paths from a and b meet, c and d lie in one other side.
"""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parstools.kernels.trees.children import NO_NODE, Children
from cython.cimports.parstools.kernels.trees.layouts import (
    BRANCHES,
    PARTS,
    GroupCounts,
    GroupCountsPtr,
    Pairings,
    PairingsPtr,
    RealVector,
    RealVectorPtr,
)
from cython.cimports.parstools.kernels.types import Index, Ints, Longs, Real, RealRows

from parstools.kernels.arrays import aligned

BRANCHES_AT_ONCE = BRANCHES


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def add_counts(total: GroupCountsPtr, part: GroupCountsPtr, sign: Real) -> cython.void:
    at: Index
    for at in range(PARTS):
        total.a[at] += sign * part.a[at]
        total.b[at] += sign * part.b[at]
        total.c[at] += sign * part.c[at]
        total.d[at] += sign * part.d[at]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def add_pairs(side: GroupCountsPtr, pairs: PairingsPtr) -> cython.void:
    """Add the pairs that lie within one side of a node."""
    at: Index
    for at in range(PARTS):
        pairs.ab[at] += side.a[at] * side.b[at]
        pairs.ac[at] += side.a[at] * side.c[at]
        pairs.ad[at] += side.a[at] * side.d[at]


@cython.final
@cython.cclass
class GeneCounter:
    """Working memory for gene trees of up to `capacity` nodes."""

    rows: RealRows  # a GroupCounts for each taxon, each node, and the three below
    groups: GroupCountsPtr  # by taxon
    below: GroupCountsPtr  # by inner node
    children: Children
    twins: RealVectorPtr  # by branch: 1 if c and d are one group
    # Of the gene tree last counted:
    whole: GroupCountsPtr
    found: PairingsPtr

    def __init__(self, groups: np.ndarray, twins: np.ndarray, capacity: Index) -> None:
        rows = aligned(len(groups) + capacity + 3, groups.shape[1]).view(float)
        rows[: len(groups)], rows[-1, :BRANCHES] = groups, twins
        self.rows = rows
        self.groups = cython.cast(GroupCountsPtr, cython.address(self.rows[0, 0]))
        self.below = self.groups + len(groups)
        self.whole = self.below + capacity
        self.found = cython.cast(PairingsPtr, self.whole + 1)
        self.twins = cython.cast(RealVectorPtr, self.whole + 2)
        self.children = Children(capacity)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def count(self, parent: Ints, taxa: Ints) -> cython.void:
        memset(self.whole, 0, cython.sizeof(GroupCounts))
        memset(self.found, 0, cython.sizeof(Pairings))
        self.children.find(cython.address(parent[0]), parent.shape[0])
        for node in range(parent.shape[0]):
            if taxa[node] >= 0:
                add_counts(self.whole, self.groups + taxa[node], 1)
        for node in range(parent.shape[0]):
            if taxa[node] < 0:
                left: Index = self.children.first[node]
                right: Index = self.children.next_sibling[left]
                if right == NO_NODE or self.children.next_sibling[right] != NO_NODE:
                    self.count_at(node, taxa)
                else:
                    one, other = self.side(left, taxa[left]), self.side(right, taxa[right])
                    self.count_at_fork(one, other, self.below + node)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def side(self, node: Index, taxon: Index) -> GroupCountsPtr:
        return self.below + node if taxon < 0 else self.groups + taxon

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def count_at_fork(
        self, x: GroupCountsPtr, y: GroupCountsPtr, below: GroupCountsPtr
    ) -> cython.void:
        """A node with the two children x and y, and the rest of the tree z. Any of the three may
        hold one pair of a quartet, while the other pair has a taxon in each of the other two."""
        whole, found = self.whole, self.found
        at: Index
        for at in range(PARTS):
            xa, xb, xc, xd = x.a[at], x.b[at], x.c[at], x.d[at]
            ya, yb, yc, yd = y.a[at], y.b[at], y.c[at], y.d[at]
            a, b, c, d = xa + ya, xb + yb, xc + yc, xd + yd
            below.a[at], below.b[at], below.c[at], below.d[at] = a, b, c, d
            za, zb, zc, zd = whole.a[at] - a, whole.b[at] - b, whole.c[at] - c, whole.d[at] - d
            twin: RealVector = self.twins[at]
            found.ab[at] += (
                xc * (xd - twin) * (ya * zb + za * yb)
                + yc * (yd - twin) * (xa * zb + za * xb)
                + zc * (zd - twin) * (xa * yb + ya * xb)
            )
            found.ac[at] += (
                xb * xd * (ya * zc + za * yc)
                + yb * yd * (xa * zc + za * xc)
                + zb * zd * (xa * yc + ya * xc)
            )
            found.ad[at] += (
                xb * xc * (ya * zd + za * yd)
                + yb * yc * (xa * zd + za * xd)
                + zb * zc * (xa * yd + ya * xd)
            )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def count_at(self, node: Index, taxa: Ints) -> cython.void:
        """Any node. A side that is one leaf holds no pair, and so is passed over."""
        below: GroupCountsPtr = self.below + node
        above: GroupCounts = self.whole[0]
        within_sides = cython.declare(Pairings)
        pairs: PairingsPtr = cython.address(within_sides)
        memset(pairs, 0, cython.sizeof(Pairings))
        memset(below, 0, cython.sizeof(GroupCounts))
        child: Index = self.children.first[node]
        while child != NO_NODE:
            add_counts(below, self.side(child, taxa[child]), 1)
            if taxa[child] < 0:
                add_pairs(self.below + child, pairs)
            child = self.children.next_sibling[child]
        add_counts(cython.address(above), below, -1)
        add_pairs(cython.address(above), pairs)
        self.add_quartets(cython.address(above), pairs)
        child = self.children.first[node]
        while child != NO_NODE:
            if taxa[child] < 0:
                self.add_quartets(self.below + child, pairs)
            child = self.children.next_sibling[child]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def add_quartets(self, side: GroupCountsPtr, within_sides: PairingsPtr) -> cython.void:
        """Add the quartets whose pair with a meets at this node, the other pair being in `side`.

        The pairs that meet here are those outside `side`, less those that lie within another side.
        """
        whole, found = self.whole, self.found
        at: Index
        for at in range(PARTS):
            a, b, c, d = side.a[at], side.b[at], side.c[at], side.d[at]
            other_a: RealVector = whole.a[at] - a
            meeting: RealVector = other_a * (whole.b[at] - b) - within_sides.ab[at] + a * b
            found.ab[at] += c * (d - self.twins[at]) * meeting
            found.ac[at] += b * d * (other_a * (whole.c[at] - c) - within_sides.ac[at] + a * c)
            found.ad[at] += b * c * (other_a * (whole.d[at] - d) - within_sides.ad[at] + a * d)


def count(
    starts: Longs, parent: Ints, taxa: Ints, groups: np.ndarray, twins: np.ndarray
) -> np.ndarray:
    """The gene trees lie end to end in `parent` and `taxa`. A taxon's row of `groups` is a
    GroupCounts: 1 where it is in that group of that branch. Where `twins` is 1, c and d are one
    group: ab|cd then counts each quartet twice, and the other counts mean nothing.

    Returns, by gene tree, kind and branch, its numbers of quartets: those that are ab|cd, ac|bd
    and ad|bc, and all of them. They are exact for trees of up to 19,000 leaves.
    """
    counter: GeneCounter = GeneCounter(groups, twins, np.diff(starts).max())
    counts: Real[:, :, ::1] = np.empty((starts.shape[0] - 1, 4, BRANCHES))
    sizes = cython.cast(cython.pointer[Real], counter.whole)
    lane: Index
    with cython.nogil:
        for gene in range(counts.shape[0]):
            start, stop = starts[gene], starts[gene + 1]
            counter.count(parent[start:stop], taxa[start:stop])
            memcpy(cython.address(counts[gene, 0, 0]), counter.found, cython.sizeof(Pairings))
            for lane in range(BRANCHES):
                counts[gene, 3, lane] = 1
                for group in range(4):
                    counts[gene, 3, lane] *= sizes[BRANCHES * group + lane]
    return np.asarray(counts)


def add_path_lengths(
    parent: Ints, taxa: Ints, weight: Real, sums: RealRows, weights: RealRows
) -> None:
    """For each pair of a gene tree's leaves, add the branches between them to one of their taxa's
    two cells in `sums`, and 1 to that of `weights`, both times `weight`.

    The nodes are in postorder.
    """
    depths: Ints = np.zeros(parent.shape[0], np.int32)
    leaf_taxa: Ints = np.empty(parent.shape[0], np.int32)
    leaf_depths: Ints = np.empty(parent.shape[0], np.int32)
    forks: Ints = np.empty(parent.shape[0], np.int32)  # the depth at which a leaf meets the next
    leaves: Index = 0
    with cython.nogil:
        for node in range(parent.shape[0] - 2, -1, -1):
            depths[node] = depths[parent[node]] + 1
        for node in range(parent.shape[0] - 1):
            if taxa[node] >= 0:
                leaf_taxa[leaves], leaf_depths[leaves] = taxa[node], depths[node]
                leaves += 1
            forks[leaves - 1] = depths[node] - 1
        for one in range(leaves):
            fork: Index = leaf_depths[one]
            for other in range(one + 1, leaves):
                fork = min(fork, forks[other - 1])
                length: Index = leaf_depths[one] + leaf_depths[other] - 2 * fork
                sums[leaf_taxa[one], leaf_taxa[other]] += weight * length
                weights[leaf_taxa[one], leaf_taxa[other]] += weight
