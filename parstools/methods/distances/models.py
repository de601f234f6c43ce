"""Counts of differences, and the distances that models of substitution make of them."""

from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from parstools.errors import DataError
from parstools.kernels.distances import models as kernel
from parstools.kernels.distances.missing import count_lacked_by_both, mark_undefined
from parstools.kernels.distances.survey import first_with_same_runs
from parstools.methods.distances.hamming import Hamming
from parstools.methods.errors import NoSites, UnsuitableModel, WeightedCharacters
from parstools.model.alignment import Alignment
from parstools.model.distances import Distances, undefined_in
from parstools.model.supermatrix import Supermatrix
from parstools.workers import Workers

Model = Literal["count", "p", "jc69", "k80"]
_ALPHABET_SIZES = {"dna": 4, "protein": 20}


class AlignmentDistances(Distances):
    """Each pair is compared at the sites that are called in both. With none, it has no distance.

    `p` is the share of those sites that differ; `jc69` (Jukes and Cantor 1969) and `k80`
    (Kimura 1980) correct it for repeated changes, and have no value at saturation.
    """

    def __init__(
        self, alignment: Alignment, model: Model = "count", workers: Workers | None = None
    ) -> None:
        kind = alignment.alphabet.kind
        if (model == "jc69" and kind not in _ALPHABET_SIZES) or (model == "k80" and kind != "dna"):
            raise UnsuitableModel(f"the model {model} does not suit {kind} data")
        self.alignment = _included_sites(alignment)
        self.model = model
        self.workers = workers or Workers()
        self.names = alignment.names
        self.dtype = np.int32 if model == "count" else np.float64
        self.called = self.alignment.count_cells(alignment.alphabet.sizes > 0).astype(np.int32)
        self._emptiest = np.argsort(self.called).astype(np.int32)
        self.all_overlap = bool(self.called[self._emptiest[:2]].sum() > self.alignment.site_count)

    @cached_property
    def _engines(self) -> list[Hamming]:
        recoded = [_purines_and_pyrimidines(self.alignment)] if self.model == "k80" else []
        return list(map(Hamming, [self.alignment, *recoded]))

    def prepare(self) -> None:
        for engine in self._engines:
            engine.build(self.workers)

    def has_planes(self) -> bool:
        """Whether some sites vary too much for the index."""
        return self._engines[0].has_planes

    def counts(self, samples: np.ndarray, width: int, limit: float = np.inf) -> np.ndarray:
        """Differences alone, so 0 for a pair that has no site in common."""
        self.prepare()
        return self._engines[0].rows(samples, width, limit)

    def overlaps(self, samples: np.ndarray, width: int) -> np.ndarray:
        return self._engines[0].missing.overlaps(
            samples, width, self.called, self.alignment.site_count
        )

    def shared_sites(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The overlaps of some pairs alone."""
        lacked = count_lacked_by_both(self._engines[0].missing, ones, others)
        return lacked + self.called[ones] + self.called[others] - self.alignment.site_count

    def _defined_counts(
        self, samples: np.ndarray, width: int, limit: float, dtype: type
    ) -> np.ndarray:
        engine, sites = self._engines[0], self.alignment.site_count
        rows = engine.rows(samples, width, limit, dtype)
        if not self.all_overlap:
            undefined = undefined_in(rows)
            mark_undefined(
                engine.missing, rows, samples, self.called, self._emptiest, sites, undefined
            )
        return rows

    def narrow_rows(self, samples: np.ndarray, width: int, limit: float = np.inf) -> np.ndarray:
        if self.model != "count":
            return self.rows(samples, width, limit)
        self.prepare()
        return self._defined_counts(samples, width, limit, self._engines[0].narrowest)

    def rows(self, samples: np.ndarray, width: int, limit: float = np.inf) -> np.ndarray:
        self.prepare()
        if self.model == "count":
            return self._defined_counts(samples, width, limit, np.int32)
        rows = self._corrected(samples, width)
        own = np.flatnonzero(samples < width)
        rows[own, samples[own]] = 0
        return rows

    def _corrected(self, samples: np.ndarray, width: int) -> np.ndarray:
        counts, overlaps = self.counts(samples, width), self.overlaps(samples, width)
        if self.model == "k80":
            transversions = self._engines[1].rows(samples, width)
            mixed = kernel.proportions(2 * counts - transversions, overlaps)
            across = kernel.proportions(transversions, overlaps)
            kernel.unsaturate(mixed, 1)
            kernel.unsaturate(across, 0.5)
            return mixed / 2 + across / 4
        shares = kernel.proportions(counts, overlaps)
        if self.model == "jc69":
            ceiling = 1 - 1 / _ALPHABET_SIZES[self.alignment.alphabet.kind]
            kernel.unsaturate(shares, ceiling)
            shares *= ceiling
        return shares

    def first_twins(self) -> np.ndarray:
        firsts = first_with_same_runs(self.alignment.for_kernels())
        return np.where(self.called > 0, firsts, np.arange(len(self)))

    def take(self, samples: np.ndarray) -> "AlignmentDistances":
        return AlignmentDistances(self.alignment.take(samples), self.model, self.workers)

    def undefined_error(self, first: int, second: int) -> DataError:
        pair = f"'{self.names[first]}' and '{self.names[second]}'"
        if self.overlaps(np.array([first], np.int32), len(self))[0, second]:
            return UnsuitableModel(f"{pair} are too far apart for the model {self.model}")
        return DataError(
            f"{pair} have no called site in common, so no distance; remove one of them"
        )


def _included_sites(alignment: Alignment) -> Alignment:
    weights = np.ones(alignment.site_count) if alignment.weights is None else alignment.weights
    sites = np.flatnonzero(weights)
    is_ordered = alignment.ordered is not None and alignment.ordered[sites].any()
    has_costs = alignment.step_matrices and any(alignment.step_matrices[site] for site in sites)
    if (weights[sites] != 1).any() or is_ordered or has_costs:
        raise WeightedCharacters(
            "the file weights or orders its characters, or gives them costs, "
            "and distances count every difference once"
        )
    if not len(sites):
        raise NoSites("the file excludes every site")
    if len(sites) == alignment.site_count:
        return alignment
    return Supermatrix.of(alignment).with_sites(weights > 0).alignment


def _purines_and_pyrimidines(alignment: Alignment) -> Alignment:
    """Recoded so that only transversions are differences."""
    alphabet = alignment.alphabet
    if alphabet.site_states is not None:
        raise UnsuitableModel("the model k80 needs sequences, not a table")
    classes = [
        0 if state.upper() in "AG" else 1 if state.upper() in "CTU" else 2 + number
        for number, state in enumerate(alphabet.states)
    ]
    sets = [tuple(sorted({classes[state] for state in states})) for states in alphabet.sets]
    return replace(
        alignment, alphabet=replace(alphabet, sets=sets, states=["R", "Y", *alphabet.states])
    )
