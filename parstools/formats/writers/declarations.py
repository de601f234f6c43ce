"""What NEXUS and TNT both declare about their sites, each in its own words."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from parstools.formats.writers.coding import GAP, SCALE, Stretch
from parstools.formats.writers.errors import MixedGaps
from parstools.model.analysis import sites_by_matrix
from parstools.model.supermatrix import Supermatrix


class Block(NamedTuple):
    """Neighbouring sites of one kind."""

    kind: str
    start: int
    stop: int


class Labels(NamedTuple):
    site: int
    name: str  # or ""
    states: list[str]  # by symbol, up to the last that has a label; "" for those that have none


class Costs(NamedTuple):
    """A step matrix, in the symbols that its sites are written with."""

    name: str
    symbols: tuple[str, ...]
    rows: list[list[str]]
    sites: np.ndarray


def blocks(stretches: list[Stretch]) -> list[Block]:
    groups = (list(group) for _, group in groupby(stretches, lambda stretch: stretch.kind))
    return [Block(group[0].kind, group[0].start, group[-1].stop) for group in groups]


def site_list(sites: np.ndarray, first_number: int, dash: str) -> str:
    """Such as 1-5 9."""
    numbers = np.unique(sites) + first_number
    breaks = np.flatnonzero(np.diff(numbers) > 1)
    firsts, lasts = numbers[np.append(0, breaks + 1)], numbers[np.append(breaks, -1)]
    return " ".join(
        str(first) if first == last else f"{first}{dash}{last}"
        for first, last in zip(firsts.tolist(), lasts.tolist())
    )


def weight_groups(matrix: Supermatrix) -> Iterator[tuple[str, np.ndarray]]:
    """Each weight but 0 and 1, without an exponent, and its sites."""
    if (weights := matrix.alignment.weights) is None:
        return
    sites = np.flatnonzero((weights != 0) & (weights != 1))
    sites = sites[np.argsort(weights[sites], kind="stable")]
    values, starts = np.unique(weights[sites], return_index=True)
    for value, own in zip(values, np.split(sites, starts[1:])):
        yield number(value), own


def number(value: float) -> str:
    return np.format_float_positional(value, trim="-")


def step_matrices(matrix: Supermatrix, stretches: list[Stretch]) -> Iterator[Costs]:
    starts = [stretch.start for stretch in stretches]
    for own, sites in sites_by_matrix(matrix.alignment.step_matrices).items():
        sites_by_symbols: dict[tuple[str, ...], list[int]] = {}
        for at, within in groupby(sites, lambda site: bisect_right(starts, site) - 1):
            symbol_of = dict(zip(stretches[at].states, stretches[at].symbols))
            symbols = tuple(symbol_of[state] for state in own.states)
            sites_by_symbols.setdefault(symbols, []).extend(within)
        rows = [list(map(number, row)) for row in own.costs]
        for symbols, own_sites in sites_by_symbols.items():
            yield Costs(own.name, symbols, rows, np.array(own_sites))


def excluded_sites(matrix: Supermatrix) -> np.ndarray:
    weights = matrix.alignment.weights
    return np.empty(0, int) if weights is None else np.flatnonzero(weights == 0)


def ordered_sites(matrix: Supermatrix) -> np.ndarray:
    ordered = matrix.alignment.ordered
    return np.empty(0, int) if ordered is None else np.flatnonzero(ordered)


def gap_is_state(matrix: Supermatrix, stretches: list[Stretch], title: str) -> bool:
    if not any(stretch.has_gap_state for stretch in stretches):
        return False
    cells = zip(matrix.alignment.alphabet.sets, matrix.symbols, matrix.code_counts())
    if any(count and not states and symbol == GAP for states, symbol, count in cells):
        raise MixedGaps(f"in {title}, a gap cannot be a state at some sites and missing at others")
    return True


def labels(
    matrix: Supermatrix, stretches: list[Stretch], lose: Callable[[str], None], scale: str = SCALE
) -> Iterator[Labels]:
    """Of each site that has any. A state that got a new symbol is labelled with its old one."""
    names, given = matrix.site_labels(), matrix.alignment.state_labels
    for stretch in stretches:
        pairs = zip(stretch.states, stretch.symbols)
        old = ["" if state == symbol else state for state, symbol in pairs]
        if not (names or given or any(old)):
            continue
        for site in range(stretch.start, stretch.stop):
            by_symbol = dict(zip(stretch.symbols, old))
            if given and stretch.kind == "discrete":
                by_symbol |= {own: text for own, text in zip(stretch.symbols, given[site]) if text}
            elif given and any(given[site]):
                lose("labels for bases or amino acids")
            states = [by_symbol.get(symbol, "") for symbol in scale]
            while states and not states[-1]:
                states.pop()
            name = names[site] if names else ""
            if name or states:
                yield Labels(site, name, states)
