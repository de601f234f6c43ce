"""Small operations on arrays that every layer needs."""

from collections.abc import Hashable, Iterable

import numpy as np


def offsets_of(counts: np.ndarray) -> np.ndarray:
    """Where consecutive stretches of these sizes start, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def first_equals(items: Iterable[Hashable]) -> np.ndarray:
    """For each item, the index of the first that equals it."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(item, at) for at, item in enumerate(items)], np.int64)


def records(dtype: np.dtype, **columns: np.ndarray | int) -> np.ndarray:
    """An array of one of the kernels' structs, from a column or a constant for each field."""
    result = np.empty(np.broadcast(*columns.values()).shape, dtype)
    for field in dtype.names or ():
        result[field] = columns[field]
    return result
