"""Distances between samples, as rows on demand, so that no method needs the whole matrix."""

from abc import ABC, abstractmethod

import numpy as np

# The distance of a pair that has none, in rows of int32. Rows of float64 use infinity.
NO_COUNT = np.iinfo(np.int32).max


class Distances(ABC):
    names: list[str]
    dtype: type  # np.int32 or np.float64

    def __len__(self) -> int:
        return len(self.names)

    @property
    def undefined(self) -> float:
        return NO_COUNT if self.dtype is np.int32 else np.inf

    @abstractmethod
    def rows(self, samples: np.ndarray, width: int, limit: float = np.inf) -> np.ndarray:
        """A new array of the distances from `samples` (int32) to the first `width` samples.

        A distance above `limit` may be given as any number above it. Safe in several threads.
        """

    @abstractmethod
    def take(self, samples: np.ndarray) -> "Distances":
        """The distances among these samples, in this order."""

    def why_undefined(self, first: int, second: int) -> str:
        return f"'{self.names[first]}' and '{self.names[second]}' have no distance"


class DistanceMatrix(Distances):
    """A stored square matrix: symmetric, with a zero diagonal."""

    def __init__(self, names: list[str], values: np.ndarray) -> None:
        self.names = names
        self.values = values
        self.dtype = np.int32 if values.dtype.kind in "iu" else np.float64

    def rows(self, samples: np.ndarray, width: int, limit: float = np.inf) -> np.ndarray:
        return self.values[samples, :width].astype(self.dtype, copy=False)

    def take(self, samples: np.ndarray) -> "DistanceMatrix":
        names = [self.names[sample] for sample in samples.tolist()]
        return DistanceMatrix(names, self.values[np.ix_(samples, samples)])
