"""A minimum spanning tree of a tree's leaves under path length, which holds every threshold cut."""

import numpy as np

from parstools.kernels.distances import graphs
from parstools.kernels.trees import nearest as kernel
from parstools.model.edges import Edges, SpanningTree
from parstools.model.tree import Tree

# Adding lengths up again can overshoot the distance that they came from.
TOLERANCE = 1e-9
Links = tuple[np.ndarray, np.ndarray, np.ndarray]  # two leaves' nodes, and the path between them


def spanning_links(tree: Tree, names: list[str], samples: np.ndarray) -> SpanningTree:
    """The links, ascending. `samples` gives each leaf's node its index in `names`.

    Each node joins the region of its nearest leaf, and each branch between two regions links
    their leaves (Mehlhorn 1988), in O(n). On a tie a node prefers the leaf that bears its label,
    which recovers the edges of Algorithm 1's tree. Infinite branches and paths above the tree's
    limit give no link, so the result may be a forest.
    """
    if (tree.lengths[:-1] < 0).any():
        first, second, lengths = _links_by_rounds(tree)
    else:
        named = tree.named_leaves()
        leaf, distance = kernel.nearest_below(tree.parent, tree.lengths, named)
        links = _labelled_links(tree, named, distance) or _region_links(tree, leaf, distance)
        first, second, lengths = links
    known = np.isfinite(lengths)
    if tree.limit is not None:
        known &= lengths <= tree.limit * (1 + TOLERANCE)
    edges = Edges(names, samples[first], samples[second], lengths, tree.limit)
    return edges.select(known).minimum_forest()


def _tidied(sums: np.ndarray) -> np.ndarray:
    """Sums without the noise of addition: 0.1 + 0.2 is 0.3."""
    tidy = sums.copy()
    for places in range(12, -1, -3):
        with np.errstate(invalid="ignore", over="ignore"):
            rounded = sums.round(places)
            np.copyto(tidy, rounded, where=abs(rounded - sums) <= 1e-15 * abs(sums))
    return tidy


def _region_links(tree: Tree, leaf: np.ndarray, distance: np.ndarray) -> Links:
    kernel.spread_down(tree.parent, tree.lengths, leaf, distance)
    nodes = np.flatnonzero(leaf[:-1] != leaf[tree.parent[:-1]])
    above = tree.parent[nodes]
    branches = tree.lengths[nodes]
    paths = distance[above] + branches + distance[nodes]
    return leaf[above], leaf[nodes], np.where(paths == branches, paths, _tidied(paths))


def _labelled_links(tree: Tree, named_leaves: np.ndarray, heights: np.ndarray) -> Links | None:
    """The closest pairs of a dendrogram with Algorithm 3's labels; None for any other tree.

    All paths through a dendrogram's node are equally long, so only the labels tell which two
    samples made the merge.
    """
    nodes = np.flatnonzero(np.isfinite(tree.lengths[:-1]))
    above = tree.parent[nodes]
    paths = heights[nodes] + tree.lengths[nodes]
    forks = np.bincount(above)
    if (paths > heights[above] * (1 + TOLERANCE)).any() or ((forks != 0) & (forks != 2)).any():
        return None
    ends = named_leaves[nodes]
    _, starts, stops = tree.leaf_order()
    under = (ends >= 0) & (starts[nodes] <= starts[ends]) & (stops[ends] <= stops[nodes])
    gaps = tree.depths(np.isinf(tree.lengths).astype(float))
    if not (under & (gaps[ends] == gaps[nodes])).all():
        return None
    left, right = np.argsort(above, kind="stable").reshape(-1, 2).T
    return ends[left], ends[right], _tidied(paths[left] + paths[right])


def _links_by_rounds(tree: Tree) -> Links:
    """Borůvka's algorithm, in O(n log n). Negative lengths break regions apart, but not this."""
    first, second, lengths = np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0)
    while True:
        groups = graphs.join(first, second, len(tree))[1]
        groups[~tree.is_leaf] = -1
        stranger, distance = kernel.nearest_strangers(tree.parent, tree.lengths, groups)
        leaves = np.flatnonzero(stranger >= 0).astype(np.int32)
        if not len(leaves):
            break
        leaves = leaves[np.lexsort([distance[leaves], groups[leaves]])]
        leaves = leaves[np.diff(groups[leaves], prepend=-1) != 0]
        first, second = np.append(first, leaves), np.append(second, stranger[leaves])
        lengths = np.append(lengths, distance[leaves])
    # Lengths that cancel leave a remainder, which no relative tolerance forgives at zero.
    lengths[abs(lengths) < -1e-12 * tree.lengths[:-1].min()] = 0
    return first, second, _tidied(lengths)
