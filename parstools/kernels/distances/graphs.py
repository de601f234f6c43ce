"""Union-find passes over lists of edges."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.types import Bytes, Index, IntPtr, IntRows, Ints, Reals
from cython.cimports.parstools.kernels.union_find import find


def join(first: Ints, second: Ints, count: Index) -> tuple:
    """Add the edges in order. Returns which of them joined two components (Kruskal's choice),
    and for each vertex the lowest vertex of its component."""
    leaders = np.arange(count, dtype=np.int32)
    joined = np.zeros(first.shape[0], np.uint8)
    view: Ints = leaders
    leader: IntPtr = cython.address(view[0])
    joins: Bytes = joined
    with cython.nogil:
        for edge in range(first.shape[0]):
            one = find(leader, first[edge])
            other = find(leader, second[edge])
            joins[edge] = one != other
            leader[max(one, other)] = min(one, other)
        for vertex in range(count):
            leader[vertex] = find(leader, vertex)
    return joined.view(bool), leaders


def merges(first: Ints, second: Ints) -> np.ndarray:
    """The two clusters that each edge of a spanning tree merges, the lower first.

    As in SciPy, vertices are the first clusters, and each merge takes the next number.
    """
    count: Index = first.shape[0] + 1
    view: Ints = np.arange(2 * count - 1, dtype=np.int32)
    leader: IntPtr = cython.address(view[0])
    result = np.empty((count - 1, 2), np.int32)
    sides: IntRows = result
    for edge in range(count - 1):
        one = find(leader, first[edge])
        other = find(leader, second[edge])
        sides[edge, 0] = min(one, other)
        sides[edge, 1] = max(one, other)
        leader[one] = leader[other] = count + edge
    return result


def components_below(first: Ints, second: Ints, lengths: Reals, count: Index) -> np.ndarray:
    """For edges in ascending order: the components of both ends, under all shorter edges."""
    view: Ints = np.arange(count, dtype=np.int32)
    leader: IntPtr = cython.address(view[0])
    result = np.empty((first.shape[0], 2), np.int32)
    sides: IntRows = result
    joined: Index = 0
    for edge in range(first.shape[0]):
        while lengths[joined] < lengths[edge]:
            leader[find(leader, first[joined])] = find(leader, second[joined])
            joined += 1
        sides[edge, 0] = find(leader, first[edge])
        sides[edge, 1] = find(leader, second[edge])
    return result
