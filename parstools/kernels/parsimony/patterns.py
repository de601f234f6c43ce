# targets: all
"""Columns of an alignment as patterns: for each state of a column, a bit for each sample."""

import cython
import numpy as np
from cython.cimports.libc.string import memset
from cython.cimports.parstools.kernels.parsimony.planes import BLOCK_SITES, LANES
from cython.cimports.parstools.kernels.types import (
    ALL_BITS,
    WORD_BITS,
    Code,
    CodePtr,
    CodeRows,
    Index,
    Ints,
    Longs,
    Word,
    WordPtr,
    WordRows,
    Words,
    lowest_bits,
    popcount,
    trailing_zeros,
)

DROPPED = cython.declare(Index, -1)


@cython.final
@cython.cclass
class PatternList:
    """Patterns end to end. Those of the column in hand are the rows from `first` to `count`."""

    # Code c stands for the states members[offsets[c]:offsets[c + 1]].
    offsets: Ints
    members: Ints
    samples: Index
    words: Index  # to a row
    holders: WordRows  # by row: the samples that allow its state
    states: Ints  # by row
    first: Index
    count: Index
    # Of the column in hand:
    row_of: Ints  # by state; -1 if it has none yet
    missing: Words
    has_sets: cython.bint

    def __init__(self, columns: CodeRows, offsets: Ints, members: Ints, state_count: Index) -> None:
        self.offsets = offsets
        self.members = members
        self.samples = columns.shape[1]
        self.words = (self.samples + WORD_BITS - 1) // WORD_BITS
        self.holders = np.empty((columns.shape[0] * state_count, self.words), np.uint64)
        self.states = np.empty(self.holders.shape[0], np.int32)
        self.first = self.count = 0
        self.row_of = np.full(state_count, -1, np.int32)
        self.missing = np.empty(self.words, np.uint64)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def read_column(self, codes: CodePtr) -> cython.void:
        """Start a pattern. The samples of one word are taken a code at a time."""
        self.first = self.count
        self.has_sets = False
        for word in range(self.words):
            self.missing[word] = 0
            own: CodePtr = codes + WORD_BITS * word
            size: Index = min(WORD_BITS, self.samples - WORD_BITS * word)
            unread: Word = lowest_bits(size)
            while unread:
                code: Code = own[trailing_zeros(unread)]
                having: Word = 0
                sample: Word
                for sample in range(cython.cast(Word, size)):
                    having |= cython.cast(Word, own[sample] == code) << sample
                unread &= ~having
                self.add_code(code, word, having)
        for row in range(self.first, self.count):
            self.row_of[self.states[row]] = -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def add_code(self, code: Code, word: Index, having: Word) -> cython.void:
        set_size: Index = self.offsets[code + 1] - self.offsets[code]
        self.has_sets |= set_size > 1
        if set_size == 0:
            self.missing[word] |= having
        for member in range(self.offsets[code], self.offsets[code + 1]):
            state: Index = self.members[member]
            if self.row_of[state] < 0:
                self.row_of[state] = self.count
                self.states[self.count] = state
                memset(cython.address(self.holders[self.count, 0]), 0, 8 * self.words)
                self.count += 1
            self.holders[self.row_of[state], word] |= having

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def drop_dominated(self) -> cython.void:
        """No tree needs a state if every sample that allows it allows one particular other."""
        for row in range(self.first, self.count):
            for other in range(self.first, self.count):
                if other == row or self.states[other] == DROPPED or self.states[row] == DROPPED:
                    continue
                outside: Word = 0
                for word in range(self.words):
                    outside |= self.holders[row, word] & ~self.holders[other, word]
                if not outside:
                    self.states[row] = DROPPED

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def drop_uninformative(self) -> Index:
        """Returns the changes that all trees then owe.

        A state of one sample alone costs one change on any tree, and leaves that sample as if
        missing. Unless two other states remain, nothing tells trees apart.
        """
        private: Index = 0
        shared: Index = 0
        for row in range(self.first, self.count):
            if self.states[row] == DROPPED:
                continue
            holders: Index = 0
            for word in range(self.words):
                holders += popcount(self.holders[row, word])
            if holders > 1:
                shared += 1
                continue
            private += 1
            self.states[row] = DROPPED
            for word in range(self.words):
                self.missing[word] |= self.holders[row, word]
        if shared < 2:
            for row in range(self.first, self.count):
                self.states[row] = DROPPED
        if shared == 0:  # one of the private states is the root's, and free
            return max(private - 1, 0)
        return private

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def end_column(self) -> Index:
        """Close up the rows that are left, with the missing samples in each. Returns how many."""
        kept: Index = self.first
        for row in range(self.first, self.count):
            if self.states[row] != DROPPED:
                self.states[kept] = self.states[row]
                for word in range(self.words):
                    self.holders[kept, word] = self.holders[row, word] | self.missing[word]
                kept += 1
        self.count = kept
        return self.count - self.first


def describe(
    columns: CodeRows, offsets: Ints, members: Ints, state_count: Index, reduce: cython.bint
) -> tuple:
    """Returns each column's number of rows and fixed cost, then the rows and their states.

    With `reduce`, a pattern keeps only what tells trees apart, and the rest is its fixed cost.
    """
    patterns: PatternList = PatternList(columns, offsets, members, state_count)
    depths: Longs = np.empty(columns.shape[0], np.int64)
    fixed_costs: Longs = np.zeros(columns.shape[0], np.int64)
    with cython.nogil:
        for column in range(columns.shape[0]):
            patterns.read_column(cython.address(columns[column, 0]))
            if reduce:
                if patterns.has_sets:
                    patterns.drop_dominated()
                fixed_costs[column] = patterns.drop_uninformative()
            depths[column] = patterns.end_column()
    holders = np.asarray(patterns.holders)[: patterns.count].copy()
    states = np.asarray(patterns.states)[: patterns.count].copy()
    return np.asarray(depths), np.asarray(fixed_costs), holders, states


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def transpose(square: WordPtr) -> cython.void:
    """Flip 64 by 64 bits about the diagonal, by swapping ever smaller off-diagonal quarters."""
    step: Index = WORD_BITS // 2
    low_halves: Word = lowest_bits(step)
    while step:
        for stripe in range(WORD_BITS // (2 * step)):
            for row in range(2 * step * stripe, 2 * step * stripe + step):
                swapped: Word = (square[row] >> step ^ square[row + step]) & low_halves
                square[row + step] ^= swapped
                square[row] ^= swapped << step
        step >>= 1
        low_halves ^= low_halves << step


def pack(holders: WordRows, starts: Longs, pattern_at: Longs, depths: Ints, out: WordRows) -> None:
    """Fill each sample's row of state sets (see planes.pxd) from the patterns.

    Site i of the rows is pattern_at[i], or a constant if that is -1. Pattern p has the rows
    starts[p]:starts[p + 1] of `holders`. A square of 64 sites by 64 samples is turned at a time.
    """
    square = cython.declare(Word[64])
    block_start: Index = 0
    site: Index
    with cython.nogil:
        for block in range(depths.shape[0]):
            for word in range(holders.shape[1]):
                first_sample: Index = WORD_BITS * word
                for at in range(LANES * depths[block]):
                    plane: Index = at // LANES
                    first_site: Index = BLOCK_SITES * block + WORD_BITS * (at % LANES)
                    for site in range(WORD_BITS):
                        pattern: Index = pattern_at[first_site + site]
                        if pattern < 0:
                            square[site] = ALL_BITS if plane == 0 else 0
                        elif starts[pattern] + plane < starts[pattern + 1]:
                            square[site] = holders[starts[pattern] + plane, word]
                        else:
                            square[site] = 0
                    transpose(square)
                    for sample in range(min(WORD_BITS, out.shape[0] - first_sample)):
                        out[first_sample + sample, block_start + at] = square[sample]
            block_start += LANES * depths[block]
