"""Hamming counts, with each site handled in the way that is cheaper for it."""

import numpy as np

from parstools import kernels
from parstools.kernels.arrays import aligned
from parstools.kernels.distances import survey, tiles, tiling
from parstools.kernels.distances.index import SiteIndex
from parstools.kernels.distances.sums import write_counts
from parstools.methods.distances import index
from parstools.model.alignment import Alignment
from parstools.model.arrays import offsets_of, records
from parstools.workers import Workers, spans

_TILE = tiling.SAMPLES_IN_TILE
_STRETCH = 64  # sites, as one word has bits
# How many pairs the bit planes settle at one site in the time of one look-up in the index.
_PAIRS_PER_LOOKUP = 700 if kernels.target == "avx512" else 250
_LOOKUPS_PER_RUN, _LOOKUPS_PER_CELL = 10, 15  # what building the index costs
_SITES_PER_PAIR = 700  # what having any planes costs, since rows are then no longer bytes
# Where counts pass a byte, a row takes hundreds of columns, and each is this many times as dear.
_UNCACHED_COLUMN = 5
_SHALLOW, _DEEP_PLANE = 2, 0.75  # beyond DNA's two planes, what each costs
_STRETCHES_PER_CHECK = 7  # against a limit; as many as the kernel's adders take at once
_TILES_PER_TASK = 32
_NO_LIMIT = -1


def count_type(*alignments: Alignment) -> type:
    """Bytes, if no count between these alignments' samples can reach 255."""
    most = max(survey.most_called_in_runs(each.for_kernels()) for each in alignments)
    return np.uint8 if 2 * most < np.iinfo(np.uint8).max else np.int32


class Hamming:
    """The number of sites at which two samples' state sets are disjoint.

    Sites where no two samples differ are dropped. Sites where few leave the reference are rare, and
    go into an index, at a cost of (those few)^2. The rest are common, and become bit planes, at
    samples^2 / 512 each. If the common sites cost little more in the index, they go there too.
    """

    def __init__(self, alignment: Alignment) -> None:
        self._alignment = alignment
        self.sites = sites = index.Sites.of(alignment)
        self.missing = sites.missing_cells
        has_two_states = sites.contents["lowest"] < sites.contents["highest"]
        self._varies = has_two_states & (sites.called > 0)
        in_index = count_type(alignment)
        self._is_indexed = _choose_indexed(alignment, sites, self._varies, in_index is np.uint8)
        self._is_common = self._varies & ~self._is_indexed
        self.has_planes = bool(self._is_common.any())
        self.narrowest = np.int32 if self.has_planes else in_index
        self._index: SiteIndex | None = None
        self._common: _CommonSites | None = None

    def build(self, workers: Workers) -> None:
        """Before any row is asked for. Only the first call does anything."""
        alignment, sites = self._alignment, self.sites
        if self._index or self._common:
            return
        if self.has_planes:
            self._common = _CommonSites(alignment, sites, self._is_common, workers)
        if not self.has_planes or self._is_indexed.any():
            self._index = index.build(alignment, sites, self._is_indexed)

    def whole_index(self) -> SiteIndex:
        """An index of the common sites too."""
        if self._index and not self.has_planes:
            return self._index
        return index.build(self._alignment, self.sites, self._varies)

    def rows(
        self, samples: np.ndarray, width: int, limit: float = np.inf, dtype: type = np.int32
    ) -> np.ndarray:
        """`dtype` may be `narrowest`."""
        counts: np.ndarray = np.empty((len(samples), width), dtype)
        if self._index:
            write_counts(self._index, counts, samples)
        else:
            counts.fill(0)
        if self._common and width:
            self._common.add_to(counts, samples, limit)
        return counts


def _choose_indexed(
    alignment: Alignment, sites: index.Sites, varies: np.ndarray, fits_bytes: bool
) -> np.ndarray:
    """Costs are in the time that bit planes take for one pair at one site of DNA."""
    pairs, varying = len(alignment) ** 2, np.flatnonzero(varies)
    lookups = sites.lookups(varying, len(alignment), 1 if fits_bytes else _UNCACHED_COLUMN)
    in_index = _PAIRS_PER_LOOKUP * (lookups + _LOOKUPS_PER_CELL * sites.called[varying])
    digits = np.frexp(sites.contents["highest"][varying])[1]
    in_planes = pairs * np.where(digits > _SHALLOW, _DEEP_PLANE * digits, 1)
    divided = np.minimum(in_index, in_planes).sum()
    if in_index.sum() <= divided + _SITES_PER_PAIR * pairs * fits_bytes:
        return varies
    is_rare = np.zeros(len(varies), bool)
    if in_planes.sum() - divided > _PAIRS_PER_LOOKUP * _LOOKUPS_PER_RUN * len(alignment.runs):
        is_rare[varying] = in_index < in_planes
    return is_rare


class _CommonSites:
    """Tiles of bit planes, as kernels/distances/layouts.pxd describes them."""

    def __init__(
        self,
        alignment: Alignment,
        sites: index.Sites,
        is_common: np.ndarray,
        workers: Workers,
    ) -> None:
        rows, common = alignment.for_kernels(), np.flatnonzero(is_common)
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
