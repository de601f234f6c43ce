"""The vertices whose removal splits their component."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.types import Bytes, Index, Int, Ints, Longs


def _adjacency(first: Ints, second: Ints, count: Index) -> tuple:
    """Where each vertex's neighbours start, and all the neighbours."""
    starts: Longs = np.zeros(count + 1, np.int64)
    neighbours: Ints = np.empty(2 * first.shape[0], np.int32)
    with cython.nogil:
        for edge in range(first.shape[0]):
            starts[first[edge]] += 1
            starts[second[edge]] += 1
        for vertex in range(count):
            starts[vertex + 1] += starts[vertex]
        for edge in range(first.shape[0]):
            starts[first[edge]] -= 1
            neighbours[starts[first[edge]]] = second[edge]
            starts[second[edge]] -= 1
            neighbours[starts[second[edge]]] = first[edge]
    return starts, neighbours


def articulation_points(first: Ints, second: Ints, count: Index) -> np.ndarray:
    """A mask of the vertices, by Hopcroft and Tarjan's depth-first search, in linear time."""
    starts: Longs
    neighbours: Ints
    starts, neighbours = _adjacency(first, second, count)
    unseen: Longs = np.array(starts)  # each vertex's next neighbour
    depth: Ints = np.full(count, -1, np.int32)
    highest: Ints = np.empty(count, np.int32)  # the least depth that a subtree has an edge to
    path: Ints = np.empty(count, np.int32)
    # How many parts its removal leaves: what lies above it, and the subtrees with no way round.
    result = np.zeros(count, np.uint8)
    parts: Bytes = result
    with cython.nogil:
        for root in range(count):
            if depth[root] >= 0:
                continue
            top: Int = 0
            path[0], depth[root], highest[root] = root, 0, 0
            while top >= 0:
                vertex: Int = path[top]
                if unseen[vertex] < starts[vertex + 1]:
                    other: Int = neighbours[unseen[vertex]]
                    unseen[vertex] += 1
                    if depth[other] < 0:
                        top += 1
                        path[top], depth[other], highest[other] = other, top, top
                        parts[other] = 1
                    highest[vertex] = min(highest[vertex], depth[other])
                    continue
                top -= 1
                if top >= 0:
                    parent: Int = path[top]
                    highest[parent] = min(highest[parent], highest[vertex])
                    if highest[vertex] >= top:
                        parts[parent] = min(parts[parent] + 1, 2)
    return result > 1
