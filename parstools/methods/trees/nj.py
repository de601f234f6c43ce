"""Neighbour joining (Saitou and Nei 1987; Studier and Keppler 1988)."""

import numpy as np

from parstools.errors import DataError
from parstools.kernels.distances.nj import Joiner
from parstools.model.distances import Distances
from parstools.model.tree import Tree
from parstools.workers import Workers

_STEPS = 128


def neighbour_joining(distances: Distances, workers: Workers) -> Tree:
    """The unrooted tree. Branch lengths are the method's own, so some may be negative.

    Exact for any matrix, and typically quadratic in time. Pairs that tie to within rounding are
    taken in a fixed order. A stored matrix is overwritten.
    """
    names, count = distances.names, len(distances)
    square = distances.square(workers)
    if count == 1:
        return Tree.from_labels([-1], names)
    if count == 2:
        return Tree.from_labels([2, 2, -1], [*names, None], [*[square[0, 1] / 2] * 2, np.nan])
    joiner = Joiner(square)
    if not joiner.rounding < 1e280:
        raise DataError("the distances are too large to add up; divide them all by a constant")
    rounds = count // _STEPS + 1
    for _ in workers.track("joining", range(rounds), rounds):
        joiner.advance(_STEPS)
    samples = np.append(np.arange(count), np.full(count - 2, -1)).astype(np.int32)
    lengths = np.array(joiner.lengths)
    lengths[np.abs(lengths) < 10 * joiner.rounding] = 0
    return Tree(np.asarray(joiner.parent), lengths, samples, names)
