"""Build what kernels/hamming.py reads: site summaries, lists of rare cells, and bit planes."""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.parstools.kernels.codings import MASKED, ONE_HOT
from cython.cimports.parstools.kernels.types import (
    Codes,
    Entries,
    Index,
    IntPtr,
    IntRows,
    Ints,
    Longs,
    Word,
    WordPtr,
    WordRows,
    Words,
)


@cython.final
@cython.cclass
class Indexer:
    starts: Longs
    runs: Words
    reference: Codes
    offsets: Ints
    members: Ints
    samples: Index
    sites: Index

    def __init__(
        self, starts: Longs, runs: Words, reference: Codes, offsets: Ints, members: Ints
    ) -> None:
        self.starts = starts
        self.runs = runs
        self.reference = reference
        self.offsets = offsets
        self.members = members
        self.samples = starts.shape[0] - 1
        self.sites = reference.shape[0]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def size_of(self, code: Index) -> Index:
        return self.offsets[code + 1] - self.offsets[code]

    def survey(self, traits: Ints, lowest: Ints, highest: Ints) -> tuple:
        """For each site: its called and its missing cells in runs, and then over all its codes
        the union of their `traits`, and their lowest and highest states."""
        result = np.zeros((self.sites + 1, 5), np.int32)
        for column, by_code in enumerate([traits, lowest, highest], 2):
            result[: self.sites, column] = np.asarray(by_code)[self.reference]
        facts: IntRows = result
        with cython.nogil:
            for index in range(self.runs.shape[0]):
                site: Index = self.runs[index] >> 32
                stop: Index = site + (self.runs[index] >> 16 & 0xFFFF)
                code: Index = self.runs[index] & 0xFFFF
                if highest[code] < 0:
                    facts[site, 1] += 1
                    facts[stop, 1] -= 1
                    continue
                while site < stop:
                    facts[site, 0] += 1
                    facts[site, 2] |= traits[code]
                    facts[site, 3] = min(facts[site, 3], lowest[code])
                    facts[site, 4] = max(facts[site, 4], highest[code])
                    site += 1
        result[:, 1] = np.cumsum(result[:, 1])
        return tuple(result[: self.sites].T)

    def gaps(self, reference_gaps: Words, has_gaps: cython.bint) -> tuple:
        """Each sample's missing cells, as the windows of 64 sites that have some, and their bits.

        Returns where each sample's windows start, the windows, the bits, and windows per row.
        """
        words: Index = reference_gaps.shape[0]
        ends: Longs = np.zeros(self.samples + 1, np.int64)
        row: Words = np.empty(words, np.uint64)
        windows: Ints = np.empty(words, np.int32)
        masks: Words = np.empty(words, np.uint64)
        total: Index = 0
        sample: Index
        for sample in range(self.samples if has_gaps else 0):
            if total + words > masks.shape[0]:
                windows = np.resize(windows, 2 * masks.shape[0])
                masks = np.resize(masks, 2 * masks.shape[0])
            memcpy(cython.address(row[0]), cython.address(reference_gaps[0]), 8 * words)
            for index in range(self.starts[sample], self.starts[sample + 1]):
                site: Index = self.runs[index] >> 32
                stop: Index = site + (self.runs[index] >> 16 & 0xFFFF)
                is_missing: cython.bint = not self.size_of(self.runs[index] & 0xFFFF)
                while site < stop:
                    size: Index = min(stop - site, 64 - (site & 63))
                    bits: Word = ~cython.cast(Word, 0) >> (64 - size) << (site & 63)
                    row[site >> 6] = row[site >> 6] | bits if is_missing else row[site >> 6] & ~bits
                    site += size
            for word in range(words):
                if row[word]:
                    windows[total] = word
                    masks[total] = row[word]
                    total += 1
            ends[sample + 1] = total
        return np.asarray(ends), np.asarray(windows)[:total], np.asarray(masks)[:total], words

    def list_rare(self, site_starts: Longs) -> tuple:
        """The called cells in runs at the sites that are given room, by site and then sample.

        An entry is a sample, a bit for "differs from the reference", and a code of 8 bits.
        Also returns each sample's distance from the reference at these sites.
        """
        entries: Entries = np.empty(site_starts[self.sites] + 1, np.uint32)
        free: Longs = np.array(site_starts)
        own: Ints = np.zeros(self.samples, np.int32)
        sample: Index
        with cython.nogil:
            for sample in range(self.samples if site_starts[self.sites] else 0):
                for index in range(self.starts[sample], self.starts[sample + 1]):
                    first: Index = self.runs[index] >> 32
                    code: Index = self.runs[index] & 0xFFFF
                    size: Index = self.runs[index] >> 16 & 0xFFFF if self.size_of(code) else 0
                    for site in range(first, first + size):
                        if free[site] < site_starts[site + 1]:
                            usual: Index = self.members[self.offsets[self.reference[site]]]
                            differs: Index = 1
                            for member in range(self.offsets[code], self.offsets[code + 1]):
                                differs &= self.members[member] != usual
                            entries[free[site]] = sample << 9 | differs << 8 | code
                            free[site] += 1
                            own[sample] += differs
        return np.asarray(entries), np.asarray(own)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def value_of(self, place: IntPtr, code: Index) -> Word:
        """A cell's bits in a binary coding. `place` is a row of `places`."""
        state: Index = self.members[self.offsets[code]]
        value: Word = state != place[5] if place[3] == 1 else state
        return value | (place[4] == MASKED) << place[3] if self.size_of(code) else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def toggle_one_hot(self, planes: WordPtr, place: IntPtr, code: Index) -> cython.void:
        bit: Word = cython.cast(Word, 1) << place[2]
        plane: Index
        for member in range(self.offsets[code], self.offsets[code + 1]):
            planes[self.members[member]] ^= bit
        for plane in range(0 if self.size_of(code) else place[3]):
            planes[plane] ^= bit

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def rewrite(self, row: WordPtr, place: IntPtr, old: Index, new: Index) -> cython.void:
        """Change one cell from the code `old`, which is -1 if its bits are all clear."""
        planes: WordPtr = row + place[1]
        if place[4] == ONE_HOT:
            self.toggle_one_hot(planes, place, new)
            if old >= 0:
                self.toggle_one_hot(planes, place, old)
            return
        flips: Word = self.value_of(place, new) ^ (self.value_of(place, old) if old >= 0 else 0)
        plane: Index = place[3] + (place[4] == MASKED)
        while plane:
            plane -= 1
            planes[plane] ^= (flips >> plane & 1) << place[2]

    def fill_tiles(
        self, tiles: WordRows, places: IntRows, ranks: Ints, blank: Words, start: Index, stop: Index
    ) -> None:
        """Write samples start to stop into `tiles`, whose rows hold a word for 32 samples.

        Each row of `places` is a site, its first plane, its bit, its depth, its coding and its
        lowest state; ranks[site] counts the rows before it. `blank` is a row without sites.
        """
        width: Index = blank.shape[0]
        usual: Words = np.array(blank)
        row: Words = np.array(blank)
        with cython.nogil:
            for rank in range(places.shape[0]):
                place: IntPtr = cython.address(places[rank, 0])
                self.rewrite(cython.address(usual[0]), place, -1, self.reference[place[0]])
            for sample in range(start, stop):
                memcpy(cython.address(row[0]), cython.address(usual[0]), 8 * width)
                for index in range(self.starts[sample], self.starts[sample + 1]):
                    run: Word = self.runs[index]
                    for rank in range(ranks[run >> 32], ranks[(run >> 32) + (run >> 16 & 0xFFFF)]):
                        place = cython.address(places[rank, 0])
                        old: Index = self.reference[place[0]]
                        self.rewrite(cython.address(row[0]), place, old, run & 0xFFFF)
                for plane in range(width):
                    tiles[(sample >> 5) * width + plane, sample & 31] = row[plane]
