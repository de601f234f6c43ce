"""Bounds on the best parsimony length, from a minimum spanning tree (Proposition 1)."""

import math
from typing import NamedTuple

import numpy as np

from parstools.methods.clusters import spanning
from parstools.methods.distances import AlignmentDistances
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.fit import Extremes
from parstools.workers import Workers


class Bounds(NamedTuple):
    weight: float
    lower: float
    upper: float


class _CountsAlone(AlignmentDistances):
    def narrow_rows(self, samples: np.ndarray, width: int, limit: float = np.inf) -> np.ndarray:
        return self.counts(samples, width, limit)


def bounds(distances: AlignmentDistances, workers: Workers) -> Bounds:
    """Missing data breaks the paper's upper bound, so `upper` is the cladogram's Fitch length.

    `lower` is the larger of half the weight and the sum of each site's fewest changes. The proof
    of the first tours the best tree's leaves, so there a pair with no site in common counts as 0.
    """
    tree = toured = spanning.minimum_spanning_tree(distances, workers)
    if not distances.all_overlap:
        toured = spanning.minimum_spanning_tree(_CountsAlone(distances.alignment), workers)
    characters = Characters(distances.alignment, workers)
    lower = max(math.ceil(toured.lengths.sum() / 2), Extremes(characters).minimum)
    return Bounds(float(tree.lengths.sum()), lower, characters.length(spanning.cladogram(tree)))
