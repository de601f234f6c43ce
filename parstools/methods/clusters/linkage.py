"""Agglomerative clustering, and the labels of Oggier and Datta's Algorithm 3."""

from dataclasses import dataclass

import numpy as np

from parstools.kernels.distances import graphs
from parstools.kernels.distances.linkage import Neighbours
from parstools.memory import require_room_to_load
from parstools.methods.clusters import spanning
from parstools.model.arrays import offsets_of
from parstools.model.distances import Distances, undefined_in
from parstools.model.edges import Edges
from parstools.model.tree import NONE, Tree
from parstools.workers import Workers

# Ties shared out among the rows. Samples with too many have their rows computed again.
_MOST_TIES = 2_000_000


@dataclass
class Dendrogram:
    """Merge i joins the clusters sides[i] at heights[i], making cluster len(names) + i."""

    names: list[str]
    sides: np.ndarray
    heights: np.ndarray  # infinite between samples that nothing links
    limit: float | None = None
    closest_pairs: np.ndarray | None = None

    def tree(self) -> Tree:
        """A node stands at half its merge's height, so a path between leaves is that height."""
        count = len(self.names)
        parent = np.full(2 * count - 1, -1, np.int32)
        parent[self.sides] = np.arange(count, 2 * count - 1)[:, None]
        heights = np.append(np.zeros(count), self.heights)
        lengths = (heights[parent] - np.where(heights < np.inf, heights, 0)) / 2
        lengths[-1] = np.nan
        samples = np.full(2 * count - 1, NONE)
        samples[:count] = np.arange(count)
        labels = None
        if self.closest_pairs is not None and count > 1:
            labels = np.empty(2 * count - 1, np.int32)
            labels[self.sides] = self.closest_pairs
            labels[:count], labels[-1] = NONE, self.closest_pairs[-1, 0]
        return Tree(parent, lengths, samples, self.names, labels, limit=self.limit)

    def sizes(self) -> np.ndarray:
        """The number of samples in each cluster."""
        tree = self.tree()
        return tree.sum_below(tree.is_leaf).astype(np.int32)


def single(distances: Distances | Edges, workers: Workers) -> Dendrogram:
    """Single linkage, with each merge's closest pair (Algorithm 3). Costs one pass over pairs.

    Ties are SciPy's: Prim from the first sample, then a stable sort by distance. The closest pair
    is the first minimum, row by row, with each cluster's members listed left then right.
    """
    count, names = len(distances.names), distances.names
    neighbours = _neighbours(distances, workers)
    order, steps = neighbours.prim()
    limit = distances.limit if isinstance(distances, Edges) else None
    ranked = np.argsort(steps[1:], kind="stable")
    sides = graphs.merges(order[:-1][ranked], order[1:][ranked])
    dendrogram = Dendrogram(names, sides, steps[1:][ranked], limit)

    members, starts, stops = dendrogram.tree().leaf_order()
    middles = stops[sides[:, 0]]
    dendrogram.closest_pairs = neighbours.closest_pairs(
        members, starts[count:], middles, stops[count:], dendrogram.heights
    )
    return dendrogram


def _neighbours(distances: Distances | Edges, workers: Workers) -> Neighbours:
    """Identical samples would tie in every pair, so only one of each kind is sifted."""
    kinds = np.arange(len(distances.names))
    most_ties = spanning.ALL_TIES
    if isinstance(distances, Distances):
        distinct, kinds = np.unique(distances.first_twins(), return_inverse=True)
        if len(distinct) < len(kinds):
            distances = distances.take(distinct)
        most_ties = _MOST_TIES // len(distinct)
    found = spanning.sift(distances, most_ties, workers)
    edges, count = found.edges, len(distances.names)

    def row_of(kind: int) -> np.ndarray:
        assert isinstance(distances, Distances)
        row = distances.narrow_rows(np.array([kind], np.int32), count)[0]
        return np.where(row == undefined_in(row), np.inf, row)

    itself = np.arange(count, dtype=np.int32)
    tails = np.concatenate([edges.first, edges.second, itself])
    by_tail = np.argsort(tails, kind="stable")
    return Neighbours(
        offsets_of(np.bincount(tails)),
        np.concatenate([edges.second, edges.first, itself])[by_tail],
        np.concatenate([edges.lengths, edges.lengths, np.zeros(count)])[by_tail],
        found.crowded,
        row_of,
        kinds,
    )


def other(distances: Distances, linkage: str, workers: Workers) -> Dendrogram:
    """Complete, average or weighted linkage, by SciPy on the whole matrix."""
    if len(distances) == 1:
        return Dendrogram(distances.names, np.empty((0, 2), np.int32), np.empty(0))
    require_room_to_load("SciPy")
    from scipy.cluster import hierarchy

    square = distances.square(workers)
    condensed = np.concatenate([row[at + 1 :] for at, row in enumerate(square)])
    del square
    merges = hierarchy.linkage(condensed, linkage)
    return Dendrogram(distances.names, merges[:, :2].astype(np.int32), merges[:, 2])
