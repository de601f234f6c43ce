"""Choosing an alignment's sites."""

from parstools.errors import DataError
from parstools.model import variation
from parstools.model.supermatrix import Supermatrix


def only_variable(matrix: Supermatrix) -> Supermatrix:
    """The sites that need a change on every tree, since no state fits all their called cells.

    So leaving the others out changes no parsimony length, and no count of differences.
    """
    alignment = matrix.alignment
    is_variable = variation.is_variable(alignment)
    if not (is_variable if alignment.weights is None else alignment.weights[is_variable]).any():
        raise DataError("no site varies among these samples, so none would be left")
    return matrix.with_sites(is_variable)
