"""What becomes of samples whose unknown sites would join clusters that are far apart."""

from typing import Literal, NamedTuple

import numpy as np

from parstools.errors import DataError, listing
from parstools.methods.distances import filling
from parstools.methods.distances.models import AlignmentDistances
from parstools.methods.errors import IncompleteSamples, NothingCalled
from parstools.model.distances import triangle_batches

# `mend` fills the false bridges alone, and `fill` every sample.
Treatment = Literal["mend", "keep", "fill", "drop"]
_MENDED_KINDS = ("dna", "protein", "alleles")
_NONE = np.empty(0, np.int64)


class Treated(NamedTuple):
    """Samples are numbered as in the input."""

    distances: AlignmentDistances
    kept: np.ndarray  # the samples that the distances are among
    filled: np.ndarray = _NONE
    fragments: np.ndarray = _NONE  # filled, though under half as full as the fullest
    unmended: np.ndarray = _NONE  # false bridges among traits, which are filled only on request


def treat(distances: AlignmentDistances, treatment: Treatment) -> Treated:
    """Only counts have false bridges. A sample with no called site can only be kept or dropped."""
    everyone = np.arange(len(distances))
    if treatment == "keep":
        return Treated(distances, everyone)
    alignment, workers = distances.alignment, distances.workers
    called = filling.called_sites(alignment)
    if treatment == "drop":
        return _drop(distances, called)
    if not called.all():
        raise _refusal(distances, np.flatnonzero(called == 0), "has no called site")
    is_fragment = 2 * called < called.max()
    if treatment == "fill":
        incomplete = np.flatnonzero(called < alignment.site_count)
        if len(incomplete):
            filled = filling.Completion(alignment, called, workers).filled()
            distances = AlignmentDistances(filled, distances.model, workers)
        return Treated(distances, everyone, incomplete, np.flatnonzero(is_fragment))
    if not _may_have_bridges(distances, called):
        return Treated(distances, everyone)
    completion = filling.Completion(alignment, called, workers)
    bridges = completion.false_bridges()
    if not len(bridges) or alignment.alphabet.kind not in _MENDED_KINDS:
        return Treated(distances, everyone, unmended=bridges)
    if len(fragments := bridges[is_fragment[bridges]]):
        raise _refusal(
            distances,
            fragments,
            f"would falsely link distant samples, and has only {called[fragments[0]]} called "
            f"sites, too few to be filled (the fullest sample has {called.max()})",
        )
    mended = AlignmentDistances(completion.filled(bridges), distances.model, workers)
    return Treated(mended, everyone, bridges)


def _refusal(distances: AlignmentDistances, samples: np.ndarray, fault: str) -> IncompleteSamples:
    first, *others = (distances.names[sample] for sample in samples.tolist())
    likewise = f"; likewise {listing(others)}" if others else ""
    return IncompleteSamples(f"'{first}' {fault}{likewise}")


def _drop(distances: AlignmentDistances, called: np.ndarray) -> Treated:
    kept = np.flatnonzero(called)
    if not len(kept):
        raise NothingCalled("no sample has a called site")
    if len(kept) < len(called):
        distances, called = distances.take(kept), called[kept]
    if _may_have_bridges(distances, called):
        bridges = filling.Completion(distances.alignment, called, distances.workers).false_bridges()
        if len(bridges) == len(kept):
            raise DataError("every sample is a false bridge, so none would be left; fill them")
        if len(bridges):
            rest = np.delete(np.arange(len(kept)), bridges)
            distances, kept = distances.take(rest), kept[rest]
    return Treated(distances, kept)


def _may_have_bridges(distances: AlignmentDistances, called: np.ndarray) -> bool:
    """Whether a sample with enough unknown sites is near another. Divergent data have none, and
    bit planes show that sooner than they could be completed."""
    is_suspect = distances.alignment.site_count - called > filling.MARGIN
    if distances.model != "count" or not is_suspect.any():
        return False
    if not distances.has_planes():
        return True

    def has_near_suspect(start: int, stop: int) -> bool:
        rows = distances.counts(np.arange(start, stop, dtype=np.int32), stop, filling.NEAR)
        samples, others = np.divmod(np.flatnonzero(rows <= filling.NEAR), stop)
        samples += start
        return bool(((is_suspect[samples] | is_suspect[others]) & (samples != others)).any())

    batches = triangle_batches(0, len(distances))
    return any(distances.map_batches(has_near_suspect, batches, distances.workers))
