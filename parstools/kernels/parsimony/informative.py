"""The sites of some rows that tell their trees apart, packed into rows of their own."""

import cython
import numpy as np
from cython.cimports.parstools.kernels.parsimony.planes import (
    BLOCK_SITES,
    LANES,
    LayoutPtr,
    block_shifts,
    block_words,
)
from cython.cimports.parstools.kernels.parsimony.statesets import StateSets
from cython.cimports.parstools.kernels.types import (
    ALL_BITS,
    WORD_BITS,
    Index,
    Ints,
    Word,
    WordPtr,
    WordRows,
    Words,
    trailing_zeros,
    word_of,
)


@cython.final
@cython.cclass
class Selection:
    """Where each site of the new rows comes from. A site of depth 0 is padding."""

    count: Index
    source_word: Ints  # in the site's first plane
    source_bit: Ints
    site_depths: Ints
    depths: Ints  # by block of the new rows
    shifts: Words  # by lane of the new rows

    def __init__(self, blocks: Index) -> None:
        self.count = 0
        self.source_word = np.empty(BLOCK_SITES * blocks, np.int32)
        self.source_bit = np.empty(BLOCK_SITES * blocks, np.int32)
        self.site_depths = np.empty(BLOCK_SITES * blocks, np.int32)
        self.depths = np.ones(blocks, np.int32)
        self.shifts = np.zeros(LANES * blocks, np.uint64)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add(self, word: Index, sites: Word, depth: Index, shift: Word) -> cython.void:
        """Append the `sites` of one old lane. A new lane, too, holds sites of one weight alone."""
        while sites:
            lane: Index = word_of(self.count)
            if self.count % WORD_BITS and self.shifts[lane] != shift:
                self.site_depths[self.count] = 0
            else:
                self.shifts[lane] = shift
                self.source_word[self.count] = word
                self.source_bit[self.count] = trailing_zeros(sites)
                self.site_depths[self.count] = depth
                self.depths[lane // LANES] = max(self.depths[lane // LANES], depth)
                sites &= sites - 1
            self.count += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def gathered(self, row: WordPtr, first_site: Index, plane: Index) -> Word:
        """One word of a new row. Padding has the first state alone, and so costs nothing."""
        padding: Word = ALL_BITS if plane == 0 else 0
        flips: Word = 0
        for site in range(first_site, min(first_site + WORD_BITS, self.count)):
            if plane < self.site_depths[site]:
                source: Word = row[self.source_word[site] + LANES * plane]
                flips |= ((source >> self.source_bit[site] ^ padding) & 1) << (site - first_site)
        return padding ^ flips

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def copy_row(self, row: WordPtr, out: WordPtr, blocks: Index) -> cython.void:
        lane: Index
        for block in range(blocks):
            for plane in range(self.depths[block]):
                for lane in range(LANES):
                    out[lane] = self.gathered(row, BLOCK_SITES * block + WORD_BITS * lane, plane)
                out += LANES


def informative_part(like: StateSets, rows: WordRows, chosen: Ints) -> StateSets:
    """The `chosen` rows, which are laid out `like` these sets, at their informative sites.

    A site is left out if some state is allowed by all of them, or by all but one.
    """
    layout: LayoutPtr = cython.address(like.layout)
    lacked_once: Words = np.zeros(layout.width, np.uint64)
    lacked_twice: Words = np.zeros(layout.width, np.uint64)
    selection: Selection = Selection(layout.blocks)
    lane: Index
    with cython.nogil:
        for index in range(chosen.shape[0]):
            row: WordPtr = cython.address(rows[chosen[index], 0])
            for at in range(layout.width):
                lacked_twice[at] |= lacked_once[at] & ~row[at]
                lacked_once[at] |= ~row[at]
        start: Index = 0
        for block in range(layout.blocks):
            depth: Index = layout.depths[block]
            for lane in range(LANES):
                informative: Word = ALL_BITS
                for plane in range(depth):
                    informative &= lacked_twice[start + LANES * plane + lane]
                selection.add(start + lane, informative, depth, block_shifts(layout, block)[lane])
            start += block_words(layout, block)
    blocks: Index = max((selection.count + BLOCK_SITES - 1) // BLOCK_SITES, 1)
    depths, shifts = np.asarray(selection.depths), np.asarray(selection.shifts)
    part: StateSets = StateSets(chosen.shape[0], depths[:blocks], shifts[: LANES * blocks])
    with cython.nogil:
        for index in range(chosen.shape[0]):
            selection.copy_row(cython.address(rows[chosen[index], 0]), part.row(index), blocks)
    return part
