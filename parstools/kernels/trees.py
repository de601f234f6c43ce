"""Passes over a parent array in which children come before parents and the root is last."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.types import Index, Ints, Reals


def sum_from_root(parent: Ints, values: Reals) -> np.ndarray:
    """For each node, the sum of `values` on its path from the root, the root's own left out."""
    result = np.zeros(parent.shape[0])
    sums: Reals = result
    for node in range(parent.shape[0] - 2, -1, -1):
        sums[node] = sums[parent[node]] + values[node]
    return result


def sum_below(parent: Ints, values: Reals) -> np.ndarray:
    """For each node, the sum of `values` over its subtree."""
    result = np.array(values)
    sums: Reals = result
    for node in range(parent.shape[0] - 1):
        sums[parent[node]] += sums[node]
    return result


def postorder(parent: Ints) -> np.ndarray:
    """The nodes in the order in which Newick ends them. Siblings keep their order."""
    count: Index = parent.shape[0]
    sizes: Reals = sum_below(parent, np.ones(count))
    result = np.empty(count, np.int32)
    order: Ints = result
    free: Ints = np.empty(count, np.int32)  # the last place not yet given to a child
    for node in range(count - 1, -1, -1):
        place: Index = node
        if parent[node] >= 0:
            place = free[parent[node]]
            free[parent[node]] -= cython.cast(Index, sizes[node])
        order[place] = node
        free[node] = place - 1
    return result


def orient(first: Ints, second: Ints, count: Index, root: Index) -> tuple:
    """Hang the tree with these edges from `root`.

    Returns the vertices reached, children before parents and siblings in the order of their
    edges; for each, the place of its parent in that order; and the edge that leads there.
    """
    head: Ints = np.full(count, -1, np.int32)
    following: Ints = np.empty(2 * first.shape[0], np.int32)
    for arc in range(2 * first.shape[0]):
        tail: Index = second[arc >> 1] if arc & 1 else first[arc >> 1]
        following[arc] = head[tail]
        head[tail] = arc
    result = np.full((3, count), -1, np.int32)
    vertices: Ints = result[0]
    parent: Ints = result[1]
    edges: Ints = result[2]
    vertices[count - 1] = root
    filled: Index = count - 1
    place: Index = count - 1
    while place >= filled:
        arc = head[vertices[place]]
        while arc >= 0:
            if arc >> 1 != edges[place]:
                filled -= 1
                vertices[filled] = first[arc >> 1] if arc & 1 else second[arc >> 1]
                parent[filled] = place
                edges[filled] = arc >> 1
            arc = following[arc]
        place -= 1
    result[1, : count - 1] -= filled
    return result[0, filled:], result[1, filled:], result[2, filled:]


def nearest_kept(parent: Ints, kept: Ints, lengths: Reals) -> tuple:
    """For each node, its nearest proper ancestor that is kept (or -1), and the path's length."""
    ancestor_array = np.array(parent)
    path_array = np.array(lengths)
    ancestor: Ints = ancestor_array
    path: Reals = path_array
    for node in range(parent.shape[0] - 2, -1, -1):
        above: Index = parent[node]
        if not kept[above]:
            ancestor[node] = ancestor[above]
            path[node] += path[above]
    return ancestor_array, path_array
