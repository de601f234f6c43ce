# targets: all
"""From counts of differences to the distances of models of substitution."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, log1p
from cython.cimports.parstools.kernels.types import IntRows, Real, RealRows


def proportions(counts: IntRows, overlaps: IntRows) -> np.ndarray:
    """Differences per site compared; infinity where none was."""
    result = np.empty((counts.shape[0], counts.shape[1]))
    out: RealRows = result
    with cython.nogil:
        for row in range(counts.shape[0]):
            for column in range(counts.shape[1]):
                share: Real = counts[row, column] / cython.cast(Real, overlaps[row, column])
                out[row, column] = share if overlaps[row, column] else INFINITY
    return result


def unsaturate(shares: RealRows, ceiling: Real) -> None:
    """Replace each share p by -ln(1 - p / ceiling), or infinity.

    NumPy's logarithm is not used, because its last digit depends on the processor.
    """
    with cython.nogil:
        for row in range(shares.shape[0]):
            for column in range(shares.shape[1]):
                filled: Real = shares[row, column] / ceiling
                shares[row, column] = -log1p(-filled) if filled < 1 else INFINITY
