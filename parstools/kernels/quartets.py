"""Count the quartets of gene trees around the branches of a supertree."""

import cython
import numpy as np
from cython.cimports.libc.string import memset
from cython.cimports.parstools.kernels.types import (
    Index,
    Ints,
    Longs,
    Real,
    RealPtr,
    RealRows,
    Reals,
)

# Branches taken at once, as the lanes of each loop. Counts are whole numbers held as reals.
LANES = 16
L = cython.declare(Index, LANES)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def add_pairs(side: RealPtr, pairs: RealPtr) -> cython.void:
    """Add the pairs AB, AC and AD that lie within one side of a node."""
    for lane in range(L):
        a: Real = side[lane]
        pairs[lane] += a * side[L + lane]
        pairs[L + lane] += a * side[2 * L + lane]
        pairs[2 * L + lane] += a * side[3 * L + lane]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def add_quartets(side: RealPtr, whole: RealPtr, pairs: RealPtr, found: RealPtr) -> cython.void:
    """Add the quartets whose pair with A parts at this node, the other pair being in `side`."""
    for lane in range(L):
        a: Real = side[lane]
        b: Real = side[L + lane]
        c: Real = side[2 * L + lane]
        d: Real = side[3 * L + lane]
        other: Real = whole[lane] - a
        found[lane] += c * d * (other * (whole[L + lane] - b) - pairs[lane] + a * b)
        found[L + lane] += b * d * (other * (whole[2 * L + lane] - c) - pairs[L + lane] + a * c)
        found[2 * L + lane] += (
            b * c * (other * (whole[3 * L + lane] - d) - pairs[2 * L + lane] + a * d)
        )


def count(starts: Longs, parent: Ints, taxa: Ints, weights: Reals, groups: RealRows) -> np.ndarray:
    """Sum over gene trees, which lie end to end in `parent` and `taxa` (-1 for inner nodes).

    groups[taxon, g * LANES + lane] is 1 if the taxon is in group g (A, B, C, D) of that branch.
    The result's rows are the weight of the trees that have all four groups; of those that have
    the branch; and the weighted shares of each tree's quartets that are AB|CD, AC|BD and AD|BC.
    """
    result = np.zeros((5, L))
    sums: RealRows = result
    largest: Index = np.diff(starts).max()
    below: RealRows = np.empty((largest, 4 * L))
    first_child: Ints = np.empty(largest, np.int32)
    sibling: Ints = np.empty(largest, np.int32)
    whole = cython.declare(Real[64])
    above = cython.declare(Real[64])
    pairs = cython.declare(Real[48])
    found = cython.declare(Real[48])
    with cython.nogil:
        for gene in range(weights.shape[0]):
            start: Index = starts[gene]
            size: Index = starts[gene + 1] - start
            memset(whole, 0, cython.sizeof(whole))
            memset(found, 0, cython.sizeof(found))
            for node in range(size):
                first_child[node] = -1
                if taxa[start + node] >= 0:
                    for at in range(4 * L):
                        whole[at] += groups[taxa[start + node], at]
            for node in range(size):
                if node < size - 1:
                    sibling[node] = first_child[parent[start + node]]
                    first_child[parent[start + node]] = node
                if taxa[start + node] >= 0:
                    continue
                memset(pairs, 0, cython.sizeof(pairs))
                for at in range(4 * L):
                    above[at] = whole[at]
                child: Index = first_child[node]
                while child >= 0:
                    side: RealPtr = cython.address(below[child, 0])
                    if taxa[start + child] >= 0:
                        side = cython.address(groups[taxa[start + child], 0])
                    else:  # a leaf holds no pair
                        add_pairs(side, pairs)
                    for at in range(4 * L):
                        above[at] -= side[at]
                    child = sibling[child]
                for at in range(4 * L):
                    below[node, at] = whole[at] - above[at]
                add_pairs(above, pairs)
                add_quartets(above, whole, pairs, found)
                child = first_child[node]
                while child >= 0:
                    if taxa[start + child] < 0:
                        add_quartets(cython.address(below[child, 0]), whole, pairs, found)
                    child = sibling[child]
            for lane in range(L):
                total: Real = whole[lane] * whole[L + lane] * whole[2 * L + lane]
                total *= whole[3 * L + lane]
                if total > 0:
                    sums[0, lane] += weights[gene]
                    sums[1, lane] += weights[gene] * (found[lane] == total)
                    for way in range(3):
                        sums[2 + way, lane] += weights[gene] * (found[way * L + lane] / total)
    return result
