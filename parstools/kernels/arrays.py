"""NumPy arrays in the shapes that kernels need."""

import numpy as np

CACHE_LINE_BYTES = 64


def aligned(count: int, width: int) -> np.ndarray:
    """Uninitialised rows of `width` words, which start on a cache line, as vectors must."""
    memory = np.empty(count * width * 8 + CACHE_LINE_BYTES, np.uint8)
    skip = -memory.ctypes.data % CACHE_LINE_BYTES
    return memory[skip : skip + count * width * 8].view(np.uint64).reshape(count, width)


def record_type(example: dict, integer_type: type = np.int64) -> np.dtype:
    """The NumPy type for arrays of a struct, whose fields are doubles or of `integer_type`.

    Cython turns the `example` struct into a dictionary, which gives the fields' names in order.
    """
    fields = example.items()
    return np.dtype([(name, float if type(x) is float else integer_type) for name, x in fields])


def doubled(full: object) -> np.ndarray:
    """A copy with as much room again, which takes no memory until it is used."""
    old = np.asarray(full)
    new = np.empty(2 * len(old), old.dtype)
    new[: len(old)] = old
    return new
