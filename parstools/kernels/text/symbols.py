# targets: all
"""The symbols of sequences, before they are encoded."""

import cython
from cython.cimports.parstools.kernels.types import Byte, BytePtr, Bytes


def tidy(symbols: Bytes, fold_case: cython.bint) -> bool:
    """Fold case in place. Tells whether all is plain: no blank, bracket or non-ASCII byte."""
    cells: BytePtr = cython.address(symbols[0]) if symbols.shape[0] else cython.NULL
    to_upper: Byte = ord("a") - ord("A") if fold_case else 0
    odd: Byte = 0
    with cython.nogil:
        for at in range(symbols.shape[0]):
            cell: Byte = cells[at]
            odd |= (cell <= ord(")")) | (cell == ord("[")) | (cell > ord("z"))
            is_lower: cython.bint = cython.cast(Byte, cell - ord("a")) < 26
            cells[at] = cell - (to_upper if is_lower else 0)
    return not odd
