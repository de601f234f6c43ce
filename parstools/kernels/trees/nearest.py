"""Nearest leaves in a tree whose children come before their parents."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.parstools.kernels.trees.layouts import Nearest, NearestList
from cython.cimports.parstools.kernels.types import Index, Ints, Real, Reals

from parstools.kernels.arrays import record_type

NEAREST = record_type(Nearest(0, 0, 0, 0))


def nearest_below(parent: Ints, lengths: Reals, named_leaves: Ints) -> tuple:
    """For each node, the nearest leaf under it and its distance.

    Of equally near leaves, the one that the node's label names wins, and then the first.
    """
    leaf_array = np.full(parent.shape[0], -1, np.int32)
    distance_array = np.zeros(parent.shape[0])
    leaf: Ints = leaf_array
    distance: Reals = distance_array
    for node in range(parent.shape[0]):
        if leaf[node] < 0:
            leaf[node] = node
        above: Index = parent[node]
        path: Real = distance[node] + lengths[node]
        if above >= 0 and (
            leaf[above] < 0
            or path < distance[above]
            or (path == distance[above] and leaf[node] == named_leaves[above])
        ):
            leaf[above] = leaf[node]
            distance[above] = path
    return leaf_array, distance_array


def spread_down(parent: Ints, lengths: Reals, leaf: Ints, distance: Reals) -> None:
    """Extend `nearest_below` to all leaves. No length may be negative."""
    for node in range(parent.shape[0] - 2, -1, -1):
        if distance[parent[node]] + lengths[node] < distance[node]:
            distance[node] = distance[parent[node]] + lengths[node]
            leaf[node] = leaf[parent[node]]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def with_leaf(best: Nearest, leaf: Index, distance: Real, groups: Ints) -> Nearest:
    if distance < best.distance:
        if best.leaf >= 0 and groups[best.leaf] != groups[leaf]:
            best.other, best.other_distance = best.leaf, best.distance
        best.leaf, best.distance = leaf, distance
    elif distance < best.other_distance and groups[best.leaf] != groups[leaf]:
        best.other, best.other_distance = leaf, distance
    return best


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def merged(best: Nearest, more: Nearest, length: Real, groups: Ints) -> Nearest:
    """`best`, having seen the leaves of `more` across a branch of this length."""
    best = with_leaf(best, more.leaf, more.distance + length, groups)
    return with_leaf(best, more.other, more.other_distance + length, groups)


def nearest_strangers(parent: Ints, lengths: Reals, groups: Ints) -> tuple:
    """For each leaf, the nearest leaf of another group (or -1) and its distance.

    `groups` is -1 for inner nodes. Lengths may be negative, so no path may turn back: a node
    sees its earlier siblings as they stood on the way up, and its later ones on the way down.
    """
    count: Index = parent.shape[0]
    below: NearestList = np.empty(count, NEAREST)
    earlier: NearestList = np.empty(count, NEAREST)  # under its earlier siblings
    outside: NearestList = np.empty(count, NEAREST)
    nothing: Nearest = Nearest(leaf=-1, distance=INFINITY, other=-1, other_distance=INFINITY)
    stranger_array = np.full(count, -1, np.int32)
    distance_array = np.full(count, np.inf)
    stranger: Ints = stranger_array
    distance: Reals = distance_array
    for node in range(count):
        below[node] = outside[node] = nothing
        if groups[node] >= 0:
            below[node].leaf, below[node].distance = node, 0
    for node in range(count - 1):
        above: Index = parent[node]
        earlier[node] = below[above]
        below[above] = merged(below[above], below[node], lengths[node], groups)
    for node in range(count - 2, -1, -1):
        above = parent[node]
        around: Nearest = merged(outside[above], earlier[node], 0, groups)
        outside[above] = merged(outside[above], below[node], lengths[node], groups)
        seen: Nearest = merged(nothing, around, lengths[node], groups)
        outside[node] = seen
        if groups[node] >= 0 and seen.leaf >= 0:
            same: cython.bint = groups[seen.leaf] == groups[node]
            stranger[node] = seen.other if same else seen.leaf
            distance[node] = seen.other_distance if same else seen.distance
    return stranger_array, distance_array
