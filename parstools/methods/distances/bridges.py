"""Samples whose missing data would join clusters that are far apart."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from parstools.errors import listing
from parstools.kernels.distances import bridges as kernel
from parstools.methods.distances.models import AlignmentDistances
from parstools.methods.errors import IncompleteSamples, NothingCalled
from parstools.model.arrays import offsets_of, records
from parstools.model.distances import batch_size
from parstools.workers import spans

NEAR = 5
_GUARDED_KINDS = ("dna", "protein", "alleles")


class Guarded(NamedTuple):
    distances: AlignmentDistances
    kept: np.ndarray  # the samples that they are among


def refuse_incomplete(distances: AlignmentDistances) -> None:
    if faults := find_incomplete(distances):
        others = [distances.names[sample] for sample in faults][1:]
        likewise = f"; likewise {listing(others)}" if others else ""
        raise IncompleteSamples(next(iter(faults.values())) + likewise)


def drop_incomplete(distances: AlignmentDistances, report: Callable[[list[str]], None]) -> Guarded:
    """`report` gets the names dropped in each round. That raises the median, so more can show."""
    kept = np.arange(len(distances))
    while faults := find_incomplete(distances):
        if len(faults) == len(distances):
            raise NothingCalled("no sample has a called site")
        report([distances.names[sample] for sample in faults])
        rest = np.delete(np.arange(len(distances)), list(faults))
        distances, kept = distances.take(rest), kept[rest]
    return Guarded(distances, kept)


def find_incomplete(distances: AlignmentDistances) -> dict[int, str]:
    """The samples with no called site and, for counts, the false bridges; and why each is one.

    A sample is thin when it has over 10% fewer called sites than the median, and at least 20
    fewer. It is a false bridge when it is within 5 differences of two samples that are not thin,
    and these are further apart than its two distances together. Costs a row for each thin sample
    and each of its neighbours.
    """
    names, called = distances.names, distances.known
    found = {
        sample: f"'{names[sample]}' has no called site"
        for sample in np.flatnonzero(called == 0).tolist()
    }
    if distances.model != "count" or distances.alignment.alphabet.kind not in _GUARDED_KINDS:
        return found
    ranked = np.sort(called)
    median = (float(ranked[len(ranked) // 2]) + ranked[(len(ranked) - 1) // 2]) / 2
    is_thin = (10 * (median - called) > median) & (median - called >= 20)
    thin = np.flatnonzero(is_thin & (called > 0)).astype(np.int32)
    if len(thin):
        for sample, one, other, apart in _bridges(distances, thin, is_thin):
            found[sample] = (
                f"'{names[sample]}' has only {called[sample]} called sites (the median is "
                f"{median:.0f}), and would falsely link '{names[one]}' and '{names[other]}', "
                f"which are {apart} apart"
            )
    return dict(sorted(found.items()))


def _bridges(
    distances: AlignmentDistances, thin: np.ndarray, is_thin: np.ndarray
) -> list[tuple[int, int, int, int]]:
    def near_pairs(span: tuple[int, int]) -> tuple[np.ndarray, ...]:
        rows = distances.rows(thin[span[0] : span[1]], len(distances), NEAR)
        places, others = np.nonzero((rows <= NEAR) & ~is_thin)
        return places + span[0], others, rows[places, others]

    distances.prepare()
    workers = distances.workers
    near = workers.map(near_pairs, spans(0, len(thin), batch_size(len(distances))))
    thin_ends, full_ends, apart = map(np.concatenate, zip(*near))
    is_near = np.bincount(full_ends, minlength=len(distances)) > 0
    full = np.flatnonzero(is_near)
    if len(full) < 2:
        return []
    full_ends = np.cumsum(is_near)[full_ends] - 1  # now among those that are near a thin sample
    by_full = np.argsort(full_ends, kind="stable")
    near_full = records(kernel.NEIGHBOUR, sample=thin_ends[by_full], distance=apart[by_full])
    near_thin = records(kernel.NEIGHBOUR, sample=full_ends, distance=apart)
    full_starts = offsets_of(np.bincount(full_ends))
    thin_starts = offsets_of(np.bincount(thin_ends, minlength=len(thin)))
    among = distances.take(full)
    among.prepare()
    batches = spans(0, len(full), batch_size(len(full)))
    rows = workers.map(
        lambda span: among.counts(np.arange(*span, dtype=np.int32), len(full)), batches
    )
    found = np.full(len(thin), -1, kernel.BRIDGE)
    for (start, _), batch in zip(batches, rows):
        kernel.mark_bridges(batch, start, full_starts, near_full, thin_starts, near_thin, found)
    return [
        (int(sample), full[one], full[other], apart)
        for sample, (one, other, apart) in zip(thin, found.tolist())
        if one >= 0
    ]
