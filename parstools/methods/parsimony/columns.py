"""The unordered columns that an alignment's variable sites amount to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from parstools.errors import DataError
from parstools.kernels import runs
from parstools.kernels.text.numbers import from_text
from parstools.model.alignment import Alignment
from parstools.model.alphabet import BINARY, Alphabet


@dataclass
class Columns:
    """A batch of columns. An ordered site is one binary column for each step between its states
    (additive binary coding; Farris, Kluge and Eckardt 1970)."""

    codes: np.ndarray  # uint16, columns by samples
    alphabet: Alphabet
    sites: np.ndarray
    steps: np.ndarray  # the state just below the step; -1 for an unordered site
    sizes: np.ndarray  # what a change costs, before the site's weight


def variable_sites(alignment: Alignment) -> np.ndarray:
    """The sites not excluded at which some sample has a state set other than the reference's."""
    called = alignment.alphabet.sizes > 0
    variable = runs.coverage(alignment.runs, called.view(np.uint8), alignment.site_count) > 0
    return np.flatnonzero(variable & (True if alignment.weights is None else alignment.weights > 0))


def unordered(codes: np.ndarray, alphabet: Alphabet, sites: np.ndarray) -> Columns:
    return Columns(codes, alphabet, sites, np.full(len(sites), -1), np.ones(len(sites)))


def batches(alignment: Alignment, sites: np.ndarray) -> Iterator[Columns]:
    ordered = np.zeros(len(sites), bool) if alignment.ordered is None else alignment.ordered[sites]
    plain = sites[~ordered]
    yield unordered(alignment.columns(plain), alignment.alphabet, plain)
    if ordered.any():
        for site, codes in zip(sites[ordered].tolist(), alignment.columns(sites[ordered])):
            yield _steps_of(alignment, site, codes)


def as_unordered(alignment: Alignment, sites: np.ndarray) -> Alignment:
    """The columns of these sites, as an alignment of weighted sites. It takes a cell of memory
    for each, so it is for small matrices."""
    plain, *ordered = batches(alignment, sites)
    sets = alignment.alphabet.sets
    alphabet = Alphabet(
        "discrete", sets + BINARY.sets, [""] * (max(map(max, filter(None, sets))) + 2)
    )
    codes = np.concatenate([plain.codes, *(own.codes + np.uint16(len(sets)) for own in ordered)])
    by_site = np.ones(alignment.site_count) if alignment.weights is None else alignment.weights
    weights = np.concatenate([own.sizes * by_site[own.sites] for own in (plain, *ordered)])
    return replace(Alignment.from_codes(alignment.names, alphabet, codes.T), weights=weights)


def ordered_with_skips(alignment: Alignment, sites: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Those of the sites that no columns can stand for, each with its codes."""
    if alignment.ordered is None:
        return
    sets = alignment.alphabet.sets
    skips = np.array([bool(own) and own[-1] - own[0] >= len(own) for own in sets])
    if skips.any():
        ordered = sites[alignment.ordered[sites]]
        for site, codes in zip(ordered.tolist(), alignment.columns(ordered)):
            if skips[codes].any():
                yield site, codes


def _used_codes(alignment: Alignment, codes: np.ndarray) -> list[int]:
    sets = alignment.alphabet.sets
    return [code for code in np.flatnonzero(np.bincount(codes)).tolist() if sets[code]]


def positions_at(alignment: Alignment, site: int, codes: np.ndarray) -> np.ndarray:
    """Where each state of an ordered site lies on its scale. Those in `codes` must have a place."""
    sets, names = alignment.alphabet.sets, alignment.alphabet.states_at(site)
    if alignment.alphabet.kind == "discrete":
        positions = np.where([name.isalnum() for name in names], np.arange(len(names)), np.nan)
    else:
        positions = np.array([from_text(name.encode()) for name in names], float)
    for code in _used_codes(alignment, codes):
        if not np.isfinite(positions[list(sets[code])]).all():
            cell = "/".join(names[state] for state in sets[code])
            raise DataError(
                f"site {alignment.site_name(site)} is ordered, but '{cell}' in "
                f"'{alignment.names[np.argmax(codes == code)]}' has no place in an order; "
                "code the states as numbers, or leave the site unordered"
            )
    return positions


def _steps_of(alignment: Alignment, site: int, codes: np.ndarray) -> Columns:
    sets, positions = alignment.alphabet.sets, positions_at(alignment, site, codes)
    lowest, highest = np.zeros(len(sets), int), np.full(len(sets), len(positions))
    used = _used_codes(alignment, codes)
    for code in used:
        lowest[code], highest[code] = sets[code][0], sets[code][-1]
    steps = np.arange(lowest[used].min(), highest[used].max()) if used else np.arange(0)
    below, above = highest[codes] <= steps[:, None], lowest[codes] > steps[:, None]
    binary = np.where(below, 0, np.where(above, 1, 2)).astype(np.uint16)
    sizes = np.round(positions[steps + 1] - positions[steps], 12)
    return Columns(binary, BINARY, np.full(len(steps), site), steps, sizes)
