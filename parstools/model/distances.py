"""Distances between samples, as rows on demand, so that no method needs the whole matrix."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from parstools.errors import DataError, MatrixTooLarge
from parstools.memory import memory_shortfall
from parstools.model.check import require
from parstools.workers import Part, Workers, share_of, spans

Result = TypeVar("Result")

# The distance of a pair that has none, in rows of int32. Rows of float64 use infinity.
NO_COUNT = np.iinfo(np.int32).max
_BATCH_CELLS = 1 << 18


def undefined_in(rows: np.ndarray) -> float:
    """What stands for a pair with no distance, in rows of this type. It is above all others."""
    return np.inf if rows.dtype.kind == "f" else np.iinfo(rows.dtype).max


def nearest_earlier(rows: np.ndarray, start: int) -> np.ndarray:
    """For a batch of a lower triangle, each row's first minimum. The cells beyond are blanked."""
    rows[:, start:][~np.tri(len(rows), k=-1, dtype=bool)] = undefined_in(rows)
    return rows.argmin(axis=1)


def batch_size(width: int) -> int:
    """Rows to a batch: few enough to stay in the cache, enough to share each pass over the data."""
    return max(_BATCH_CELLS // max(width, 1), 16)


def triangle_batches(start: int, stop: int) -> list[tuple[int, int]]:
    """Batches of the rows of a lower triangle."""
    batches = []
    while start < stop:
        batches.append((start, min(start + batch_size(start + 400), stop)))
        start = batches[-1][1]
    return batches


def triangle_part(count: int, part: Part) -> tuple[int, int]:
    """The rows of a lower triangle that make the Kth of N equal shares of its pairs."""
    start, stop = share_of(0, count**2, part)
    return math.isqrt(start), math.isqrt(stop)


def require_room_for_matrix(count: int) -> None:
    if shortfall := memory_shortfall(8.0 * count**2, f"a matrix of {count:,} samples"):
        raise MatrixTooLarge(shortfall)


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

    def narrow_rows(self, samples: np.ndarray, width: int, limit: float = np.inf) -> np.ndarray:
        """The same, but perhaps as bytes, which are quicker to make and to search."""
        return self.rows(samples, width, limit)

    @abstractmethod
    def take(self, samples: np.ndarray) -> "Distances":
        """The distances among these samples, in this order."""

    def first_twins(self) -> np.ndarray:
        """For each sample, the first that is known to have the same row. That may be itself."""
        return np.arange(len(self))

    def prepare(self) -> None:  # noqa: B027
        """Do any set-up now, before threads ask for rows."""

    def undefined_error(self, first: int, second: int) -> DataError:
        pair = f"'{self.names[first]}' and '{self.names[second]}'"
        return DataError(f"{pair} have no distance in the input; give every pair")

    def defined_rows(self, start: int, stop: int, width: int) -> np.ndarray:
        """Rows start to stop, for uses that need a number for every pair."""
        rows = self.rows(np.arange(start, stop, dtype=np.int32), width)
        if rows.size and rows.max() == self.undefined:
            row, column = np.unravel_index(rows.argmax(), rows.shape)
            raise self.undefined_error(start + int(row), int(column))
        return rows

    def map_batches(
        self, work: Callable[[int, int], Result], batches: list[tuple[int, int]], workers: Workers
    ) -> Iterator[Result]:
        """work(start, stop) for each batch of rows, in order, on all threads."""
        self.prepare()
        return workers.track(
            "distances", workers.map(lambda span: work(*span), batches), len(batches)
        )

    def square(self, workers: Workers) -> np.ndarray:
        """The whole matrix, in float64. This may be the stored array, if there is one."""
        count = len(self)
        require_room_for_matrix(count)
        values = np.empty((count, count))

        def fill(start: int, stop: int) -> None:
            values[start:stop] = self.defined_rows(start, stop, count)

        list(self.map_batches(fill, spans(0, count, batch_size(count)), workers))
        return values


class DistanceMatrix(Distances):
    """A stored square matrix: symmetric, with a zero diagonal."""

    def __init__(self, names: list[str], values: np.ndarray) -> None:
        require(values.shape == (len(names),) * 2, "a matrix has a row and a column for each name")
        require(values.dtype.kind in "iuf", "distances must be numbers")
        require(not values.diagonal().any(), "a sample's distance to itself must be 0")
        self.names = names
        self.values = values
        self.dtype = np.int32 if values.dtype.kind in "iu" else np.float64

    def rows(self, samples: np.ndarray, width: int, limit: float = np.inf) -> np.ndarray:
        return self.values[samples, :width].astype(self.dtype, copy=False)

    def square(self, workers: Workers) -> np.ndarray:
        if self.values.dtype == np.float64 and self.values.max() < np.inf:
            return self.values
        return super().square(workers)

    def take(self, samples: np.ndarray) -> "DistanceMatrix":
        names = [self.names[sample] for sample in samples.tolist()]
        return DistanceMatrix(names, self.values[np.ix_(samples, samples)])
