"""The checks that models share. Kernels index without checking, so a model checks itself once."""

import numpy as np

from parstools.errors import InvalidModel


def require(holds: object, rule: str) -> None:
    if not holds:
        raise InvalidModel(rule)


def check_column(name: str, column: np.ndarray, kind: type, length: int) -> None:
    """`kind` is a NumPy type such as np.int32, or a family of them such as np.integer."""
    is_right = issubclass(column.dtype.type, kind) and column.shape == (length,)
    require(is_right, f"{name} must be {length} values of {kind.__name__}")


def check_indexes(name: str, indexes: np.ndarray, count: int) -> None:
    is_within = not indexes.size or (indexes.min() >= 0 and indexes.max() < count)
    require(is_within, f"{name} must be from 0 to {count - 1}")
