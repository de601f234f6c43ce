"""Choosing an alignment's sites."""

import numpy as np

from parstools.errors import DataError
from parstools.kernels import runs
from parstools.kernels import sites as kernel
from parstools.model.supermatrix import Supermatrix


def only_variable(matrix: Supermatrix) -> Supermatrix:
    """The sites that need a change on every tree, since no state fits all their called cells.

    So leaving the others out changes no parsimony length, and no count of differences.
    """
    alignment = matrix.alignment
    every_code = np.ones(len(alignment.alphabet.sets), np.uint8)
    covering = runs.coverage(alignment.runs, every_code, alignment.site_count)
    is_variable = kernel.lack_common_state(alignment.for_kernels(), covering)
    if not (is_variable if alignment.weights is None else alignment.weights[is_variable]).any():
        raise DataError("no site varies among these samples, so none would be left")
    return matrix.with_sites(is_variable)
