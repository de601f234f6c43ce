"""Passes over a parent array in which children come before parents and the root is last."""

import cython
import numpy as np
from cython.cimports.libc.math import isnan
from cython.cimports.parstools.kernels.types import Index, Ints, RealRows, Reals

from parstools.errors import InvalidModel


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


def max_below(parent: Ints, values: Ints) -> np.ndarray:
    """For each node, the highest of `values` in its subtree."""
    result = np.array(values)
    highest: Ints = result
    for node in range(parent.shape[0] - 1):
        highest[parent[node]] = max(highest[parent[node]], highest[node])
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
    # Each edge is two arcs, 2 * edge and the next, which are listed by the vertex they leave.
    tails: Ints = np.column_stack([first, second]).ravel()
    first_arc: Ints = np.full(count, -1, np.int32)
    next_arc: Ints = np.empty(tails.shape[0], np.int32)
    for arc in range(tails.shape[0]):
        next_arc[arc] = first_arc[tails[arc]]
        first_arc[tails[arc]] = arc
    vertices: Ints = np.empty(count, np.int32)
    parent: Ints = np.full(count, -1, np.int32)
    edges: Ints = np.full(count, -1, np.int32)
    # Breadth first, filling from the end.
    filled: Index = count - 1
    place: Index = filled
    vertices[filled] = root
    while place >= filled:
        arc = first_arc[vertices[place]]
        while arc >= 0:
            edge: Index = arc // 2
            if edge != edges[place]:
                if filled == 0:
                    raise InvalidModel("the edges of a tree must have no cycle")
                filled -= 1
                vertices[filled] = first[edge] if arc % 2 else second[edge]
                parent[filled], edges[filled] = place, edge
            arc = next_arc[arc]
        place -= 1
    for place in range(filled, count - 1):
        parent[place] -= filled
    return np.asarray(vertices)[filled:], np.asarray(parent)[filled:], np.asarray(edges)[filled:]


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


def best_of_merged(parent: Ints, kept: Ints, supports: RealRows) -> np.ndarray:
    """For each node, the node with the highest first support on the path up to a kept one.

    That kept one is left out. Any support beats none, and of equals the lowest node wins.
    """
    result = np.arange(parent.shape[0], dtype=np.int32)
    best: Ints = result
    for node in range(parent.shape[0] - 2, -1, -1):
        if not kept[parent[node]]:
            rival: Index = best[parent[node]]
            if isnan(supports[node, 0]) or supports[rival, 0] > supports[node, 0]:
                best[node] = rival
    return result
