# targets: all
"""Rows of Hamming distances: rare differences from an index, common ones from bit planes."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, log1p
from cython.cimports.parstools.kernels.codings import BINARY, MASKED, ONE_HOT
from cython.cimports.parstools.kernels.types import (
    BytePtr,
    ByteRows,
    Entries,
    Entry,
    EntryPtr,
    Index,
    Int,
    IntPtr,
    IntRows,
    Ints,
    Lanes,
    Long,
    Longs,
    Real,
    RealRows,
    Word,
    WordPtr,
    WordRows,
    Words,
    popcount,
)

CODINGS = {"binary": BINARY, "masked": MASKED, "one hot": ONE_HOT}


@cython.final
@cython.cclass
class Gaps:
    """Missing cells as masks over windows of 64 sites, listed by sample and by window."""

    starts: Longs
    windows: Ints
    masks: Words
    window_starts = cython.declare(Longs, visibility="readonly")
    window_samples: Ints
    window_masks: Words

    def __init__(self, starts: Longs, windows: Ints, masks: Words, window_count: Index) -> None:
        self.starts = starts
        self.windows = windows
        self.masks = masks
        self.window_starts = np.append(0, np.cumsum(np.bincount(windows, minlength=window_count)))
        self.window_samples = np.empty(masks.shape[0], np.int32)
        self.window_masks = np.empty(masks.shape[0], np.uint64)
        free: Longs = np.array(self.window_starts)
        for sample in range(starts.shape[0] - 1):
            for index in range(starts[sample], starts[sample + 1]):
                self.window_samples[free[windows[index]]] = sample
                self.window_masks[free[windows[index]]] = masks[index]
                free[windows[index]] += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def add_shared(
        self, row: IntPtr, width: Index, window: Index, mask: Word, sign: Int
    ) -> cython.void:
        """Add to each sample, `sign` times, the number of sites of `mask` that it lacks."""
        samples: IntPtr = cython.address(self.window_samples[0]) if self.masks.shape[0] else row
        for index in range(self.window_starts[window], self.window_starts[window + 1]):
            if samples[index] >= width:
                break
            row[samples[index]] += sign * popcount(mask & self.window_masks[index])

    def overlaps(self, samples: Ints, width: Index, called: Ints, sites: Int) -> np.ndarray:
        """How many sites are called in both samples of each pair."""
        result = np.empty((samples.shape[0], width), np.int32)
        out: IntRows = result
        others: IntPtr = cython.address(called[0])
        with cython.nogil:
            for place in range(samples.shape[0] if width else 0):
                row: IntPtr = cython.address(out[place, 0])
                lacking: Int = sites - called[samples[place]]
                for other in range(width):
                    row[other] = others[other] - lacking
                for index in range(self.starts[samples[place]], self.starts[samples[place] + 1]):
                    self.add_shared(row, width, self.windows[index], self.masks[index], 1)
        return result


@cython.final
@cython.cclass
class RareSites:
    """Distances over the sites where few samples differ from the reference.

    Two samples are as far apart as their distances from the reference add up to, except at the
    sites where both leave it. Only those are looked up, so most pairs are never compared.
    """

    starts: Longs
    runs: Words
    site_starts: Longs
    entries: Entries
    own: Ints
    differ: ByteRows  # whether two codes differ; column 256 marks the missing codes
    gaps: Gaps

    def __init__(
        self,
        starts: Longs,
        runs: Words,
        site_starts: Longs,
        entries: Entries,
        own: Ints,
        differ: ByteRows,
        gaps: Gaps,
    ) -> None:
        self.starts = starts
        self.runs = runs
        self.site_starts = site_starts
        self.entries = entries
        self.own = own
        self.differ = differ
        self.gaps = gaps

    def rows(self, samples: Ints, width: Index, usual: Ints) -> np.ndarray:
        """`usual` is the reference's code at each site."""
        result = np.empty((samples.shape[0], width), np.int32)
        out: IntRows = result
        own: IntPtr = cython.address(self.own[0])
        entries: EntryPtr = cython.address(self.entries[0])
        entry: Entry
        run: Index
        is_used: Index = self.entries.shape[0] > 1
        with cython.nogil:
            for place in range(samples.shape[0] if width else 0):
                sample: Index = samples[place]
                row: IntPtr = cython.address(out[place, 0])
                base: Int = own[sample]
                for other in range(width):
                    row[other] = base + own[other]
                for run in range(self.starts[sample], self.starts[sample + is_used]):
                    first: Index = self.runs[run] >> 32
                    stop: Index = first + (self.runs[run] >> 16 & 0xFFFF)
                    if self.site_starts[first] == self.site_starts[stop]:
                        continue
                    differ: BytePtr = cython.address(self.differ[self.runs[run] & 0xFFFF, 0])
                    if differ[256]:
                        for index in range(self.site_starts[first], self.site_starts[stop]):
                            entry = entries[index]
                            if entry >> 9 < width:
                                row[entry >> 9] -= entry >> 8 & 1
                        continue
                    for site in range(first, stop):
                        if self.site_starts[site] == self.site_starts[site + 1]:
                            continue
                        counted: Int = differ[usual[site]]
                        for index in range(self.site_starts[site], self.site_starts[site + 1]):
                            entry = entries[index]
                            if entry >> 9 >= width:
                                break
                            row[entry >> 9] += differ[entry & 255] - counted - (entry >> 8 & 1)
                        if counted:
                            bit: Word = cython.cast(Word, 1) << (site & 63)
                            self.gaps.add_shared(row, width, site >> 6, bit, -1)
        return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def differing(own: WordPtr, lane: WordPtr, word: Index, depth: Index, masked: Index) -> Word:
    """The sites of one word that differ, under binary coding in one or two planes."""
    low: Index = word * (depth + masked)
    high: Index = low + depth - 1
    sites: Word = (own[low] ^ lane[32 * low]) | (own[high] ^ lane[32 * high])
    return sites & own[high + 1] & lane[32 * (high + 1)] if masked else sites


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def carry(one: Word, two: Word, three: Word) -> Word:
    return one & two | (one ^ two) & three


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def count_narrow(
    own: WordPtr, tile: WordPtr, words: Index, depth: Index, masked: Index, counts: WordPtr
) -> cython.void:
    """`depth` and `masked` are constants once this is inlined."""
    sums = cython.declare(Word[32])  # local, so that they stay in registers
    bits = cython.declare(Word[96])
    for lane in range(32):
        sums[lane] = counts[lane]
    # Only AVX-512 counts bits in vectors. Elsewhere, adders first turn seven words into three.
    summed: Index = 0 if cython.sizeof(Lanes) == 64 else words - words % 7
    for word in range(0, summed, 7):
        for lane in range(32):
            ones: Word = differing(own, tile + lane, word, depth, masked)
            twos: Word = 0
            fours: Word = 0
            for pair in range(3):
                one: Word = differing(own, tile + lane, word + 2 * pair + 1, depth, masked)
                other: Word = differing(own, tile + lane, word + 2 * pair + 2, depth, masked)
                fours |= twos & carry(one, other, ones)
                twos ^= carry(one, other, ones)
                ones ^= one ^ other
            bits[lane], bits[32 + lane], bits[64 + lane] = ones, twos, fours
        for lane in range(32):
            sums[lane] += (
                popcount(bits[lane]) + 2 * popcount(bits[32 + lane]) + 4 * popcount(bits[64 + lane])
            )
    for word in range(summed, words):
        for lane in range(32):
            sums[lane] += popcount(differing(own, tile + lane, word, depth, masked))
    for lane in range(32):
        counts[lane] = sums[lane]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def count_deep(
    own: WordPtr, tile: WordPtr, words: Index, depth: Index, coding: Index, counts: WordPtr
) -> cython.void:
    marked = cython.declare(Word[32])
    for word in range(words):
        at: Index = 32 * word * (depth + (coding == MASKED))
        for lane in range(32):
            marked[lane] = 0
        for _ in range(depth):
            mine: Word = own[at >> 5]
            for lane in range(32):
                marked[lane] |= (
                    mine & tile[at + lane] if coding == ONE_HOT else mine ^ tile[at + lane]
                )
            at += 32
        for lane in range(32):
            if coding == MASKED:
                marked[lane] &= own[at >> 5] & tile[at + lane]
            counts[lane] += popcount(~marked[lane] if coding == ONE_HOT else marked[lane])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def all_beyond(counts: WordPtr, limit: Long) -> cython.bint:
    within: Long = 0
    for lane in range(32):
        within |= cython.cast(Long, counts[lane]) - limit - 1
    return within >= 0


def add_common(
    out: IntRows, samples: Ints, tiles: WordRows, width: Index, groups: IntRows, limit: Long
) -> None:
    """Add the distances over the sites held in `tiles`, each tile being `width` rows of it.

    A row of `groups` is a first plane, a number of words, their depth and their coding.
    A tile is left as soon as a group takes all its 32 samples past `limit`.
    """
    counts = cython.declare(Word[32])
    checked: Index = groups.shape[0] - 1 if limit >= 0 else 0
    rows: WordRows = np.empty((samples.shape[0], width), np.uint64)
    with cython.nogil:
        for place in range(samples.shape[0]):
            for plane in range(width):
                rows[place, plane] = tiles[
                    (samples[place] >> 5) * width + plane, samples[place] & 31
                ]
        for start in range(0, out.shape[1], 32):
            size: Index = min(32, out.shape[1] - start)
            for place in range(samples.shape[0]):
                for lane in range(32):
                    counts[lane] = 0
                for group in range(groups.shape[0]):
                    first: Index = groups[group, 0]
                    own = cython.address(rows[place, first])
                    tile = cython.address(tiles[(start >> 5) * width + first, 0])
                    words: Index = groups[group, 1]
                    depth: Index = groups[group, 2]
                    coding: Index = groups[group, 3]
                    if coding == ONE_HOT:
                        count_deep(own, tile, words, depth, ONE_HOT, counts)
                    elif coding == MASKED and depth == 1:
                        count_narrow(own, tile, words, 1, 1, counts)
                    elif coding == MASKED and depth == 2:
                        count_narrow(own, tile, words, 2, 1, counts)
                    elif coding == MASKED:
                        count_deep(own, tile, words, depth, MASKED, counts)
                    elif depth == 1:
                        count_narrow(own, tile, words, 1, 0, counts)
                    elif depth == 2:
                        count_narrow(own, tile, words, 2, 0, counts)
                    else:
                        count_deep(own, tile, words, depth, BINARY, counts)
                    if group < checked and all_beyond(counts, limit):
                        break
                row: IntPtr = cython.address(out[place, start])
                if size == 32:
                    for lane in range(32):
                        row[lane] += counts[lane]
                else:
                    for lane in range(size):
                        row[lane] += counts[lane]


def proportions(counts: IntRows, overlaps: IntRows) -> np.ndarray:
    """Differences per site compared; infinity where none was."""
    result = np.empty((counts.shape[0], counts.shape[1]))
    out: RealRows = result
    with cython.nogil:
        for row in range(counts.shape[0]):
            for column in range(counts.shape[1]):
                share: Real = counts[row, column] / cython.cast(Real, overlaps[row, column])
                out[row, column] = share if overlaps[row, column] else INFINITY
    return result


def unsaturate(shares: RealRows, ceiling: Real) -> None:
    """Replace each share p by -ln(1 - p / ceiling), or infinity.

    NumPy's logarithm is not used, because its last digit depends on the processor.
    """
    with cython.nogil:
        for row in range(shares.shape[0]):
            for column in range(shares.shape[1]):
                filled: Real = shares[row, column] / ceiling
                shares[row, column] = -log1p(-filled) if filled < 1 else INFINITY


def mark_bridges(
    rows: IntRows,
    first: Index,
    thin_starts: Longs,
    thin_of: IntRows,
    starts: Longs,
    near: IntRows,
    found: IntRows,
) -> None:
    """Find thin samples that are nearer to two full ones than these are to each other.

    `rows` are the distances among full samples, from the one numbered `first`. `thin_of` lists
    (thin sample, distance) for each full sample, and `near` (full sample, distance) for each
    thin one. A bridge's row of `found` gets the two samples and their distance.
    """
    with cython.nogil:
        for place in range(rows.shape[0]):
            for link in range(thin_starts[first + place], thin_starts[first + place + 1]):
                thin: Index = thin_of[link, 0]
                for index in range(starts[thin], starts[thin + 1] if found[thin, 0] < 0 else 0):
                    apart: Int = rows[place, near[index, 0]]
                    if apart > thin_of[link, 1] + near[index, 1]:
                        found[thin, 0] = first + place
                        found[thin, 1] = near[index, 0]
                        found[thin, 2] = apart
                        break
