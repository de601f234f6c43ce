"""Finding bytes in text, by the C library's vectorised search."""

import cython
from cython.cimports.libc.string import memchr
from cython.cimports.parstools.kernels.types import Index, TextPtr


def find(text: TextPtr, byte: cython.int, start: Index, stop: Index) -> Index:
    """The first place of `byte` from `start`, or `stop`."""
    found: TextPtr = cython.cast(TextPtr, memchr(text + start, byte, stop - start))
    return found - text if found else stop


def occurrences(text: TextPtr, byte: cython.int, size: Index) -> Index:
    count: Index = 0
    at: Index = find(text, byte, 0, size)
    while at < size:
        count += 1
        at = find(text, byte, at + 1, size)
    return count
