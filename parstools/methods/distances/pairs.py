"""The pairs of samples within a limit, as a stream."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from parstools.model.distances import (
    Distances,
    batch_size,
    triangle_batches,
    triangle_part,
    undefined_in,
)
from parstools.workers import Part, Workers, share_of, spans

Result = TypeVar("Result")
Take = Callable[[np.ndarray, np.ndarray, np.ndarray], Result]


def _within(
    distances: Distances, start: int, stop: int, width: int, limit: float | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if limit is None:
        rows = distances.defined_rows(start, stop, width)
        samples, others = np.indices(rows.shape, np.int32).reshape(2, -1)
        return samples + start, others, rows.ravel()
    rows = distances.narrow_rows(np.arange(start, stop, dtype=np.int32), width, limit)
    bound = limit if rows.dtype.kind == "f" else int(min(limit, undefined_in(rows) - 1))
    cells = np.flatnonzero(rows <= bound)
    samples, others = np.divmod(cells, width)
    return samples + start, others, rows.ravel()[cells].astype(distances.dtype)


def among(
    distances: Distances, limit: float | None, part: Part, take: Take[Result], workers: Workers
) -> tuple[Iterator[Result], np.ndarray]:
    """take(first, second, distances) for batches of pairs, in the order 1-2, 1-3, ..., 2-3, ...

    Also returns the samples whose rows these are. Without a limit, every pair needs a distance.
    """
    last = len(distances) - 1
    # The upper triangle, read forwards, is the lower one of the reversed samples, read backwards.
    reversed_ = distances.take(np.arange(last, -1, -1))
    start, stop = triangle_part(len(distances), part and (part[1] + 1 - part[0], part[1]))

    def work(start: int, stop: int) -> Result:
        samples, others, lengths = _within(reversed_, start, stop, stop, limit)
        kept = np.flatnonzero(others < samples)[::-1]
        return take(last - samples[kept], last - others[kept], lengths[kept])

    results = reversed_.map_batches(work, triangle_batches(start, stop)[::-1], workers)
    return results, last - np.arange(start, stop)[::-1]


def against(
    distances: Distances,
    references: int,
    limit: float | None,
    part: Part,
    take: Take[Result],
    workers: Workers,
) -> tuple[Iterator[Result], np.ndarray]:
    """Like `among`, for the pairs of a later sample and one of the first `references`."""
    start, stop = share_of(references, len(distances), part)
    results = distances.map_batches(
        lambda start, stop: take(*_within(distances, start, stop, references, limit)),
        spans(start, stop, batch_size(references)),
        workers,
    )
    return results, np.arange(start, stop)
