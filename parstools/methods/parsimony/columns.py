"""The unordered columns that an alignment's variable sites amount to."""

from collections.abc import Iterator
from dataclasses import dataclass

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


def batches(alignment: Alignment, sites: np.ndarray) -> Iterator[Columns]:
    ordered = np.zeros(len(sites), bool) if alignment.ordered is None else alignment.ordered[sites]
    plain = sites[~ordered]
    steps = np.full(len(plain), -1)
    yield Columns(alignment.columns(plain), alignment.alphabet, plain, steps, np.ones(len(plain)))
    if ordered.any():
        for site, codes in zip(sites[ordered].tolist(), alignment.columns(sites[ordered])):
            yield _steps_of(alignment, site, codes)


def _positions(alignment: Alignment, site: int) -> np.ndarray:
    """Where each state of an ordered site lies on its scale; NaN if it has no place there."""
    states = alignment.alphabet.states_at(site)
    if alignment.alphabet.kind == "discrete":
        return np.array([at if state.isalnum() else np.nan for at, state in enumerate(states)])
    return np.array([from_text(state.encode()) for state in states], float)


def _steps_of(alignment: Alignment, site: int, codes: np.ndarray) -> Columns:
    sets, names = alignment.alphabet.sets, alignment.alphabet.states_at(site)
    positions = _positions(alignment, site)
    lowest, highest = np.zeros(len(sets), int), np.full(len(sets), len(names))
    used = [code for code in np.flatnonzero(np.bincount(codes)).tolist() if sets[code]]
    for code in used:
        states = sets[code]
        lowest[code], highest[code] = states[0], states[-1]
        if not np.isfinite(positions[list(states)]).all():
            problem = "has no place in an order; code the states as numbers"
        elif states[-1] - states[0] >= len(states):
            problem = "skips a state; fill the gap, or write '?'"
        else:
            continue
        cell = "/".join(names[state] for state in states)
        raise DataError(
            f"site {alignment.site_name(site)} is ordered, but '{cell}' in "
            f"'{alignment.names[np.argmax(codes == code)]}' {problem}, or leave the site unordered"
        )
    steps = np.arange(lowest[used].min(), highest[used].max()) if used else np.arange(0)
    below, above = highest[codes] <= steps[:, None], lowest[codes] > steps[:, None]
    binary = np.where(below, 0, np.where(above, 1, 2)).astype(np.uint16)
    sizes = np.round(positions[steps + 1] - positions[steps], 12)
    return Columns(binary, BINARY, np.full(len(steps), site), steps, sizes)
