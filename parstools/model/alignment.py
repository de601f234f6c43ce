"""Samples by sites, stored as each sample's differences from one reference row."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from parstools.errors import DataError
from parstools.kernels import runs as run_kernels
from parstools.model.alphabet import MOLECULAR, Alphabet
from parstools.model.analysis import Analysis, StepMatrix
from parstools.model.arrays import first_equals, offsets_of
from parstools.model.check import check_column, check_indexes, require
from parstools.model.coordinates import Coordinates

MOST_SAMPLES = 1 << 23
MOST_SITES = (1 << 31) - 1
_VOTERS = 64  # the first samples, which choose the reference


@dataclass(eq=False)
class Alignment:
    """Sample i is `reference`, overwritten by runs[starts[i]:starts[i + 1]] (see kernels/runs.pxd).

    The reference is a rough consensus. It affects only size and speed: 100,000 genomes from one
    outbreak take megabytes, and a stretch of N is a single run.
    """

    names: list[str]
    alphabet: Alphabet
    reference: np.ndarray  # uint16 code per site
    starts: np.ndarray  # int64, one more than there are samples
    runs: np.ndarray  # uint64
    site_names: list[str] | None = None
    weights: np.ndarray | None = None  # float64 per site; 0 excludes it
    ordered: np.ndarray | None = None  # bool per site: a change costs the gap between its states
    state_labels: list[list[str]] | None = None  # by site and state, such as "absent"; "" if none
    charsets: Mapping[str, np.ndarray] = field(default_factory=dict)  # named lists of sites
    molecular: np.ndarray | None = None  # bool per site: DNA or protein, among discrete sites
    synonyms: Mapping[str, str] = field(default_factory=dict)  # what else a tree may call a sample
    step_matrices: list[StepMatrix | None] | None = None  # by site; an ordered site has none
    analysis: Analysis = field(default_factory=Analysis)
    coordinates: Coordinates | None = None  # where the sites lie in a genome, if that is known

    def __post_init__(self) -> None:
        sites, codes = len(self.reference), len(self.alphabet.sets)
        check_column("the reference", self.reference, np.uint16, sites)
        check_indexes("the reference's codes", self.reference, codes)
        check_column("starts", self.starts, np.int64, len(self) + 1)
        check_column("runs", self.runs, np.uint64, int(self.starts[-1]))
        require(
            self.starts[0] == 0 and (np.diff(self.starts) >= 0).all(), "starts must rise from 0"
        )
        sites_reached, codes_reached = run_kernels.reach(self.runs)
        require(
            sites_reached <= sites and codes_reached <= codes, "a run lies outside the alignment"
        )
        require(self.site_names is None or len(self.site_names) == sites, "each site needs a name")
        require(
            self.state_labels is None or len(self.state_labels) == sites, "each site needs labels"
        )
        require(
            self.step_matrices is None or len(self.step_matrices) == sites,
            "step matrices are listed by site",
        )
        require(self.coordinates is None or len(self.coordinates) == sites, "sites need positions")
        if self.weights is not None:
            check_column("weights", self.weights, np.float64, sites)
            require((self.weights >= 0).all(), "weights must be numbers from 0 up")
        if self.ordered is not None:
            check_column("ordered", self.ordered, np.bool_, sites)
        if self.molecular is not None:
            check_column("molecular", self.molecular, np.bool_, sites)

    @classmethod
    def from_codes(cls, names: list[str], alphabet: Alphabet, codes: np.ndarray) -> "Alignment":
        """From a uint8 or uint16 array of samples by sites."""
        codes = np.ascontiguousarray(codes)
        reference = run_kernels.vote(codes[:_VOTERS], (alphabet.sizes != 1).view(np.uint8))
        counts, runs = run_kernels.encode(codes, reference)
        return cls(names, alphabet, reference.astype(np.uint16), offsets_of(counts), runs)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def site_count(self) -> int:
        return len(self.reference)

    def for_kernels(self) -> run_kernels.RunRows:
        return run_kernels.RunRows(self.starts, self.runs, self.reference, *self.alphabet.arrays)

    def site_number(self, site: int) -> int:
        """From 1. In a genome it is the position on the site's chromosome."""
        return site + 1 if self.coordinates is None else int(self.coordinates.positions[site])

    def site_name(self, site: int) -> str:
        if self.coordinates is not None and self.site_names is None:
            return self.coordinates.name_of(site)
        return str(site + 1) if self.site_names is None else self.site_names[site]

    def can_be_ordered(self) -> np.ndarray:
        """By site. Bases and amino acids lie on no scale."""
        if self.molecular is not None:
            return ~self.molecular
        return np.full(self.site_count, self.alphabet.kind not in MOLECULAR)

    def columns(self, sites: np.ndarray) -> np.ndarray:
        """The codes at these sites, which must be ascending: a uint16 array of sites by samples."""
        ranks = np.zeros(self.site_count + 1, np.int32)
        ranks[sites + 1] = 1
        columns = np.repeat(self.reference[sites, None], len(self), axis=1)
        run_kernels.overlay(self.starts, self.runs, np.cumsum(ranks, dtype=np.int32), columns)
        return columns

    def take(self, samples: np.ndarray) -> "Alignment":
        """These samples, in this order."""
        counts = np.diff(self.starts)[samples]
        starts = offsets_of(counts)
        picked = np.repeat(self.starts[samples] - starts[:-1], counts) + np.arange(starts[-1])
        names = [self.names[sample] for sample in samples.tolist()]
        analysis = self.analysis
        if any(analysis):
            analysis = analysis.renamed(dict(zip(names, names)))
        return replace(self, names=names, starts=starts, runs=self.runs[picked], analysis=analysis)

    def with_ordering(self, ordered: np.ndarray) -> "Alignment":
        """An order replaces a site's step matrix."""
        matrices = self.step_matrices or []
        matrices = [None if is_ordered else own for own, is_ordered in zip(matrices, ordered)]
        return replace(self, ordered=ordered, step_matrices=matrices if any(matrices) else None)

    def count_cells(self, marked_codes: np.ndarray) -> np.ndarray:
        """For each sample, the number of its cells whose code is marked."""
        before = offsets_of(marked_codes[self.reference])
        return run_kernels.count_marked(self.starts, self.runs, marked_codes.view(np.uint8), before)

    def first_of_each_name(self) -> np.ndarray:
        """For each sample, the first that has its name, and so must have its sequence."""
        firsts = first_equals(self.names)
        for sample in np.flatnonzero(firsts != np.arange(len(self))).tolist():
            if not np.array_equal(self._runs_of(sample), self._runs_of(firsts[sample])):
                raise DataError(
                    f"'{self.names[sample]}' is in both inputs with different sequences; rename one"
                )
        return firsts

    def _runs_of(self, sample: int) -> np.ndarray:
        return self.runs[self.starts[sample] : self.starts[sample + 1]]

    def row(self, sample: int) -> np.ndarray:
        row = self.reference.copy()
        ranks = np.arange(self.site_count + 1, dtype=np.int32)
        run_kernels.overlay(self.starts[sample : sample + 2], self.runs, ranks, row[:, None])
        return row
