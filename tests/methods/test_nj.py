import itertools

import numpy as np
import pytest
from scipy.spatial.distance import squareform

from parstools.methods.trees.nj import neighbour_joining
from parstools.model.distances import DistanceMatrix
from parstools.workers import Workers

import oracles
from oracles import random_tree, seeds


def textbook(names, values):
    """Each split's length."""
    clusters, lengths = [frozenset([name]) for name in names], {}
    while len(clusters) > 2:
        count, sums = len(clusters), values.sum(axis=1)
        scores = (count - 2) * values - sums[:, None] - sums + np.diag([np.inf] * count)
        i, j = np.unravel_index(scores.argmin(), scores.shape)
        lengths[clusters[i]] = values[i, j] / 2 + (sums[i] - sums[j]) / (2 * count - 4)
        lengths[clusters[j]] = values[i, j] - lengths[clusters[i]]
        values[i] = values[:, i] = (values[i] + values[j] - values[i, j]) / 2
        values[i, i] = 0
        clusters[i] |= clusters[j]
        values = np.delete(np.delete(values, j, 0), j, 1)
        del clusters[j]
    lengths[clusters[0] if clusters[0] not in lengths else clusters[1]] = values[0, 1]
    return {frozenset(names) - s if min(names) in s else s: n for s, n in lengths.items()}


def test_matches_the_textbook_even_on_matrices_that_are_no_metric():
    for rng in seeds(30):
        count = rng.choice([3, 4, 5, 40, 150])
        names = [f"s{n}" for n in range(count)]
        values = squareform([rng.random() ** 3 for _ in range(count * (count - 1) // 2)])
        tree = neighbour_joining(DistanceMatrix(names, values.copy()), Workers())
        found = dict(zip(oracles.split_of_each_node(tree), tree.lengths))
        assert found == pytest.approx(textbook(names, values))


def test_recovers_additive_trees_with_ties():
    for rng in seeds(30):
        tree = random_tree(rng, rng.choice([2, 3, 10, 45]), (2, 2, 3))
        tree.lengths[:-1] = rng.choices([0, 1, 1, 2, 0.25], k=len(tree) - 1)
        paths, names = oracles.path_lengths(tree), sorted(tree.leaf_names)
        values = squareform([paths[pair] for pair in itertools.combinations(names, 2)])
        joined = neighbour_joining(DistanceMatrix(names, values.astype(float)), Workers())
        assert oracles.path_lengths(joined) == pytest.approx(paths)
