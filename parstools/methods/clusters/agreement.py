"""How far two partitions of the same samples agree."""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np

from parstools.model.partition import Partition, overlaps


def _pairs(sizes: np.ndarray) -> int:
    return int((sizes * (sizes - 1) // 2).sum())


def _share(part: float, whole: float) -> float:
    """Where there is nothing to get wrong, the score is 1."""
    return part / whole if whole else 1.0


class Agreement:
    """Measures from the cells of the contingency table that are not empty, in O(n log n).

    Where it matters, `truth` is the reference and `found` the clustering that is judged.
    """

    def __init__(self, truth: Partition, found: Partition) -> None:
        self.truth, self.found = truth, found
        self._rows, self._columns, self._shared = overlaps(truth.clusters, found.clusters)
        self._count = len(truth.clusters)
        self._in_both = _pairs(self._shared)
        self._in_truth, self._in_found = _pairs(truth.sizes), _pairs(found.sizes)

    def f(self) -> float:
        """2TP / (2TP + FP + FN), over pairs of samples that share a cluster."""
        return _share(2 * self._in_both, self._in_truth + self._in_found)

    def precision(self) -> float:
        return _share(self._in_both, self._in_found)

    def recall(self) -> float:
        return _share(self._in_both, self._in_truth)

    def match_f(self) -> float:
        """Each true cluster's best F-score against any found cluster, weighted by its size."""
        sizes = self.truth.sizes
        best = np.zeros(len(sizes))
        scores = 2 * self._shared / (sizes[self._rows] + self.found.sizes[self._columns])
        np.maximum.at(best, self._rows, scores)
        return math.fsum((best * sizes).tolist()) / self._count

    def ari(self) -> float:
        """The adjusted Rand index (Hubert and Arabie 1985), in exact integers."""
        pairs = self._count * (self._count - 1) // 2
        chance = 2 * self._in_truth * self._in_found
        most = pairs * (self._in_truth + self._in_found)
        return _share(2 * pairs * self._in_both - chance, most - chance)

    def nmi(self) -> float:
        """Mutual information over the arithmetic mean of the two entropies."""
        apart = self._entropy(self.truth.sizes) + self._entropy(self.found.sizes)
        return _share(2 * max(apart - self._entropy(self._shared), 0), apart)

    def _entropy(self, sizes: np.ndarray) -> float:
        # NumPy's logarithm differs in its last bit from one CPU to another.
        return math.fsum(
            times * size / self._count * math.log(self._count / size)
            for size, times in Counter(sizes.tolist()).items()
        )


MEASURES: dict[str, Callable[[Agreement], float]] = {
    "f": Agreement.f,
    "precision": Agreement.precision,
    "recall": Agreement.recall,
    "match-f": Agreement.match_f,
    "ari": Agreement.ari,
    "nmi": Agreement.nmi,
}
