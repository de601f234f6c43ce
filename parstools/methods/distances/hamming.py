"""Hamming counts, with each site handled in the way that is cheaper for it."""

from typing import NamedTuple

import numpy as np

from parstools import kernels
from parstools.kernels.arrays import aligned
from parstools.kernels.distances import rare, survey, tiles, tiling
from parstools.kernels.distances.missing import MissingCells
from parstools.kernels.runs import RunRows
from parstools.model.alignment import Alignment
from parstools.model.arrays import offsets_of, records
from parstools.workers import Workers, spans

_TILE = tiling.SAMPLES_IN_TILE
_STRETCH = 64  # sites, as one word has bits
# How many pairs the bit planes settle at one site in the time of one look-up in the index.
_PAIRS_PER_LOOKUP = 700 if kernels.target == "avx512" else 250
_LOOKUPS_PER_RUN = 10  # what building the index costs
_STRETCHES_PER_CHECK = 7  # against a limit; as many as the kernel's adders take at once
_TILES_PER_TASK = 32
_NO_LIMIT = -1


class _Sites(NamedTuple):
    contents: np.ndarray  # see kernels/distances/layouts.pxd
    called: np.ndarray  # how many cells in runs
    missing: np.ndarray


class Hamming:
    """The number of sites at which two samples' state sets are disjoint.

    Sites where no two samples differ are dropped. Sites where few leave the reference are rare, and
    go into an index, at a cost of (those few)^2. The rest are common, and become bit planes, at
    samples^2 / 512 each.
    """

    def __init__(self, alignment: Alignment, workers: Workers) -> None:
        rows = alignment.for_kernels()
        sites = _Sites(*survey.survey(rows))
        self.missing = MissingCells(rows, sites.missing.any())
        varies = (sites.contents["lowest"] < sites.contents["highest"]) & (sites.called > 0)
        is_rare = self._choose_rare(alignment, sites, varies)
        differ = _disjoint_codes(alignment.alphabet.sets[: rare.CODES_IN_INDEX])
        self._rare = rare.RareSites(rows, offsets_of(sites.called * is_rare), differ, self.missing)
        is_common = varies & ~is_rare
        self._common = None
        if is_common.any():
            self._common = _CommonSites(alignment, rows, sites, is_common, workers)

    def _choose_rare(self, alignment: Alignment, sites: _Sites, varies: np.ndarray) -> np.ndarray:
        pairs, reference = len(alignment) ** 2, alignment.reference
        missing_nearby = np.repeat(np.diff(self.missing.window_starts), _STRETCH)[: len(reference)]
        lookups = sites.called * (sites.called + sites.missing + missing_nearby.astype(float))
        is_rare = varies & (lookups * _PAIRS_PER_LOOKUP < pairs)
        is_rare &= (alignment.alphabet.sizes[reference] == 1) & (
            sites.contents["has_wide_code"] == 0
        )
        building = _LOOKUPS_PER_RUN * _PAIRS_PER_LOOKUP * len(alignment.runs)
        return is_rare & (int(is_rare.sum()) * pairs > building)

    def rows(self, samples: np.ndarray, width: int, limit: float = np.inf) -> np.ndarray:
        counts = self._rare.rows(samples, width)
        if self._common and width:
            self._common.add_to(counts, samples, limit)
        return counts


def _disjoint_codes(sets: list[tuple[int, ...]]) -> np.ndarray:
    """For each two codes, whether both are called and have no state in common."""
    is_called = np.array([bool(states) for states in sets])
    table = np.outer(is_called, is_called).astype(np.uint8)
    holders: dict[int, list[int]] = {}
    for code, states in enumerate(sets):
        for state in states:
            holders.setdefault(state, []).append(code)
    for codes in holders.values():
        table[np.ix_(codes, codes)] = 0
    return table


class _CommonSites:
    """Tiles of bit planes, as kernels/distances/layouts.pxd describes them."""

    def __init__(
        self,
        alignment: Alignment,
        rows: RunRows,
        sites: _Sites,
        is_common: np.ndarray,
        workers: Workers,
    ) -> None:
        common = np.flatnonzero(is_common)
        reference_sizes = alignment.alphabet.sizes[alignment.reference[common]]
        has_missing = bool(sites.missing[common].any() or (reference_sizes == 0).any())
        places = _coded_places(common, sites.contents[common], has_missing)
        self._groups, blank = _lay_out(places)
        self._short_groups = _shortened(self._groups, _STRETCHES_PER_CHECK)
        self._width = len(blank)
        self._tiles = aligned(-(-len(alignment) // _TILE) * self._width, _TILE)
        ranks = offsets_of(is_common).astype(np.int32)
        workers.each(
            lambda span: tiling.fill_tiles(rows, places, ranks, blank, self._tiles, *span),
            spans(0, len(alignment), _TILES_PER_TASK * _TILE),
        )

    def add_to(self, counts: np.ndarray, samples: np.ndarray, limit: float) -> None:
        if 0 <= limit <= np.iinfo(np.int32).max:
            groups, bound = self._short_groups, int(limit)
        else:
            groups, bound = self._groups, _NO_LIMIT
        tiles.add_common(counts, samples, self._tiles, self._width, groups, bound)


def _coded_places(sites: np.ndarray, contents: np.ndarray, has_missing: bool) -> np.ndarray:
    """Each site's Place, with the coding that takes fewest planes, but as yet no word or bit."""
    has_sets, highest = contents["has_set"] > 0, contents["highest"]
    has_two_states = (np.bitwise_count(contents["state_bits"]) <= 2) & (
        highest < survey.LAST_STATE_BIT
    )
    digits = np.where(has_two_states, 1, np.frexp(highest)[1])
    binary = tiling.CODINGS["masked" if has_missing else "binary"]
    return records(
        tiling.PLACE,
        site=sites,
        first_word=0,
        bit=0,
        depth=np.where(has_sets, highest + 1, digits),
        coding=np.where(has_sets, tiling.CODINGS["one hot"], binary),
        lowest=contents["lowest"],
    )


def _lay_out(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the places their words and bits. Returns the Groups, and a row that has no site yet."""
    depths, codings = places["depth"], places["coding"]
    groups = []
    blank: list[int] = []
    for depth, coding in sorted(set(zip(depths.tolist(), codings.tolist())), reverse=True):
        members = np.flatnonzero((depths == depth) & (codings == coding))
        planes, stretches = tiling.planes_for(depth, coding), -(-len(members) // _STRETCH)
        stretch, places["bit"][members] = np.divmod(np.arange(len(members)), _STRETCH)
        places["first_word"][members] = len(blank) + stretch * planes
        groups.append((len(blank), stretches, depth, coding))
        blank += [0] * (planes * stretches)
        if coding == tiling.CODINGS["one hot"]:  # the bits left over must share a state
            blank[-1] = 2**_STRETCH - 2 ** (len(members) % _STRETCH or _STRETCH)
    return np.array(groups, tiling.GROUP), np.array(blank, np.uint64)


def _shortened(groups: np.ndarray, most_stretches: int) -> np.ndarray:
    parts = [
        (first_word + start * tiling.planes_for(depth, coding), stop - start, depth, coding)
        for first_word, stretches, depth, coding in groups.tolist()
        for start, stop in spans(0, stretches, most_stretches)
    ]
    return np.array(parts, tiling.GROUP)
