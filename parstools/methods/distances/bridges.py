"""Samples whose missing data would join clusters that are far apart."""

import numpy as np

from parstools.kernels import hamming as kernel
from parstools.methods.distances.models import AlignmentDistances
from parstools.model.alignment import offsets_of
from parstools.model.distances import batch_size
from parstools.workers import spans

NEAR = 5
_GUARDED_KINDS = ("dna", "protein", "alleles")


def find_incomplete(distances: AlignmentDistances) -> dict[int, str]:
    """The samples with no called site and, for counts, the false bridges; and why each is one.

    A sample is thin when it has over 10% fewer called sites than the median, and at least 20
    fewer. It is a false bridge when it is within 5 differences of two samples that are not thin,
    and these are further apart than its two distances together. Costs a row for each thin sample
    and each of its neighbours.
    """
    names, called = distances.names, distances.called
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
    def links_of(span: tuple[int, int]) -> np.ndarray:
        rows = distances.rows(thin[span[0] : span[1]], len(distances), NEAR)
        places, others = np.nonzero((rows <= NEAR) & ~is_thin)
        return np.column_stack([places + span[0], others, rows[places, others]]).astype(np.int32)

    distances.prepare()
    workers = distances.workers
    links = np.concatenate(
        list(workers.map(links_of, spans(0, len(thin), batch_size(len(distances)))))
    )
    is_near = np.bincount(links[:, 1], minlength=len(distances)) > 0
    full = np.flatnonzero(is_near)
    if len(full) < 2:
        return []
    links[:, 1] = np.cumsum(is_near)[links[:, 1]] - 1
    by_full = np.ascontiguousarray(links[np.argsort(links[:, 1], kind="stable")][:, [0, 2]])
    by_thin = np.ascontiguousarray(links[:, 1:])
    full_starts = offsets_of(np.bincount(links[:, 1]))
    thin_starts = offsets_of(np.bincount(links[:, 0], minlength=len(thin)))
    among = distances.take(full)
    among.prepare()
    batches = spans(0, len(full), batch_size(len(full)))
    rows = workers.map(
        lambda span: among.counts(np.arange(*span, dtype=np.int32), len(full)), batches
    )
    found = np.full((len(thin), 3), -1, np.int32)
    for (start, _), batch in zip(batches, rows):
        kernel.mark_bridges(batch, start, full_starts, by_full, thin_starts, by_thin, found)
    return [
        (int(sample), full[one], full[other], apart)
        for sample, (one, other, apart) in zip(thin, found.tolist())
        if one >= 0
    ]
