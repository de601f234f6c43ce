"""New samples beside a collection of references, which may hold some of them already."""

from collections.abc import Callable

import numpy as np

from parstools.errors import DataError
from parstools.methods.distances.bridges import Treated
from parstools.model.alignment import Alignment
from parstools.model.distances import Distances


def with_references(
    both: Alignment, references: int, measure: Callable[[Alignment], Treated], place: str
) -> tuple[Distances, int]:
    """The distances among the first `references` samples and the rest, less those that `measure`
    drops; and how many references are left. `place` is where these were read.

    `measure` sees each sample once, as it would in a run on the whole collection.
    """
    firsts = both.first_of_each_name()
    distinct = np.flatnonzero(firsts == np.arange(len(both)))
    has_repeats = len(distinct) < len(both)
    distances, kept, *_ = measure(both.take(distinct) if has_repeats else both)
    staying = np.flatnonzero(np.isin(firsts, distinct[kept], kind="table"))
    if not staying[0] < references:
        raise DataError("no sample is left to compare with", place)
    if has_repeats:
        distances = distances.take(np.searchsorted(distinct[kept], firsts[staying]))
    return distances, int((staying < references).sum())
