# targets: all
"""Distances over the sites where many samples differ, from tiles of bit planes (layouts.pxd).

Below, `own` is a group's part of one sample's row, and `tile` the same part of a tile. Each loop
over a tile's samples is left to the compiler to vectorise.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.distances.layouts import (
    BINARY,
    MASKED,
    ONE_HOT,
    TILE,
    Group,
    Groups,
    TileWords,
    plane_count,
)
from cython.cimports.parstools.kernels.types import (
    VECTOR_BYTES,
    Index,
    IntPtr,
    IntRows,
    Ints,
    Long,
    Word,
    WordPtr,
    WordRows,
    popcount,
)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def differing(own: WordPtr, other: WordPtr, stretch: Index, depth: Index, coding: Index) -> Word:
    """The sites that differ in one stretch, at depth 1 or 2. `other` is a sample within a tile."""
    first: Index = stretch * plane_count(depth, coding)
    last: Index = first + depth - 1
    sites: Word = (own[first] ^ other[TILE * first]) | (own[last] ^ other[TILE * last])
    if coding == MASKED:
        sites &= own[last + 1] & other[TILE * (last + 1)]
    return sites


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def carry(one: Word, two: Word, three: Word) -> Word:
    """Of a full adder: the bits that at least two of the three have."""
    return one & two | (one ^ two) & three


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def count_shallow(
    own: WordPtr, tile: WordPtr, stretches: Index, depth: Index, coding: Index, counts: WordPtr
) -> cython.void:
    """For depths 1 and 2. `depth` and `coding` are constants once this is inlined."""
    sums = cython.declare(TileWords)  # local, so that they stay in registers
    all_ones = cython.declare(TileWords)
    all_twos = cython.declare(TileWords)
    all_fours = cython.declare(TileWords)
    sample: Index
    for sample in range(TILE):
        sums[sample] = counts[sample]
    # Only AVX-512 counts bits in vectors. Elsewhere, adders first turn seven words into three.
    added: Index = 0 if VECTOR_BYTES == 64 else stretches - stretches % 7
    for first in range(0, added, 7):
        for sample in range(TILE):
            ones: Word = differing(own, tile + sample, first, depth, coding)
            twos: Word = 0
            fours: Word = 0
            for pair in range(3):
                one: Word = differing(own, tile + sample, first + 2 * pair + 1, depth, coding)
                other: Word = differing(own, tile + sample, first + 2 * pair + 2, depth, coding)
                fours |= twos & carry(one, other, ones)
                twos ^= carry(one, other, ones)
                ones ^= one ^ other
            all_ones[sample], all_twos[sample], all_fours[sample] = ones, twos, fours
        for sample in range(TILE):
            sums[sample] += (
                popcount(all_ones[sample])
                + 2 * popcount(all_twos[sample])
                + 4 * popcount(all_fours[sample])
            )
    for stretch in range(added, stretches):
        for sample in range(TILE):
            sums[sample] += popcount(differing(own, tile + sample, stretch, depth, coding))
    for sample in range(TILE):
        counts[sample] = sums[sample]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def count_deep(
    own: WordPtr, tile: WordPtr, stretches: Index, depth: Index, coding: Index, counts: WordPtr
) -> cython.void:
    """For any depth. Marks the sites that share a state under ONE_HOT, else those that differ."""
    marked = cython.declare(TileWords)
    sample: Index
    for stretch in range(stretches):
        first: Index = stretch * plane_count(depth, coding)
        for sample in range(TILE):
            marked[sample] = 0
        for word in range(first, first + depth):
            mine: Word = own[word]
            theirs: WordPtr = tile + TILE * word
            for sample in range(TILE):
                marked[sample] |= (
                    mine & theirs[sample] if coding == ONE_HOT else mine ^ theirs[sample]
                )
        called: Index = first + depth
        for sample in range(TILE):
            if coding == MASKED:
                marked[sample] &= own[called] & tile[TILE * called + sample]
            counts[sample] += popcount(~marked[sample] if coding == ONE_HOT else marked[sample])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def count_group(own: WordPtr, tile: WordPtr, group: Group, counts: WordPtr) -> cython.void:
    """Each call has constants for the compiler to build a loop of its own around."""
    if group.coding == ONE_HOT:
        count_deep(own, tile, group.stretches, group.depth, ONE_HOT, counts)
    elif group.coding == MASKED and group.depth == 1:
        count_shallow(own, tile, group.stretches, 1, MASKED, counts)
    elif group.coding == MASKED and group.depth == 2:
        count_shallow(own, tile, group.stretches, 2, MASKED, counts)
    elif group.coding == MASKED:
        count_deep(own, tile, group.stretches, group.depth, MASKED, counts)
    elif group.depth == 1:
        count_shallow(own, tile, group.stretches, 1, BINARY, counts)
    elif group.depth == 2:
        count_shallow(own, tile, group.stretches, 2, BINARY, counts)
    else:
        count_deep(own, tile, group.stretches, group.depth, BINARY, counts)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def all_beyond(counts: WordPtr, limit: Long) -> cython.bint:
    signs: Long = 0  # negative once any count is within the limit
    sample: Index
    for sample in range(TILE):
        signs |= cython.cast(Long, counts[sample]) - limit - 1
    return signs >= 0


def add_common(
    out: IntRows, samples: Ints, tiles: WordRows, row_words: Index, groups: Groups, limit: Long
) -> None:
    """Add the distances from `samples` to the first samples, as many as `out` has columns.

    Unless `limit` is -1, a tile is left once a group takes all its samples past that, so a count
    above it is only a lower bound.
    """
    counts = cython.declare(TileWords)
    last_group: Index = groups.shape[0] - 1
    own_rows: WordRows = np.empty((samples.shape[0], row_words), np.uint64)
    sample: Index
    with cython.nogil:
        for place in range(samples.shape[0]):
            sample = samples[place]
            for word in range(row_words):
                own_rows[place, word] = tiles[sample // TILE * row_words + word, sample % TILE]
        for tile in range((out.shape[1] + TILE - 1) // TILE):
            size: Index = min(TILE, out.shape[1] - TILE * tile)
            for place in range(samples.shape[0]):
                for sample in range(TILE):
                    counts[sample] = 0
                for index in range(groups.shape[0]):
                    group: Group = groups[index]
                    own: WordPtr = cython.address(own_rows[place, group.first_word])
                    others: WordPtr = cython.address(tiles[tile * row_words + group.first_word, 0])
                    count_group(own, others, group, counts)
                    if limit >= 0 and index < last_group and all_beyond(counts, limit):
                        break
                row: IntPtr = cython.address(out[place, TILE * tile])
                if size == TILE:  # a constant, for the compiler
                    for sample in range(TILE):
                        row[sample] += counts[sample]
                else:
                    for sample in range(size):
                        row[sample] += counts[sample]
