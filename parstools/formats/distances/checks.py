"""What makes numbers distances, whichever layout they came in."""

import numpy as np

from parstools.errors import DataError
from parstools.formats.source import Source
from parstools.kernels.text.matrix import mirror
from parstools.kernels.text.numbers import to_text
from parstools.memory import require_memory
from parstools.model.distances import DistanceMatrix
from parstools.model.names import check_names
from parstools.workers import spans

# A program that takes distances as 1 less a similarity may miss 0 by this share of the scale.
ROUNDING = 1e-7
_LEAST_IDENTITY = 0.7  # programs report no ANI much below this
_ROWS_AT_ONCE = 256


def check_size(source: Source, count: int) -> None:
    if not count:
        raise DataError("the matrix has no samples", source.name)
    advice = "give the alignment, or a list of pairs"
    require_memory(8.0 * count**2, f"a matrix of {count:,} samples", advice, source.name)


def identities_error(subject: str, place: str) -> DataError:
    return DataError(
        f"{subject} identities or similarities, not distances; subtract each from 1 or from 100, "
        "or have the program write distances",
        place,
    )


def own_distance_error(name: str, value: float, place: str) -> DataError:
    problem = f"'{name}' to '{name}' is {to_text(value)}"
    if np.isnan(value):
        return DataError(f"'{name}' to '{name}' is no number; write 0", place)
    if round(value, 3) in (1, 100):
        return identities_error(f"{problem}, so these are", place)
    return DataError(f"{problem}, not 0; these must be distances", place)


def doubt_about(lowest: float, highest: float) -> list[str]:
    """Where no sample's distance to itself is given, only their range can tell identities."""
    if any(_LEAST_IDENTITY * full <= lowest < full and highest <= full for full in (1, 100)):
        span = f"{to_text(lowest)} to {to_text(highest)}"
        return [f"took its values for distances, though {span} would suit identities"]
    return []


def checked_matrix(
    source: Source,
    names: list[str],
    values: np.ndarray,
    has_diagonal: bool,
    is_mirrored: bool = False,
) -> tuple[DistanceMatrix, list[str]]:
    """Also returns any doubt, for a note. `values` is overwritten.

    A cell of minus infinity is blank, and takes the value across the diagonal. With `is_mirrored`,
    one triangle is already a copy of the other.
    """
    check_names(names, lambda row: f"{source.name}: row {row + 1}")
    count = len(names)
    check_size(source, count)
    diagonal = values.diagonal()
    for at in np.flatnonzero((diagonal != 0) & (diagonal != -np.inf)).tolist():
        if not abs(diagonal[at]) <= ROUNDING * values[at].max():
            raise own_distance_error(names[at], diagonal[at], source.name)
    np.fill_diagonal(values, 0)

    def refuse(row: int, column: int, problem: str) -> DataError:
        return DataError(f"'{names[row]}' to '{names[column]}' {problem}", source.name)

    def check_range(span: tuple[int, int]) -> None:
        rows = values[slice(*span)]
        if not 0 <= rows.min() <= rows.max() < np.inf:
            row, column = np.argwhere(~((rows >= 0) & (rows < np.inf)))[0].tolist()
            is_number = rows[row, column] > -np.inf
            shown = to_text(rows[row, column]) if is_number else "no number"
            raise refuse(
                span[0] + row, column, f"is {shown}, so no distance; remove one of the two"
            )

    stretches = spans(0, count, _ROWS_AT_ONCE)
    to_mirror = [] if is_mirrored else stretches
    unequal = list(filter(None, source.workers.map(lambda span: mirror(values, *span), to_mirror)))
    if values.dtype.kind == "f":
        source.workers.each(check_range, stretches)
    for row, column in unequal[:1]:
        there, back = to_text(values[row, column]), to_text(values[column, row])
        raise refuse(
            row, column, f"is {there}, but the reverse is {back}; make the matrix symmetric"
        )
    doubts = []
    if not has_diagonal and count > 2 and values[0, 1:].min() > 0:
        doubts = doubt_about(min(values[row, :row].min() for row in range(1, count)), values.max())
    return DistanceMatrix(names, values), doubts
