"""A square matrix as it is to be shown."""

from dataclasses import dataclass

import numpy as np

from parstools.model.distances import DistanceMatrix
from parstools.workers import Workers


@dataclass(eq=False)
class HeatMap:
    names: list[str]
    values: np.ndarray  # NaN where there is none
    is_distance: bool  # if not, a score of agreement, which is 1 at best

    @classmethod
    def of(cls, matrix: DistanceMatrix, workers: Workers) -> "HeatMap":
        """In the order of the single-linkage dendrogram, which makes each cluster a block."""
        from parstools.methods.clusters import linkage

        tree = linkage.single(matrix, workers).tree()
        ordered = matrix.take(tree.samples[tree.leaf_order().leaves])
        values = np.where(ordered.values == matrix.undefined, np.nan, ordered.values)
        return cls(ordered.names, values, True)

    @property
    def title(self) -> str:
        return "distance" if self.is_distance else "score"

    def limits(self) -> tuple[float, float]:
        low = float(np.fmin.reduce(self.values, axis=None, initial=0))
        high = float(np.fmax.reduce(self.values, axis=None, initial=0 if self.is_distance else 1))
        return low, high or 1.0

    def shares(self, rows: int, columns: int) -> np.ndarray:
        """Each cell's place between the limits. With fewer cells than samples, blocks' means."""
        known = ~np.isnan(self.values)
        sums, counts = np.where(known, self.values, 0), known
        for axis, most in [(1, columns), (0, rows)]:
            if most < len(self.names):
                starts = np.arange(most) * len(self.names) // most
                sums = np.add.reduceat(sums, starts, axis)
                counts = np.add.reduceat(counts, starts, axis, np.int32)
        low, high = self.limits()
        return (sums / np.where(counts, counts, np.nan) - low) / (high - low)
