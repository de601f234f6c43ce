"""Branch lengths after they have been added up and divided."""

import cython
import numpy as np
from cython.cimports.libc.math import ceil, fabs, log10, rint
from cython.cimports.libc.math import pow as power
from cython.cimports.parstools.kernels.types import Real, Reals

DIGITS = cython.declare(Real, 11)
NOISE = cython.declare(Real, 1e-14)  # as a share of the length
LARGEST_EXACT_POWER = cython.declare(Real, 22)  # of ten, in a double


def without_noise(lengths: Reals) -> np.ndarray:
    """Each length that is a short decimal but for rounding errors, as that: 0.1 + 0.2 is 0.3."""
    result = np.array(lengths)
    tidy: Reals = result
    for node in range(lengths.shape[0]):
        length: Real = lengths[node]
        places: Real = DIGITS - ceil(log10(fabs(length)))
        if 0 <= places <= LARGEST_EXACT_POWER:  # and so neither 0, infinite nor absent
            scale: Real = power(10, places)
            rounded: Real = rint(length * scale) / scale
            if fabs(rounded - length) <= NOISE * fabs(length):
                tidy[node] = rounded
    return result
