# targets: all
"""Columns of an alignment as bit planes: one row of sample bits for each state of a column."""

import cython
import numpy as np
from cython.cimports.libc.string import memset
from cython.cimports.parstools.kernels.types import (
    Code,
    CodeRows,
    Index,
    IntPtr,
    Ints,
    Longs,
    Word,
    WordPtr,
    WordRows,
    Words,
    popcount,
)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def drop_needless(
    planes: WordPtr,
    states: IntPtr,
    count: Index,
    missing: WordPtr,
    words: Index,
    has_sets: cython.bint,
) -> Index:
    """Mark with -1 each state that no tree needs. Returns the changes that all trees then owe.

    A state can go if every sample that allows it allows some other. A state of one sample alone
    costs one change on any tree, and leaves that sample as if missing.
    """
    for plane in range(count if has_sets else 0):
        for other in range(count):
            if other != plane and states[other] >= 0 and states[plane] >= 0:
                outside: Word = 0
                for word in range(words):
                    outside |= planes[plane * words + word] & ~planes[other * words + word]
                if not outside:
                    states[plane] = -1
    private: Index = 0
    shared: Index = 0
    for plane in range(count):
        if states[plane] >= 0:
            holders: Index = 0
            for word in range(words):
                holders += popcount(planes[plane * words + word])
            if holders == 1:
                states[plane] = -1
                private += 1
                for word in range(words):
                    missing[word] |= planes[plane * words + word]
            else:
                shared += 1
    if shared < 2:
        for plane in range(count):
            states[plane] = -1
    return private - (private > 0 and shared == 0)


def describe(
    columns: CodeRows, offsets: Ints, members: Ints, state_count: Index, reduce: cython.bint
) -> tuple:
    """Returns each column's number of planes and fixed cost, then the planes and their states.

    A missing sample is in every plane. With `reduce`, planes keep only what tells trees apart.
    """
    samples: Index = columns.shape[1]
    words: Index = (samples + 63) // 64
    sizes_array = np.empty(columns.shape[0], np.int64)
    costs_array = np.zeros(columns.shape[0], np.int64)
    planes_array = np.empty((columns.shape[0] * state_count + 1, words), np.uint64)
    states_array = np.empty(len(planes_array), np.int32)
    sizes: Longs = sizes_array
    costs: Longs = costs_array
    planes: WordRows = planes_array
    states: Ints = states_array
    plane_of: Ints = np.full(state_count + 1, -1, np.int32)
    missing: Words = np.empty(words, np.uint64)
    total: Index = 0
    with cython.nogil:
        for column in range(columns.shape[0]):
            codes: cython.pointer[Code] = cython.address(columns[column, 0])
            first: Index = total
            has_sets: cython.bint = False
            for word in range(words):
                missing[word] = 0
                size: Index = min(64, samples - 64 * word)
                unread: Word = ~cython.cast(Word, 0) >> (64 - size)
                while unread:
                    code: Code = codes[64 * word + popcount(~unread & (unread - 1))]
                    holders: Word = 0
                    lane: Word
                    for lane in range(cython.cast(Word, size)):
                        holders |= cython.cast(Word, codes[64 * word + lane] == code) << lane
                    unread &= ~holders
                    has_sets |= offsets[code + 1] - offsets[code] > 1
                    if offsets[code + 1] == offsets[code]:
                        missing[word] |= holders
                    for member in range(offsets[code], offsets[code + 1]):
                        state: Index = members[member]
                        if plane_of[state] < 0:
                            plane_of[state] = total
                            states[total] = state
                            memset(cython.address(planes[total, 0]), 0, 8 * words)
                            total += 1
                        planes[plane_of[state], word] |= holders
            for plane in range(first, total):
                plane_of[states[plane]] = -1
            if reduce:
                costs[column] = drop_needless(
                    cython.address(planes[first, 0]),
                    cython.address(states[first]),
                    total - first,
                    cython.address(missing[0]),
                    words,
                    has_sets,
                )
            kept: Index = first
            for plane in range(first, total):
                if states[plane] >= 0:
                    states[kept] = states[plane]
                    for word in range(words):
                        planes[kept, word] = planes[plane, word] | missing[word]
                    kept += 1
            total = kept
            sizes[column] = total - first
    return sizes_array, costs_array, planes_array[:total].copy(), states_array[:total].copy()


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def transpose(square: WordPtr) -> cython.void:
    """Flip 64 by 64 bits about the diagonal."""
    mask: Word = 0xFFFFFFFF
    step: Index = 32
    while step:
        for start in range(32 // step):
            for row in range(2 * step * start, 2 * step * start + step):
                swapped: Word = (square[row] >> step ^ square[row + step]) & mask
                square[row + step] ^= swapped
                square[row] ^= swapped << step
        step >>= 1
        mask ^= mask << step


def pack(planes: WordRows, starts: Longs, slots: Longs, depths: Ints, rows: WordRows) -> None:
    """Fill `rows` (see statesets.py) so that slot i holds pattern slots[i], or a constant if -1."""
    square = cython.declare(Word[64])
    base: Index = 0
    with cython.nogil:
        for block in range(depths.shape[0]):
            for word in range(planes.shape[1]):
                for place in range(8 * depths[block]):
                    plane: Index = place // 8
                    for bit in range(64):
                        pattern: Index = slots[(8 * block + place % 8) * 64 + bit]
                        if pattern < 0:
                            square[bit] = 0 if plane else ~cython.cast(Word, 0)
                        elif starts[pattern] + plane < starts[pattern + 1]:
                            square[bit] = planes[starts[pattern] + plane, word]
                        else:
                            square[bit] = 0
                    transpose(square)
                    for bit in range(min(64, rows.shape[0] - 64 * word)):
                        rows[64 * word + bit, base + place] = square[bit]
            base += 8 * depths[block]
