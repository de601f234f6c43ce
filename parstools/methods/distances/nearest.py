"""Each sample's closest others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parstools.methods.distances.models import AlignmentDistances
from parstools.model.arrays import first_equals
from parstools.model.distances import Distances, batch_size, undefined_in
from parstools.workers import Part, Workers, share_of, spans

_LANES = 512  # at least, for a first bound


class Nearest(NamedTuple):
    """Pairs, by sample and then closest first."""

    samples: np.ndarray
    others: np.ndarray
    distances: np.ndarray
    sites: np.ndarray | None  # how many were compared, if that is known


def nearest(
    distances: Distances,
    count: int,
    references: int,
    limit: float | None,
    part: Part,
    workers: Workers,
) -> Iterator[Nearest]:
    """Batches with each sample's `count` closest others within `limit`; of equals, the earliest.

    With `references`, the others are the first that many samples, and the samples the rest. One
    that is in both is not its own neighbour. A pair with no distance is left out.
    """
    width = references or len(distances)
    count = min(count, width)
    twins = first_equals(distances.names)
    most = np.inf if limit is None else limit

    def work(start: int, stop: int) -> Nearest:
        rows = distances.narrow_rows(np.arange(start, stop, dtype=np.int32), width, most)
        own = np.flatnonzero(twins[start:stop] < width)
        rows[own, twins[start + own]] = undefined_in(rows)
        cells = np.flatnonzero(rows <= _bounds(rows, count)[:, None])
        lengths = rows.ravel()[cells]
        is_wanted = (lengths != undefined_in(rows)) & (lengths <= np.float64(most))
        cells, lengths = cells[is_wanted], lengths[is_wanted]
        places = cells // width
        is_among_closest = np.arange(len(cells)) - np.searchsorted(places, places) < count
        kept = np.lexsort((lengths, places))[is_among_closest]
        samples, others = start + places[kept], cells[kept] % width
        sites = None
        if isinstance(distances, AlignmentDistances):
            sites = distances.shared_sites(samples, others)
        return Nearest(samples, others, lengths[kept], sites)

    batches = spans(*share_of(references, len(distances), part), batch_size(width))
    return distances.map_batches(work, batches, workers)


def _bounds(rows: np.ndarray, count: int) -> np.ndarray:
    """For each row, a value that at least `count` cells do not exceed, and seldom many more.

    The cells are dealt into lanes, whose minima vectors find much sooner than a row is partitioned.
    """
    lanes = min(max(4 * count, _LANES), rows.shape[1])
    dealt = rows[:, : rows.shape[1] // lanes * lanes].reshape(len(rows), -1, lanes)
    return np.partition(dealt.min(axis=1), count - 1)[:, count - 1]
