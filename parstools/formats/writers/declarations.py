"""What NEXUS and TNT both declare about their sites, each in its own words."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from parstools.formats.writers.coding import GAP, SCALE, Stretch
from parstools.formats.writers.errors import MixedGaps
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
        yield np.format_float_positional(value, trim="-"), own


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
