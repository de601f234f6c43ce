"""First trees for the search."""

from collections.abc import Sequence

import numpy as np

from parstools.kernels.trees import passes, quartets
from parstools.methods.quartets.nodes import Nodes, nodes_of
from parstools.methods.species.cherries import join_cherries
from parstools.methods.species.genes import Gene
from parstools.methods.trees.nj import neighbour_joining
from parstools.model.distances import DistanceMatrix, require_room_for_matrix
from parstools.workers import Workers

_MOST_UNKNOWN_PAIRS = 0.02  # as a share


def first_tree(genes: Sequence[Gene], names: list[str], workers: Workers) -> Nodes:
    """NJ on the mean numbers of branches between taxa, as in ASTRID (Vachaspati and Warnow 2015).
    If many pairs share no gene tree, cherries are joined instead."""
    pair_count = sum(gene.leaf_count**2 for gene in genes)
    if pair_count >= len(names) ** 2:
        require_room_for_matrix(2 * len(names))  # for four such arrays
        sums, weights = np.zeros((2, len(names), len(names)))
        for gene in genes:
            order = passes.postorder(gene.parent)
            parent = np.argsort(order).astype(np.int32)[gene.parent[order]]
            quartets.add_path_lengths(parent, gene.taxa[order], gene.weight, sums, weights)
        weights = weights + weights.T + np.eye(len(names))
        is_unknown = weights == 0
        if is_unknown.mean() <= _MOST_UNKNOWN_PAIRS:
            means = (sums + sums.T) / np.where(is_unknown, 1, weights)
            np.fill_diagonal(means, 0)
            means[is_unknown] = means[~is_unknown].mean()
            return nodes_of(neighbour_joining(DistanceMatrix(names, means), workers))
    return nodes_of(join_cherries(genes, names))
