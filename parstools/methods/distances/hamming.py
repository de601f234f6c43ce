"""Hamming counts, with each site handled in the way that is cheaper for it."""

from typing import NamedTuple

import numpy as np

from parstools import kernels
from parstools.kernels import hamming as kernel
from parstools.kernels.hamming_index import Indexer
from parstools.kernels.statesets import aligned
from parstools.model.alignment import Alignment, offsets_of
from parstools.model.alphabet import MOST_CODES
from parstools.workers import Workers, spans

TILE = 32
# How many pairs the bit planes settle at one site in the time of one look-up in the index.
_PAIRS_PER_LOOKUP = 700 if kernels.target == "avx512" else 250
_WORDS_PER_CHECK = 7


class _Sites(NamedTuple):
    called: np.ndarray  # cells in runs
    missing: np.ndarray
    lowest: np.ndarray  # state
    highest: np.ndarray
    has_three_states: np.ndarray
    has_sets: np.ndarray
    has_high_code: np.ndarray


def _survey(indexer: Indexer, sets: list[tuple[int, ...]]) -> _Sites:
    # A code's traits: whether it is a set, whether it passes 8 bits, and a bit for its state.
    by_code = [
        ((len(states) > 1) | (code > 255) << 1 | 4 << min(states[0], 28), states[0], states[-1])
        if states
        else (0, MOST_CODES, -1)
        for code, states in enumerate(sets)
    ]
    called, missing, traits, lowest, highest = indexer.survey(*np.array(by_code, np.int32).T.copy())
    many = (np.bitwise_count(traits >> 2) > 2) | (highest >= 28)
    return _Sites(called, missing, lowest, highest, many, traits & 1 > 0, traits & 2 > 0)


class Hamming:
    """The number of sites at which two samples' state sets are disjoint.

    Sites where no two samples differ are dropped. Sites where few leave the reference go into an
    index, at a cost of (those few)^2. The rest become bit planes, at samples^2 / 512 each.
    """

    def __init__(self, alignment: Alignment, workers: Workers) -> None:
        count, alphabet, reference = len(alignment), alignment.alphabet, alignment.reference
        indexer = Indexer(alignment.starts, alignment.runs, reference, *alphabet.arrays)
        site = _survey(indexer, alphabet.sets)
        usual_sizes = alphabet.sizes[reference]
        unusual = np.packbits(np.append(usual_sizes == 0, np.zeros(64, bool)), bitorder="little")
        windows = unusual[: (len(reference) + 63) // 64 * 8].view(np.uint64)
        self.gaps = kernel.Gaps(*indexer.gaps(windows, windows.any() or site.missing.any()))

        varies = (site.lowest < site.highest) & (site.called > 0)
        gappy = np.repeat(np.diff(self.gaps.window_starts), 64)[: len(reference)]
        lookups = site.called * (site.called + site.missing + gappy.astype(float))
        rare = varies & (lookups * _PAIRS_PER_LOOKUP < count**2)
        rare &= (usual_sizes == 1) & ~site.has_high_code
        # The index also costs two passes over the runs, which a few sites do not repay.
        rare &= int(rare.sum()) * count**2 > 10 * _PAIRS_PER_LOOKUP * len(alignment.runs)
        site_starts = offsets_of(site.called * rare)
        entries, own = indexer.list_rare(site_starts)
        self._usual = reference.astype(np.int32)
        self._rare = kernel.RareSites(
            alignment.starts,
            alignment.runs,
            site_starts,
            entries,
            own,
            _differences(alphabet.sets),
            self.gaps,
        )

        common = np.flatnonzero(varies & ~rare)
        masked = (site.missing[common] > 0).any() or (usual_sizes[common] == 0).any()
        places, self._groups, blank = _lay_out(common, site, bool(masked))
        self._checked_groups = _cut(self._groups, _WORDS_PER_CHECK)
        self._width = len(blank)
        self._tiles = aligned(-(-count // TILE) * self._width, TILE)
        if self._width:
            ranks = offsets_of(varies & ~rare).astype(np.int32)
            workers.each(
                lambda span: indexer.fill_tiles(self._tiles, places, ranks, blank, *span),
                spans(0, count, 32 * TILE),
            )

    def rows(self, samples: np.ndarray, width: int, limit: float = np.inf) -> np.ndarray:
        counts = self._rare.rows(samples, width, self._usual)
        if self._width and width:
            bounded = 0 <= limit < 2**31
            groups = self._checked_groups if bounded else self._groups
            bound = int(limit) if bounded else -1
            kernel.add_common(counts, samples, self._tiles, self._width, groups, bound)
        return counts


def _differences(sets: list[tuple[int, ...]]) -> np.ndarray:
    """Whether each code differs from each of the first 256, and then whether it is missing."""
    table = np.zeros((len(sets), 257), np.uint8)
    table[:, 256] = [not states for states in sets]
    called = np.flatnonzero(table[:256, 256] == 0)
    table[np.ix_(called, called)] = 1
    holders: dict[int, list[int]] = {}
    for code in called.tolist():
        for state in sets[code]:
            holders.setdefault(state, []).append(code)
    for codes in holders.values():
        table[np.ix_(codes, codes)] = 0
    return table


def _lay_out(
    sites: np.ndarray, facts: _Sites, masked: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Group the sites by coding and depth. Returns the kernels' `places`, `groups` and `blank`."""
    has_sets, highest = facts.has_sets[sites], facts.highest[sites]
    one_hot = kernel.CODINGS["one hot"]
    codings = np.where(has_sets, one_hot, kernel.CODINGS["masked" if masked else "binary"])
    bits = np.where(facts.has_three_states[sites], np.frexp(highest)[1], 1)
    depths = np.where(has_sets, highest + 1, bits)
    places = np.column_stack([sites, sites, sites, depths, codings, facts.lowest[sites]])
    groups = []
    blank: list[int] = []
    for depth, coding in sorted(set(zip(depths.tolist(), codings.tolist())), reverse=True):
        members = np.flatnonzero((depths == depth) & (codings == coding))
        word, places[members, 2] = np.divmod(np.arange(len(members)), 64)
        planes = depth + (coding == kernel.CODINGS["masked"])
        places[members, 1] = len(blank) + word * planes
        groups.append((len(blank), word[-1] + 1, depth, coding))
        blank += [0] * (planes * int(word[-1] + 1))
        if coding == one_hot:  # unused bits must share a state
            blank[-1] = 2**64 - 2 ** (len(members) % 64 or 64)
    return places.astype(np.int32), np.array(groups, np.int32), np.array(blank, np.uint64)


def _cut(groups: np.ndarray, most_words: int) -> np.ndarray:
    parts = [
        (
            first + start * (depth + (coding == kernel.CODINGS["masked"])),
            stop - start,
            depth,
            coding,
        )
        for first, words, depth, coding in groups.tolist()
        for start, stop in spans(0, words, most_words)
    ]
    return np.array(parts, np.int32)
