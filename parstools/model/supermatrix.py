"""Alignments side by side, with all that is needed to write each cell as it was read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from parstools.kernels import runs as run_kernels
from parstools.kernels import sites as site_kernels
from parstools.model.alignment import Alignment
from parstools.model.alphabet import Alphabet, Kind
from parstools.model.check import check_column, check_indexes, require


class Part(NamedTuple):
    """Neighbouring sites of one kind, from one input."""

    kind: Kind
    states: tuple[str, ...] | None  # None for a table, whose sites each have their own
    start: int
    stop: int


@dataclass(eq=False)
class Supermatrix:
    """`alignment` has all the sites, and gives each the states that it had in its own input."""

    alignment: Alignment
    alphabets: list[Alphabet]  # of the parts
    part_of: np.ndarray  # int32 by site, ascending: its place in `alphabets`
    symbols: list[str]  # by code: how the input wrote it, which tells N from a gap; or ""
    numbers: np.ndarray  # int32 by site: its number, from 1, before any site was left out

    def __post_init__(self) -> None:
        check_column("parts", self.part_of, np.int32, self.alignment.site_count)
        check_indexes("parts", self.part_of, len(self.alphabets))
        check_column("numbers", self.numbers, np.int32, self.alignment.site_count)
        require(len(self.symbols) == len(self.alignment.alphabet.sets), "each code needs a symbol")

    @classmethod
    def of(cls, alignment: Alignment) -> "Supermatrix":
        """In sequences, the code of a single symbol is its byte."""
        alphabet, site_count = alignment.alphabet, alignment.site_count
        symbols = [
            chr(code) if alphabet.site_states is None and ord("!") <= code <= ord("~") else ""
            for code in range(len(alphabet.sets))
        ]
        numbers = np.arange(1, site_count + 1, dtype=np.int32)
        return cls(alignment, [alphabet], np.zeros(site_count, np.int32), symbols, numbers)

    def parts(self) -> Iterator[Part]:
        """Those that have sites left."""
        bounds = np.searchsorted(self.part_of, np.arange(len(self.alphabets) + 1)).tolist()
        for alphabet, start, stop in zip(self.alphabets, bounds, bounds[1:]):
            if start < stop:
                states = tuple(alphabet.states) if alphabet.site_states is None else None
                yield Part(alphabet.kind, states, start, stop)

    def is_unknown(self) -> np.ndarray:
        """By code: missing, or "any residue", as N is where a gap is a state."""
        alphabet = self.alignment.alphabet
        return ~alphabet.is_known | (np.isin(self.symbols, ["N", "X"]) & (alphabet.sizes > 1))

    def code_counts(self) -> np.ndarray:
        """How many cells hold each code."""
        own = self.alignment
        return run_kernels.tally(own.starts, own.runs, own.reference, len(self.symbols))

    def used_states(self) -> set[int]:
        """Those that some cell allows."""
        sets = self.alignment.alphabet.sets
        codes = np.flatnonzero(self.code_counts()).tolist()
        return {state for code in codes for state in sets[code]}

    def with_samples(self, is_kept: np.ndarray) -> "Supermatrix":
        if is_kept.all():
            return self
        return replace(self, alignment=self.alignment.take(np.flatnonzero(is_kept)))

    def with_sites(self, is_kept: np.ndarray) -> "Supermatrix":
        """At least one must be kept. A character set that loses all its sites goes."""
        if is_kept.all():
            return self
        whole, kept = self.alignment, np.flatnonzero(is_kept).tolist()
        ranks = np.append(0, np.cumsum(is_kept)).astype(np.int32)
        same_codes = np.arange(len(self.symbols)).astype(np.uint16)
        starts, runs = site_kernels.renumber(whole.starts, whole.runs, ranks, same_codes)
        charsets = {name: ranks[sites[is_kept[sites]]] for name, sites in whole.charsets.items()}
        matrices = [whole.step_matrices[site] for site in kept] if whole.step_matrices else []
        alignment = replace(
            whole,
            alphabet=_at_sites(whole.alphabet, kept),
            reference=whole.reference[is_kept],
            coordinates=whole.coordinates and whole.coordinates.with_sites(is_kept),
            starts=starts,
            runs=runs,
            site_names=whole.site_names and [whole.site_names[site] for site in kept],
            weights=None if whole.weights is None else whole.weights[is_kept],
            ordered=None if whole.ordered is None else whole.ordered[is_kept],
            step_matrices=matrices if any(matrices) else None,
            molecular=None if whole.molecular is None else whole.molecular[is_kept],
            state_labels=whole.state_labels and [whole.state_labels[site] for site in kept],
            charsets={name: sites for name, sites in charsets.items() if len(sites)},
        )
        part_of, numbers = self.part_of[is_kept], self.numbers[is_kept]
        return replace(self, alignment=alignment, part_of=part_of, numbers=numbers)

    def without_excluded_sites(self) -> "Supermatrix":
        weights = self.alignment.weights
        return self if weights is None else self.with_sites(weights > 0)

    def site_labels(self) -> list[str] | None:
        """Each site's name, or "" where a reader has only filled in its number."""
        if self.alignment.site_names is None:
            return None
        numbers = map(str, self.numbers.tolist())
        pairs = zip(self.alignment.site_names, numbers)
        labels = ["" if name == number else name for name, number in pairs]
        return labels if any(labels) else None


def _at_sites(alphabet: Alphabet, sites: list[int]) -> Alphabet:
    if alphabet.site_states is None:
        return alphabet
    site_states = [alphabet.site_states[site] for site in sites]
    most = max(map(len, site_states))
    sets = [states if states and states[-1] < most else () for states in alphabet.sets]
    return Alphabet(alphabet.kind, sets, [], site_states)
